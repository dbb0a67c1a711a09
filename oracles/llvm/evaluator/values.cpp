#include "oracles/llvm/evaluator/values.h"

#include "oracles/llvm/evaluator/buffers.h"
#include "oracles/llvm/evaluator/queries.h"
#include "support/hash.h"

#include <llvm/IR/Attributes.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Operator.h>

namespace ravel::llvm_ir {
namespace {

constexpr uint32_t max_value_cells = 4096;

uint64_t member_bit_offset(llvm::Type* type, unsigned member, const llvm::DataLayout& layout) {
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type))
    return layout.getStructLayout(structure)->getElementOffsetInBits(member);
  llvm::Type* element = type->getContainedType(0);
  return member * (type->isVectorTy() ? layout.getTypeSizeInBits(element) : layout.getTypeAllocSizeInBits(element));
}

bool has_members(const llvm::Type* type) { return type->isAggregateType() || llvm::isa<llvm::FixedVectorType>(type); }

std::optional<Cell> pointer_constant(Machine& machine, const llvm::Constant& constant, uint32_t place) {
  bool flagged = false;
  for (const auto* part = llvm::dyn_cast<llvm::ConstantExpr>(&constant); part;
       part = llvm::dyn_cast<llvm::ConstantExpr>(part->getOperand(0)))
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(part)) {
      if (step->getInRange() && machine.rules.original)
        return std::nullopt;
      flagged |= step->getNoWrapFlags() != llvm::GEPNoWrapFlags::none();
    }
  llvm::APInt offset(machine.layout.getIndexTypeSizeInBits(constant.getType()), 0);
  const llvm::Value* base = constant.stripAndAccumulateConstantOffsets(machine.layout, offset, true);
  const auto* cast = llvm::dyn_cast<llvm::ConstantExpr>(base);
  const auto* global = llvm::dyn_cast<llvm::GlobalValue>(base);
  const uint32_t width = machine.layout.getPointerTypeSizeInBits(constant.getType());
  // Only the target knows what a cast to another width makes of null.
  if (!global && width != machine.layout.getPointerTypeSizeInBits(base->getType()))
    return std::nullopt;
  Cell cell;
  if (global)
    cell = machine.address_of(*global);
  else if (cast && cast->getOpcode() == llvm::Instruction::IntToPtr &&
           llvm::isa<llvm::ConstantInt>(cast->getOperand(0)))
    cell.bits = llvm::cast<llvm::ConstantInt>(cast->getOperand(0))->getLimitedValue();
  else if (!llvm::isa<llvm::ConstantPointerNull>(base))
    return std::nullopt;
  cell.bits = (cell.bits + offset.getLimitedValue()) & low_mask(width);
  if (flagged && !machine.memory[cell.object].holds(cell.bits, 0))
    cell.taint = make_taint(Level::Open, place);
  return cell;
}

bool scalar_constant(Machine& machine, const llvm::Constant& constant, uint32_t width, uint32_t place, Cell* cells) {
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    write_integer(cells, integer->getValue());
  } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    write_integer(cells, real->getValueAPF().bitcastToAPInt());
  } else if (llvm::isa<llvm::UndefValue>(constant)) {
    write_integer(cells, llvm::APInt(64, machine.choose()).sextOrTrunc(width),
                  make_taint(llvm::isa<llvm::PoisonValue>(constant) ? Level::Poison : Level::Undef, place));
  } else if (const auto* address = llvm::dyn_cast<llvm::PtrToIntOperator>(&constant);
             address && machine.rules.in_step && !machine.rules.original && width <= 64) {
    // A callee finds its variables in a table of such addresses, once LDS has been lowered.
    const auto pointer = pointer_constant(machine, *llvm::cast<llvm::Constant>(address->getPointerOperand()), place);
    *cells = {pointer.value_or(Cell{}).bits & low_mask(width), make_taint(Level::Open, place)};
    return pointer.has_value();
  } else {
    const auto pointer = constant.getType()->isPointerTy() ? pointer_constant(machine, constant, place) : std::nullopt;
    *cells = pointer.value_or(Cell{});
    return pointer.has_value();
  }
  return true;
}

/// Visits a constant's scalars in order, each with its bit offset. `whole` may deal with an aggregate at once.
bool for_each_scalar(const llvm::Constant& root, const llvm::DataLayout& layout, auto&& whole, auto&& scalar) {
  llvm::SmallVector<std::pair<const llvm::Constant*, uint64_t>> pending{{&root, 0}};
  while (!pending.empty()) {
    const auto [constant, offset] = pending.pop_back_val();
    if (!constant || (!has_members(constant->getType()) && !scalar(*constant, offset)))
      return false;
    if (has_members(constant->getType()) && !whole(*constant, offset))
      for (auto n = static_cast<unsigned>(member_count(constant->getType())); n-- > 0;)
        pending.emplace_back(constant->getAggregateElement(n),
                             offset + member_bit_offset(constant->getType(), n, layout));
  }
  return true;
}

} // namespace

std::optional<Shape> shape_of(llvm::Type* root, const llvm::DataLayout& layout) {
  Shape shape;
  if (root->isVoidTy())
    return shape;
  llvm::SmallVector<std::pair<llvm::Type*, uint64_t>> pending{{root, 0}};
  for (uint32_t visited = 0; !pending.empty(); ++visited) {
    const auto [type, offset] = pending.pop_back_val();
    if (!type->isSized() || type->isScalableTy() || visited > 4 * max_value_cells)
      return std::nullopt;
    if (has_members(type)) {
      if (member_count(type) > max_value_cells)
        return std::nullopt;
      for (auto n = static_cast<unsigned>(member_count(type)); n-- > 0;)
        pending.emplace_back(type->getContainedType(type->isStructTy() ? n : 0),
                             offset + member_bit_offset(type, n, layout));
      continue;
    }
    const auto width = static_cast<uint32_t>(layout.getTypeSizeInBits(type));
    if (!type->isIntegerTy() && !type->isIEEELikeFPTy() && !(type->isPointerTy() && width >= 32 && width <= 64) &&
        !is_resource_type(type, layout))
      return std::nullopt;
    shape.leaves.push_back({type, width, shape.cells, static_cast<uint32_t>(offset)});
    shape.cells += cells_for(width);
    if (shape.cells > max_value_cells)
      return std::nullopt;
  }
  return shape;
}

bool append_constant(Machine& machine, const llvm::Constant& constant, uint32_t place, std::vector<Cell>& cells) {
  return for_each_scalar(
      constant, machine.layout, [](const llvm::Constant&, uint64_t) { return false; },
      [&](const llvm::Constant& scalar, uint64_t) {
        const auto shape = shape_of(scalar.getType(), machine.layout);
        if (!shape)
          return false;
        cells.resize(cells.size() + shape->cells);
        return scalar_constant(machine, scalar, shape->leaves[0].width, place, &cells[cells.size() - shape->cells]);
      });
}

bool initialize(Machine& machine, Object& object, const llvm::Constant& constant, uint32_t place) {
  const auto whole = [&](const llvm::Constant& part, uint64_t offset) {
    if (llvm::isa<llvm::UndefValue>(part))
      object.set_taint(offset / 8, machine.layout.getTypeStoreSize(part.getType()),
                       make_taint(llvm::isa<llvm::PoisonValue>(part) ? Level::Poison : Level::Undef, place));
    return llvm::isa<llvm::UndefValue, llvm::ConstantAggregateZero>(part);
  };
  std::vector<Cell> cells;
  return for_each_scalar(constant, machine.layout, whole, [&](const llvm::Constant& scalar, uint64_t offset) {
    cells.clear();
    if (offset % 8 != 0 || !append_constant(machine, scalar, place, cells))
      return false;
    store_scalar(machine, object, offset / 8, machine.layout.getTypeSizeInBits(scalar.getType()), cells.data(), place);
    return true;
  });
}

llvm::APInt read_integer(const Cell* cells, uint32_t width) {
  if (width <= 64)
    return {width, cells->bits};
  llvm::SmallVector<uint64_t> words;
  for (const Cell& cell : std::span(cells, cells_for(width)))
    words.push_back(cell.bits);
  return {width, words};
}

void write_integer(Cell* cells, const llvm::APInt& value, Taint taint) {
  for (unsigned n = 0; n < value.getNumWords(); ++n)
    cells[n] = {value.getRawData()[n], taint};
}

void load_scalar(const Object& object, size_t offset, uint32_t width, Cell* cells) {
  for (uint32_t done = 0; done < width; done += 64) {
    cells[done / 64] = object.read(offset + (done / 8), std::min(8U, (width - done + 7) / 8));
    cells[done / 64].bits &= low_mask(width - done);
    if (done != 0)
      cells->taint = derived(cells->taint, cells[done / 64].taint);
  }
  for (uint32_t n = 1; n < cells_for(width); ++n)
    cells[n].taint = cells->taint;
}

void store_scalar(Machine& machine, Object& object, size_t offset, uint32_t width, const Cell* cells, uint32_t place) {
  for (uint32_t done = 0; done < width; done += 64)
    object.write(offset + (done / 8), std::min(8U, (width - done + 7) / 8),
                 object.visible ? machine.comparable(cells[done / 64], place) : cells[done / 64]);
  if (machine.rules.original && width % 8 != 0)
    object.set_origin(offset + (width / 8), 1, {.bits = static_cast<uint8_t>(width % 8)});
}

uint64_t promised_bytes(const llvm::AttributeSet& attributes, const llvm::DataLayout& layout) {
  uint64_t bytes = std::max(attributes.getDereferenceableBytes(), attributes.getDereferenceableOrNullBytes());
  for (llvm::Type* type : {attributes.getByValType(), attributes.getByRefType(), attributes.getStructRetType()})
    if (type && type->isSized())
      bytes = std::max<uint64_t>(bytes, layout.getTypeStoreSize(type).getKnownMinValue());
  return bytes;
}

bool is_dereferenceable(Machine& machine, Cell pointer, uint64_t bytes) {
  const Object& object = machine.memory[pointer.object];
  return object.life != Life::Gone && object.holds(pointer.bits, bytes);
}

uint64_t certain_alignment(Machine& machine, Cell pointer) {
  return machine.rules.open_addresses ? machine.memory[pointer.object].alignment : page_bytes;
}

bool is_uniform_by_origin(const llvm::Value& value) {
  const auto* argument = llvm::dyn_cast<llvm::Argument>(&value);
  return argument ? is_amdgpu_kernel(*argument->getParent()) : llvm::isa<llvm::Constant>(value);
}

void write_plausible(Cell* cells, const Leaf& leaf, uint64_t number) {
  if (!leaf.type->isFloatingPointTy())
    return write_integer(cells, llvm::APInt(64, number).sextOrTrunc(leaf.width));
  llvm::APFloat value(static_cast<double>(static_cast<int64_t>(number)) / 2);
  bool inexact = false;
  value.convert(leaf.type->getFltSemantics(), llvm::RoundingMode::NearestTiesToEven, &inexact);
  write_integer(cells, value.bitcastToAPInt());
}

uint64_t plausible_bits(uint64_t hash) {
  constexpr uint64_t masks[] = {0, 1, 1, 3, 3, 15, 255, ~uint64_t{0}};
  const uint64_t bits = scramble(hash) & masks[hash % std::size(masks)];
  return (hash >> 8) % 8 == 0 ? -bits : bits;
}

} // namespace ravel::llvm_ir

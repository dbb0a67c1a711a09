// What attributes and metadata promise of one value.

#include "oracles/llvm/evaluator/decoder.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>

namespace ravel::llvm_ir {
namespace {

using llvm::Attribute;

const Step* run_require_defined(Machine& machine, const Step& step, Cell* frame) {
  for (const Cell& cell : std::span(frame + step.in[0], step.immediate))
    if (level(cell.taint) != Level::Frozen && !machine.may_steer(step, cell.taint, "an operand that must be defined"))
      return nullptr;
  return step.next();
}

const Step* run_require_known(Machine& machine, const Step& step, Cell* frame) {
  return machine.may_steer(step, frame[step.in[0]].taint, "an operand that must be defined") ? step.next() : nullptr;
}

const Step* poison_unless(bool holds, const Step& step, Cell* frame) {
  for (Cell& cell : std::span(frame + step.result, cells_for(step.width)))
    cell.taint =
        holds || level(cell.taint) == Level::Poison ? risked(cell.taint) : make_taint(Level::Poison, step.place);
  return step.next();
}

/// The value must lie in one of the half-open ranges whose ends' slots are in `list`.
const Step* run_range(Machine&, const Step& step, Cell* frame) {
  const llvm::APInt value = read_integer(frame + step.result, step.width);
  bool inside = false;
  for (size_t n = 0; n < step.list.size(); n += 2) {
    const llvm::APInt low = read_integer(frame + step.list[n], step.width);
    inside |= (value - low).ult(read_integer(frame + step.list[n + 1], step.width) - low);
  }
  return poison_unless(inside, step, frame);
}

const Step* run_non_null(Machine&, const Step& step, Cell* frame) {
  return poison_unless(frame[step.result].bits != 0, step, frame);
}

const Step* run_aligned(Machine& machine, const Step& step, Cell* frame) {
  Cell& pointer = frame[step.result];
  if (machine.rules.original && step.immediate > certain_alignment(machine, pointer))
    pointer.taint = std::max(derived(pointer.taint), make_taint(Level::Open, step.place));
  return poison_unless(pointer.bits % std::min(step.immediate, page_bytes) == 0, step, frame);
}

/// `immediate` holds the forbidden classes, and `list` the format.
const Step* run_float_class(Machine&, const Step& step, Cell* frame) {
  const llvm::APFloat value(llvm::APFloat::EnumToSemantics(static_cast<llvm::APFloat::Semantics>(step.list[0])),
                            read_integer(frame + step.result, step.width));
  return poison_unless((value.classify() & step.immediate) == 0, step, frame);
}

/// `immediate` counts the bytes. A null pointer passes here, since `run_non_null` checks for that.
const Step* run_dereferenceable(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  if (pointer.bits == 0 || is_dereferenceable(machine, pointer, step.immediate))
    return step.next();
  return machine.keeps(step, "`dereferenceable`") ? step.next() : nullptr;
}

Slot add_integer(Decoder& decoder, const llvm::APInt& value) {
  std::vector<Cell> cells(value.getNumWords());
  write_integer(cells.data(), value);
  return decoder.add_cells(cells);
}

void require_bytes(Decoder& decoder, Slot pointer, uint64_t bytes) {
  decoder.require_known(pointer);
  if (decoder.machine.rules.original)
    decoder.add({.run = run_dereferenceable, .in = {pointer}, .immediate = bytes});
}

void forbid_classes(Decoder& decoder, Slot cell, const Leaf& leaf, uint64_t classes) {
  decoder.add({.run = run_float_class,
               .result = cell,
               .width = leaf.width,
               .immediate = classes,
               .list = {llvm::APFloat::SemanticsToEnum(leaf.type->getFltSemantics())}});
}

/// The number in metadata such as `!align !{i64 8}`, or 0 if the instruction has none.
uint64_t number_in(const llvm::Instruction& instruction, llvm::StringRef kind) {
  const llvm::MDNode* node = instruction.getMetadata(kind);
  const auto* number = node && node->getNumOperands() == 1
                           ? llvm::mdconst::dyn_extract<llvm::ConstantInt>(node->getOperand(0))
                           : nullptr;
  return number ? number->getLimitedValue() : 0;
}

} // namespace

void Decoder::require_defined(Slot slot, uint32_t cells) {
  add({.run = run_require_defined, .in = {slot}, .immediate = cells});
}

void Decoder::require_known(Slot slot) { add({.run = run_require_known, .in = {slot}}); }

void Decoder::constrain(Slot slot, llvm::Type* type, const llvm::AttributeSet& attributes) {
  if (!attributes.hasAttributes())
    return;
  const uint64_t bytes = promised_bytes(attributes, machine.layout);
  for (const Leaf& leaf : shape(type).leaves) {
    const Slot cell = slot + leaf.cell;
    if (attributes.hasAttribute(Attribute::Range)) {
      const llvm::ConstantRange& range = attributes.getAttribute(Attribute::Range).getRange();
      add({.run = run_range,
           .result = cell,
           .width = leaf.width,
           .list = {add_integer(*this, range.getLower()), add_integer(*this, range.getUpper())}});
    }
    if (attributes.hasAttribute(Attribute::NonNull) || bytes > attributes.getDereferenceableOrNullBytes() ||
        attributes.hasAttribute(Attribute::Dereferenceable))
      add({.run = run_non_null, .result = cell, .width = leaf.width});
    if (const llvm::MaybeAlign alignment = attributes.getAlignment())
      add({.run = run_aligned, .result = cell, .width = leaf.width, .immediate = alignment->value()});
    if (attributes.hasAttribute(Attribute::NoFPClass))
      forbid_classes(*this, cell, leaf, attributes.getNoFPClass());
    if (bytes != 0)
      require_bytes(*this, cell, bytes);
  }
  if (attributes.hasAttribute(Attribute::NoUndef))
    require_defined(slot, shape(type).cells);
}

Slot Decoder::constrained(const llvm::Value* value, const llvm::AttributeSet& attributes) {
  if (!attributes.hasAttributes())
    return slot(value);
  const Slot copy = add_cells(std::vector<Cell>(shape(value).cells));
  move(copy, slot(value), shape(value).cells);
  constrain(copy, value->getType(), attributes);
  return copy;
}

void Decoder::apply_metadata(const llvm::Instruction& instruction) {
  if (!instruction.hasMetadataOtherThanDebugLoc())
    return;
  const uint64_t certain_bytes = number_in(instruction, "dereferenceable");
  const uint64_t bytes = std::max(certain_bytes, number_in(instruction, "dereferenceable_or_null"));
  for (const Leaf& leaf : shape(&instruction).leaves) {
    const Slot cell = result() + leaf.cell;
    if (const llvm::MDNode* ends = instruction.getMetadata(llvm::LLVMContext::MD_range)) {
      Step step{.run = run_range, .result = cell, .width = leaf.width};
      for (const llvm::MDOperand& end : ends->operands())
        step.list.push_back(add_integer(*this, llvm::mdconst::extract<llvm::ConstantInt>(end)->getValue()));
      add(std::move(step));
    }
    if (instruction.hasMetadata(llvm::LLVMContext::MD_nonnull) || certain_bytes != 0)
      add({.run = run_non_null, .result = cell, .width = leaf.width});
    if (const uint64_t alignment = number_in(instruction, "align"))
      add({.run = run_aligned, .result = cell, .width = leaf.width, .immediate = alignment});
    if (const uint64_t classes = leaf.type->isFloatingPointTy() ? number_in(instruction, "nofpclass") : 0)
      forbid_classes(*this, cell, leaf, classes);
    if (bytes != 0)
      require_bytes(*this, cell, bytes);
  }
  if (instruction.hasMetadata(llvm::LLVMContext::MD_noundef))
    require_defined(result(), shape(&instruction).cells);
}

} // namespace ravel::llvm_ir

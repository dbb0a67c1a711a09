// Pointers, and the instructions that use them.

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/scalars.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ravel::llvm_ir {
namespace {

using llvm::Instruction;

constexpr uint64_t max_alloca_bytes = uint64_t{1} << 22;

struct Place {
  Object* object = nullptr;
  size_t offset = 0;
};

/// Checks an access that starts `skip` bytes past a pointer. No object means that the run has stopped.
Place reach(Machine& machine, const Step& step, Cell pointer, uint64_t skip, uint64_t size, uint64_t alignment,
            bool writes) {
  if (!machine.may_steer(step, pointer.taint, "an address"))
    return {};
  Object& object = machine.memory[pointer.object];
  const uint64_t offset = pointer.bits + skip - object.base;
  if (!object.known) {
    machine.stop(step, Stop::Reason::Unsupported, "the evaluator cannot lay out " + operand_name(*object.global));
  } else if (offset > object.bytes.size() || size > object.bytes.size() - offset) {
    machine.stop(step, Stop::Reason::Fault, "an access is out of bounds");
  } else if ((pointer.bits & (alignment - 1)) != 0) {
    machine.stop(step, Stop::Reason::Fault, "an access is less aligned than it says");
  } else if (writes && object.constant) {
    machine.stop(step, Stop::Reason::Fault, "a constant is written");
  } else {
    if (machine.on_access && object.region != Region::Stack)
      machine.on_access(pointer.object, offset, size, writes, step.source->isAtomic());
    return {&object, offset};
  }
  return {};
}

// For these two, `in[0]` is the pointer, `immediate` the scalar's offset and `in[2]` the alignment.
const Step* run_load(Machine& machine, const Step& step, Cell* frame) {
  const Place place = reach(machine, step, frame[step.in[0]], step.immediate, (step.width + 7) / 8, step.in[2], false);
  if (!place.object)
    return nullptr;
  load_scalar(*place.object, place.offset, step.width, frame + step.result);
  return step.next();
}

const Step* run_store(Machine& machine, const Step& step, Cell* frame) {
  const Place place = reach(machine, step, frame[step.in[0]], step.immediate, (step.width + 7) / 8, step.in[2], true);
  if (!place.object)
    return nullptr;
  store_scalar(machine, *place.object, place.offset, step.width, frame + step.in[1], step.place);
  return step.next();
}

const Step* run_to_pointer(Machine& machine, const Step& step, Cell* frame) {
  const uint64_t address = frame[step.in[0]].bits & low_mask(step.result_width);
  frame[step.result] = {address, frame[step.in[0]].taint, machine.memory.find(address)};
  return step.next();
}

/// Between address spaces of two widths, only the target knows what becomes of null, or of a made-up address.
const Step* run_to_other_width(Machine& machine, const Step& step, Cell* frame) {
  run_to_pointer(machine, step, frame);
  if (Cell& pointer = frame[step.result]; pointer.object == ObjectId::None)
    pointer.taint = std::max(pointer.taint, make_taint(Level::Open, step.place));
  return step.next();
}

const Step* run_from_pointer(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = machine.comparable(frame[step.in[0]], step.place);
  write_integer(frame + step.result, llvm::APInt(64, pointer.bits).zextOrTrunc(step.result_width),
                derived(pointer.taint));
  return step.next();
}

/// Precedes the `immediate` steps of a volatile access, whose value has `width` cells. Outside the stack it is an
/// event, and it may touch an address that no object has, as a device's register.
const Step* run_volatile(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  if (machine.memory[pointer.object].region == Region::Stack)
    return step.next();
  const bool writes = llvm::isa<llvm::StoreInst>(step.source);
  Event& event = machine.events.emplace_back(writes ? "store volatile" : "load volatile",
                                             std::vector{machine.comparable(pointer, step.place)});
  for (uint32_t n = 0; writes && n < step.width; ++n)
    event.values.push_back(machine.comparable(frame[step.in[1] + n], step.place));
  if (pointer.object != ObjectId::None || pointer.taint != Taint::None)
    return step.next();
  if (!writes)
    std::fill_n(frame + step.result, step.width, Cell{});
  return step.next() + step.immediate;
}

/// `list` holds the slot, width and scale of each index; `immediate` is the constant offset.
const Step* run_offset(Machine& machine, const Step& step, Cell* frame) {
  Cell pointer = frame[step.in[0]];
  Taint taint = derived(pointer.taint);
  auto offset = static_cast<int64_t>(step.immediate);
  bool wrapped = false;
  for (size_t n = 0; n < step.list.size(); n += 3) {
    const Cell term = frame[step.list[n]];
    int64_t scaled = 0;
    wrapped |= __builtin_mul_overflow(llvm::SignExtend64(term.bits, step.list[n + 1]),
                                      static_cast<int64_t>(step.list[n + 2]), &scaled);
    wrapped |= __builtin_add_overflow(offset, scaled, &offset);
    taint = derived(taint, term.taint);
  }
  wrapped |= !llvm::isIntN(step.width, offset);

  const auto flags = llvm::GEPNoWrapFlags::fromRaw(step.in[2]);
  const uint64_t address = (pointer.bits + offset) & low_mask(step.width);
  const Object& object = machine.memory[pointer.object];
  // Bits that were made a pointer may lie in an object that the evaluator does not know.
  const bool bounded = object.known && (pointer.object != ObjectId::None || pointer.bits == 0);
  const bool outside =
      bounded && offset != 0 && std::max(pointer.bits - object.base, address - object.base) > object.bytes.size();
  const bool poison = (flags.isInBounds() && outside) || (flags.hasNoUnsignedSignedWrap() && wrapped) ||
                      (flags.hasNoUnsignedWrap() && address < pointer.bits);
  frame[step.result] = {
      address, poison && level(taint) != Level::Poison ? make_taint(Level::Poison, step.place) : taint, pointer.object};
  return step.next();
}

const Step* run_alloca(Machine& machine, const Step& step, Cell* frame) {
  const Cell count = frame[step.in[0]];
  if (!machine.may_steer(step, count.taint, "the size of an `alloca`"))
    return nullptr;
  const uint64_t size = llvm::SaturatingMultiply(count.bits, step.immediate);
  const auto pointer = size <= max_alloca_bytes ? machine.memory.allocate(Region::Stack, size) : std::nullopt;
  if (!pointer)
    return machine.stop(step, Stop::Reason::Open, "the stack outgrows the evaluator's");
  Object& object = machine.memory[pointer->object];
  std::ranges::fill(object.bytes, static_cast<uint8_t>(machine.choose()));
  object.set_taint(0, size, make_taint(Level::Undef, step.place));
  frame[step.result] = *pointer;
  return step.next();
}

/// `memset`, `memcpy` or `memmove`.
const Step* run_block(Machine& machine, const Step& step, Cell* frame) {
  const Cell source = frame[step.in[1]];
  const uint64_t size = frame[step.in[2]].bits;
  if (!machine.may_steer(step, frame[step.in[2]].taint, "a length"))
    return nullptr;
  if (size == 0)
    return step.next();
  const Place to = reach(machine, step, frame[step.in[0]], 0, size, 1, true);
  if (!to.object)
    return nullptr;
  if (llvm::isa<llvm::MemSetInst>(step.source)) {
    std::fill_n(&to.object->bytes[to.offset], size, static_cast<uint8_t>(source.bits));
    to.object->set_taint(to.offset, size, source.taint);
    return step.next();
  }
  const Place from = reach(machine, step, source, 0, size, 1, false);
  if (!from.object)
    return nullptr;
  const bool backwards = to.offset > from.offset;
  const uint64_t distance = backwards ? to.offset - from.offset : from.offset - to.offset;
  if (llvm::isa<llvm::MemCpyInst>(step.source) && from.object == to.object && distance != 0 && distance < size)
    return machine.stop(step, Stop::Reason::Fault, "the two sides of a `memcpy` overlap");
  for (uint64_t n = 0; n < size; ++n) {
    const uint64_t byte = backwards ? size - 1 - n : n;
    to.object->write(to.offset + byte, 1, from.object->read(from.offset + byte, 1));
  }
  return step.next();
}

/// Follows the load of a `cmpxchg`, and skips its store unless the value is `in[0]`.
const Step* run_exchange_test(Machine& machine, const Step& step, Cell* frame) {
  if (!machine.may_steer(step, std::max(frame[step.result].taint, frame[step.in[0]].taint), "a `cmpxchg`"))
    return nullptr;
  const bool equal = read_integer(frame + step.result, step.width) == read_integer(frame + step.in[0], step.width);
  frame[step.result + cells_for(step.width)] = {equal};
  return equal ? step.next() : step.next() + 1;
}

/// The steps that load a value of this shape into `cells`, or store it from there.
std::vector<Step> transfer(Decoder& decoder, bool writes, Slot pointer, Slot cells, const Shape& shape,
                           llvm::Align alignment) {
  if (!shape.addressable())
    decoder.refuse();
  // No address is more aligned than this for certain.
  const auto checked = static_cast<Slot>(std::min<uint64_t>(alignment.value(), 4096));
  std::vector<Step> steps;
  for (const Leaf& leaf : shape.leaves) {
    const Slot cell = cells + leaf.cell;
    steps.push_back(
        {writes ? run_store : run_load, cell, {pointer, cell, checked}, leaf.width, 0, leaf.bit_offset / 8});
    if (!writes && leaf.type->isPointerTy())
      steps.push_back({run_to_pointer, cell, {cell}, leaf.width, leaf.width});
  }
  return steps;
}

void add_all(Decoder& decoder, std::vector<Step> steps) {
  for (Step& step : steps)
    decoder.add(std::move(step));
}

void decode_access(Decoder& decoder, const Instruction& access) {
  const bool writes = llvm::isa<llvm::StoreInst>(access);
  const llvm::Value* value = writes ? access.getOperand(0) : &access;
  const Slot pointer = decoder.operand(writes ? 1 : 0);
  const Slot cells = decoder.slot(value);
  const Shape& shape = decoder.shape(value);
  std::vector<Step> steps =
      transfer(decoder, writes, pointer, cells, shape,
               writes ? llvm::cast<llvm::StoreInst>(access).getAlign() : llvm::cast<llvm::LoadInst>(access).getAlign());
  if (access.isVolatile() && decoder.machine.rules.outside != Outside::Unknown)
    decoder.add({run_volatile, cells, {pointer, cells}, shape.cells, 0, steps.size()});
  add_all(decoder, std::move(steps));
}

bool decode_update(Decoder& decoder, const llvm::AtomicRMWInst& update) {
  const Shape& shape = decoder.shape(&update);
  const uint32_t width = shape.leaves[0].width;
  Slot stored = decoder.operand(1);
  add_all(decoder, transfer(decoder, false, decoder.operand(0), decoder.result(), shape, update.getAlign()));
  const ScalarOp* op = find_op(atomic_updates(), update.getOperation());
  if (op && shape.leaves.size() == 1) {
    const Slot operand = std::exchange(stored, decoder.add_cells(std::vector<Cell>(shape.cells)));
    decoder.add({run_scalar, stored, {decoder.result(), operand}, width, width, 0, {width, width}, op});
  } else if (update.getOperation() != llvm::AtomicRMWInst::Xchg) {
    return false;
  }
  add_all(decoder, transfer(decoder, true, decoder.operand(0), stored, shape, update.getAlign()));
  return true;
}

void decode_exchange(Decoder& decoder, const llvm::AtomicCmpXchgInst& exchange) {
  const Shape& shape = decoder.shape(exchange.getCompareOperand());
  add_all(decoder, transfer(decoder, false, decoder.operand(0), decoder.result(), shape, exchange.getAlign()));
  decoder.add({run_exchange_test, decoder.result(), {decoder.operand(1)}, shape.leaves[0].width});
  add_all(decoder, transfer(decoder, true, decoder.operand(0), decoder.operand(2), shape, exchange.getAlign()));
}

bool decode_offset(Decoder& decoder, const llvm::GetElementPtrInst& offset) {
  if (!offset.getType()->isPointerTy() || offset.getSourceElementType()->isScalableTy())
    return false;
  const llvm::DataLayout& layout = decoder.machine.layout;
  Step step{run_offset,
            decoder.result(),
            {decoder.operand(0), 0, offset.getNoWrapFlags().getRaw()},
            layout.getIndexTypeSizeInBits(offset.getType())};
  for (auto term = llvm::gep_type_begin(offset); term != llvm::gep_type_end(offset); ++term) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(term.getOperand());
    if (llvm::StructType* structure = term.getStructTypeOrNull())
      step.immediate += layout.getStructLayout(structure)->getElementOffset(constant->getZExtValue());
    else if (constant)
      step.immediate += constant->getValue().sextOrTrunc(64).getZExtValue() * term.getSequentialElementStride(layout);
    else
      step.list.insert(step.list.end(), {decoder.slot(term.getOperand()),
                                         std::min(step.width, term.getOperand()->getType()->getIntegerBitWidth()),
                                         term.getSequentialElementStride(layout)});
  }
  decoder.add(std::move(step));
  return true;
}

} // namespace

bool decode_memory(Decoder& decoder, const Instruction& instruction) {
  if (const auto* offset = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return decode_offset(decoder, *offset);
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return decode_update(decoder, *update);

  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    decode_access(decoder, instruction);
  } else if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    decode_exchange(decoder, *exchange);
  } else if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    const llvm::TypeSize size = decoder.machine.layout.getTypeAllocSize(slot->getAllocatedType());
    decoder.add({.run = run_alloca,
                 .result = decoder.result(),
                 .in = {decoder.operand(0)},
                 .immediate = size.getKnownMinValue()});
    return !size.isScalable();
  } else if (llvm::isa<llvm::MemSetInst, llvm::MemTransferInst>(instruction)) {
    decoder.add({.run = run_block, .in = {decoder.operand(0), decoder.operand(1), decoder.operand(2)}});
  } else if (llvm::isa<llvm::PtrToIntInst, llvm::IntToPtrInst, llvm::AddrSpaceCastInst>(instruction)) {
    const auto& sources = decoder.shape(instruction.getOperand(0)).leaves;
    const auto& results = decoder.shape(&instruction).leaves;
    const bool resizes = llvm::isa<llvm::AddrSpaceCastInst>(instruction) && sources[0].width != results[0].width;
    const auto to_pointer = resizes ? run_to_other_width : run_to_pointer;
    for (size_t n = 0; const Leaf& leaf : results)
      decoder.add({leaf.type->isPointerTy() ? to_pointer : run_from_pointer,
                   decoder.result() + leaf.cell,
                   {decoder.operand(0) + sources[n++].cell},
                   0,
                   leaf.width});
  } else {
    return llvm::isa<llvm::FenceInst>(instruction);
  }
  return true;
}

} // namespace ravel::llvm_ir

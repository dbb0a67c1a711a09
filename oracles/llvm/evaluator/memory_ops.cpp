// Loads, stores, atomics and fences.

#include "oracles/llvm/evaluator/access.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/promises.h"
#include "oracles/llvm/evaluator/scalars.h"
#include "oracles/llvm/evaluator/sharing.h"

#include <llvm/IR/DataLayout.h>

namespace ravel::llvm_ir {
namespace {

using llvm::Instruction;

/// For the steps that follow, `in[0]` is the pointer, `immediate` the scalar's offset and `in[2]` the alignment.
Place reach_scalar(Machine& machine, const Step& step, const Cell* frame, bool writes) {
  return reach(machine, step, {frame[step.in[0]], step.immediate, (step.width + 7) / 8, step.in[2], writes});
}

/// Whether the bytes are not what a store of this width leaves, as when an `i8` is read as an `i1`.
bool has_other_width(const Place& place, uint32_t width) {
  const size_t last = place.offset + ((width - 1) / 8);
  for (size_t byte = place.offset; !place.object->origins.empty() && byte < last; ++byte)
    if (place.object->origins[byte].bits != 8)
      return true;
  const uint32_t bits = ((width - 1) % 8) + 1;
  // The caller's memory may have been stored as any type that it fits.
  const uint32_t stored = place.object->origin(last).bits;
  return stored != bits &&
         (stored != 8 || place.object->region == Region::Stack || place.object->bytes[last] >> bits != 0);
}

/// Loads a scalar as bits. The bits of a pointer are an address, as if `ptrtoint` had made them.
void load_bits(Machine& machine, const Step& step, const Place& place, Cell* cells) {
  load_scalar(*place.object, place.offset, step.width, cells);
  if (place.object->origins.empty() && !machine.rules.original)
    return;
  Taint taint = cells->taint;
  if (machine.rules.original && has_other_width(place, step.width))
    taint = derived(taint, make_taint(Level::Open, step.place));
  for (uint32_t n = 0; n < (step.width + 7) / 8; ++n) {
    const Origin origin = place.object->origin(place.offset + n);
    const Cell pointer{0, taint, origin.object, origin.loan};
    taint = machine.comparable(pointer, step.place).taint;
    if (machine.promises)
      machine.promises->expose(pointer);
  }
  for (Cell& cell : std::span(cells, cells_for(step.width)))
    cell.taint = taint;
}

const Step* run_load(Machine& machine, const Step& step, Cell* frame) {
  const Place place = reach_scalar(machine, step, frame, false);
  if (!place.object)
    return nullptr;
  load_bits(machine, step, place, frame + step.result);
  return step.next();
}

/// A pointer that was stored whole is still based on the same object. Other bits are taken for an address.
const Step* run_load_pointer(Machine& machine, const Step& step, Cell* frame) {
  const Place place = reach_scalar(machine, step, frame, false);
  if (!place.object)
    return nullptr;
  Cell& pointer = frame[step.result];
  const Origin origin = place.object->origin(place.offset);
  if (origin.object == ObjectId::None ||
      std::ranges::count(std::span(place.object->origins).subspan(place.offset, step.width / 8), origin) !=
          step.width / 8) {
    load_bits(machine, step, place, &pointer);
    return find_object(machine, step, pointer) ? step.next() : nullptr;
  }
  if (machine.rules.in_step && machine.promises && place.object->region != Region::Stack && !place.object->constant &&
      (origin.loan != LoanId::None || !machine.memory.is_common(origin.object)))
    return machine.stop(step, Stop::Reason::Unsupported, "the evaluator cannot follow a pointer from lane to lane");
  load_scalar(*place.object, place.offset, step.width, &pointer);
  pointer.object = origin.object;
  pointer.loan = origin.loan;
  return !machine.promises || machine.keeps(step, machine.promises->recall(pointer)) ? step.next() : nullptr;
}

const Step* run_store(Machine& machine, const Step& step, Cell* frame) {
  const Place place = reach_scalar(machine, step, frame, true);
  if (!place.object)
    return nullptr;
  store_scalar(machine, *place.object, place.offset, step.width, frame + step.in[1], step.place);
  if (machine.sharing)
    machine.sharing->stored(*place.object);
  if (machine.promises)
    machine.promises->keep(frame[step.in[1]]);
  return step.next();
}

/// Moves an element of a vector that starts `result_width` bits into a byte. The elements before it have been stored.
template <bool Writes>
const Step* run_packed(Machine& machine, const Step& step, Cell* frame) {
  const Place place = reach_scalar(machine, step, frame, Writes);
  if (!place.object)
    return nullptr;
  const Cell byte = place.object->read(place.offset, 1);
  Cell& element = frame[step.result];
  if constexpr (Writes) {
    const Origin origin = place.object->origin(place.offset);
    place.object->write(place.offset, 1,
                        {byte.bits | (element.bits << step.result_width), std::max(byte.taint, element.taint)});
    if (machine.rules.original)
      place.object->set_origin(place.offset, 1, origin);
  } else {
    element = {(byte.bits >> step.result_width) & low_mask(step.width), byte.taint};
  }
  return step.next();
}

/// This step follows the load of a vector of `width` bits, which leave part of a byte spare. LLVM takes the spare bits
/// to be zeros, as a store of that type leaves them. Otherwise the `immediate` cells are open.
const Step* run_spare_bits(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  const Object& object = machine.memory[pointer.object];
  const uint64_t last = pointer.bits + (step.width / 8);
  if (object.holds(last, 1) && object.bytes[last - object.base] >> (step.width % 8) != 0)
    for (Cell& cell : std::span(frame + step.result, step.immediate))
      cell.taint = derived(cell.taint, make_taint(Level::Open, step.place));
  return step.next();
}

/// This step precedes the store of an aggregate of `immediate` bytes, which may leave anything in its padding.
const Step* run_store_padding(Machine& machine, const Step& step, Cell* frame) {
  const Place place = reach(machine, step, {frame[step.in[0]], 0, step.immediate, 1, true});
  if (!place.object)
    return nullptr;
  place.object->set_taint(place.offset, step.immediate, make_taint(Level::Open, step.place));
  return step.next();
}

/// This step precedes the `immediate` steps of a volatile access, whose value has `width` cells. Outside the stack it
/// is an event, and it may touch an address that no object has, as a device's register.
const Step* run_volatile(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  if (machine.memory[pointer.object].region == Region::Stack)
    return step.next();
  if (machine.promises && !machine.keeps(step, machine.promises->event()))
    return nullptr;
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

/// This step follows the load of a `cmpxchg`, and skips its store unless the value is `in[0]`.
const Step* run_exchange_test(Machine& machine, const Step& step, Cell* frame) {
  if (!machine.may_steer(step, std::max(frame[step.result].taint, frame[step.in[0]].taint), "a `cmpxchg`"))
    return nullptr;
  const bool equal = read_integer(frame + step.result, step.width) == read_integer(frame + step.in[0], step.width);
  frame[step.result + cells_for(step.width)] = {equal};
  return equal ? step.next() : step.next() + 1;
}

/// This step follows an atomic access of `immediate` bytes, and leaves open what depends on the order of the lanes: the
/// `width` cells that it has read, and the bytes if it has written them.
template <bool Writes>
const Step* run_atomic_order(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  Object& object = machine.memory[pointer.object];
  const Extent extent{pointer.object, pointer.bits - object.base, step.immediate};
  const Contest contest = machine.sharing->contest(extent);
  const Taint open = make_taint(Level::Open, step.place);
  if (contest != Contest::None)
    for (Cell& cell : std::span(frame + step.result, step.width))
      cell.taint = open;
  if (Writes && contest == Contest::Ordered)
    object.set_taint(extent.offset, extent.size, open);
  return step.next();
}

const Step* run_fence(Machine& machine, const Step& step, Cell*) {
  const auto& fence = llvm::cast<llvm::FenceInst>(*step.source);
  machine.sharing->fence(machine.lane.lane, fence);
  const bool synchronizes = machine.rules.in_step && fence.getSyncScopeID() != llvm::SyncScope::SingleThread;
  return !synchronizes || machine.keeps(step, machine.promises->synchronize()) ? step.next() : nullptr;
}

void add_atomic_order(Decoder& decoder, bool writes, Slot pointer, const llvm::Value* value, uint32_t read_cells) {
  if (decoder.machine.sharing)
    decoder.add({.run = writes ? run_atomic_order<true> : run_atomic_order<false>,
                 .result = decoder.result(),
                 .in = {pointer},
                 .width = read_cells,
                 .immediate = decoder.machine.layout.getTypeStoreSize(value->getType())});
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
  if (writes && decoder.machine.rules.original && value->getType()->isAggregateType())
    steps.insert(steps.begin(), {.run = run_store_padding,
                                 .in = {pointer},
                                 .immediate = decoder.machine.layout.getTypeStoreSize(value->getType())});
  if (access.isVolatile() && decoder.machine.rules.outside != Outside::Unknown)
    decoder.add({run_volatile, cells, {pointer, cells}, shape.cells, 0, steps.size()});
  add_all(decoder, std::move(steps));
  if (const uint32_t bits = value->getType()->getPrimitiveSizeInBits().getKnownMinValue();
      !writes && decoder.machine.rules.original && value->getType()->isVectorTy() && bits % 8 != 0)
    decoder.add({run_spare_bits, cells, {pointer}, bits, 0, shape.cells});
  if (access.isAtomic())
    add_atomic_order(decoder, writes, pointer, value, writes ? 0 : shape.cells);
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
  add_atomic_order(decoder, true, decoder.operand(0), &update, shape.cells);
  return true;
}

void decode_exchange(Decoder& decoder, const llvm::AtomicCmpXchgInst& exchange) {
  const Shape& shape = decoder.shape(exchange.getCompareOperand());
  add_all(decoder, transfer(decoder, false, decoder.operand(0), decoder.result(), shape, exchange.getAlign()));
  add_atomic_order(decoder, false, decoder.operand(0), exchange.getCompareOperand(), shape.cells);
  decoder.add({run_exchange_test, decoder.result(), {decoder.operand(1)}, shape.leaves[0].width});
  add_all(decoder, transfer(decoder, true, decoder.operand(0), decoder.operand(2), shape, exchange.getAlign()));
}

} // namespace

std::vector<Step> transfer(Decoder& decoder, bool writes, Slot pointer, Slot cells, const Shape& shape,
                           llvm::Align alignment) {
  const auto checked = static_cast<Slot>(std::min(alignment.value(), 2 * page_bytes));
  std::vector<Step> steps;
  for (const Leaf& leaf : shape.leaves) {
    const Slot cell = cells + leaf.cell;
    const auto load = leaf.type->isPointerTy() ? run_load_pointer : run_load;
    const uint32_t shift = leaf.bit_offset % 8;
    if (shift != 0 && shift + leaf.width > 8)
      decoder.refuse();
    const auto packed = writes ? run_packed<true> : run_packed<false>;
    steps.push_back({shift != 0 ? packed
                     : writes   ? run_store
                                : load,
                     cell,
                     {pointer, cell, checked},
                     leaf.width,
                     shift,
                     leaf.bit_offset / 8});
  }
  return steps;
}

bool decode_memory(Decoder& decoder, const Instruction& instruction) {
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return decode_update(decoder, *update);

  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    decode_access(decoder, instruction);
  } else if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    decode_exchange(decoder, *exchange);
  } else if (!llvm::isa<llvm::FenceInst>(instruction)) {
    return false;
  } else if (decoder.machine.sharing) {
    decoder.add({run_fence});
  }
  return true;
}

} // namespace ravel::llvm_ir

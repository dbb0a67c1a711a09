// `alloca`, and its lifetime markers.

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/promises.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ravel::llvm_ir {
namespace {

constexpr uint64_t max_alloca_bytes = uint64_t{1} << 22;

void start_life(Machine& machine, const Step& step, ObjectId id) {
  Object& object = machine.memory[id];
  object.life = Life::Alive;
  std::ranges::fill(object.bytes, static_cast<uint8_t>(machine.choose()));
  object.set_taint(0, object.bytes.size(), make_taint(Level::Undef, step.place));
  object.origins.clear();
  if (machine.promises)
    machine.promises->aliasing.forget(id);
}

/// Only an original's objects are ever dormant. Passes may drop markers, and so does the linked LLVM as it reads a
/// module.
void end_life(Machine& machine, const Step& step, ObjectId id) {
  if (!machine.rules.original)
    return;
  Object& object = machine.memory[id];
  object.life = Life::Dormant;
  object.set_taint(0, object.bytes.size(), make_taint(Level::Poison, step.place));
}

/// `immediate` is the size of an element, and `in[1]` is 1 if a marker starts the object's life.
const Step* run_alloca(Machine& machine, const Step& step, Cell* frame) {
  const Cell count = frame[step.in[0]];
  if (!machine.may_steer(step, count.taint, "the size of an `alloca`"))
    return nullptr;
  const auto& slot = llvm::cast<llvm::AllocaInst>(*step.source);
  const uint64_t size = llvm::SaturatingMultiply(count.bits, step.immediate);
  const auto pointer = size <= max_alloca_bytes ? machine.memory.allocate(Region::Stack, size, slot.getAddressSpace(),
                                                                          slot.getAlign().value())
                                                : std::nullopt;
  if (!pointer)
    return machine.stop(step, Stop::Reason::Open, "the stack outgrows the evaluator's");
  start_life(machine, step, pointer->object);
  if (step.in[1] != 0)
    end_life(machine, step, pointer->object);
  frame[step.result] = *pointer;
  return step.next();
}

/// `immediate` is the size that a marker has before LLVM 22.
template <auto Change>
const Step* run_marker(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  const Object& object = machine.memory[pointer.object];
  if (level(pointer.taint) == Level::Poison)
    return step.next();
  if (object.region == Region::Stack && pointer.bits == object.base && step.immediate >= object.bytes.size())
    Change(machine, step, pointer.object);
  else if (machine.rules.original)
    return machine.stop(step, Stop::Reason::Unsupported, "a lifetime marker is not for a whole `alloca`");
  return step.next();
}

bool has_start_marker(const llvm::Value& pointer) {
  return llvm::any_of(pointer.users(), [](const llvm::User* user) {
    const auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    return marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
  });
}

} // namespace

bool decode_stack(Decoder& decoder, const llvm::Instruction& instruction) {
  if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    const llvm::TypeSize size = decoder.machine.layout.getTypeAllocSize(slot->getAllocatedType());
    decoder.add({.run = run_alloca,
                 .result = decoder.result(),
                 .in = {decoder.operand(0), has_start_marker(*slot)},
                 .immediate = size.getKnownMinValue()});
    return !size.isScalable();
  }
  if (!instruction.isLifetimeStartOrEnd())
    return false;
  const unsigned pointer = llvm::cast<llvm::CallInst>(instruction).arg_size() - 1;
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
  const bool starts = intrinsic_id(instruction) == llvm::Intrinsic::lifetime_start;
  decoder.add({.run = starts ? run_marker<start_life> : run_marker<end_life>,
               .in = {decoder.operand(pointer)},
               .immediate = size ? size->getZExtValue() : max_alloca_bytes});
  return true;
}

} // namespace ravel::llvm_ir

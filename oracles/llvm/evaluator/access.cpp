#include "oracles/llvm/evaluator/access.h"

#include "oracles/llvm/evaluator/promises.h"
#include "oracles/llvm/evaluator/sharing.h"
#include "oracles/llvm/evaluator/values.h"
#include "oracles/llvm/evaluator/watch.h"

#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Instruction.h>

namespace ravel::llvm_ir {
namespace {

Breach check_original(Machine& machine, const Step& step, const Reaching& access, const Object& object) {
  if (object.life == Life::Gone || (object.life == Life::Dormant && access.writes))
    return "an object's lifetime";
  if (access.alignment > certain_alignment(machine, access.pointer))
    return "`align`";
  return machine.promises->access(access.pointer, access.pointer.bits + access.skip - object.base, access.size,
                                  claim_of(*step.source, access.writes));
}

} // namespace

Place reach(Machine& machine, const Step& step, const Reaching& access) {
  const auto& [pointer, skip, size, alignment, writes] = access;
  Object& object = machine.memory[pointer.object];
  if (machine.watch)
    machine.watch->access(*step.source, object, access);
  if (!machine.may_steer(step, pointer.taint, "an address"))
    return {};
  if (!object.known) {
    machine.stop(step, Stop::Reason::Unsupported, "the evaluator cannot lay out " + operand_name(*object.global));
  } else if (!object.holds(pointer.bits + skip, size)) {
    machine.stop(step, Stop::Reason::Fault, "an access is out of bounds");
  } else if ((pointer.bits & (std::min(alignment, page_bytes) - 1)) != 0) {
    machine.stop(step, Stop::Reason::Fault, "an access is less aligned than it says");
  } else if (writes && object.constant) {
    machine.stop(step, Stop::Reason::Fault, "a constant is written");
  } else if (!machine.promises || machine.keeps(step, check_original(machine, step, access, object))) {
    const uint64_t offset = pointer.bits + skip - object.base;
    if (machine.on_access && object.region != Region::Stack)
      machine.on_access(pointer.object, offset, size, writes, step.source->isAtomic());
    if (machine.sharing && object.region != Region::Stack && !object.constant)
      machine.sharing->access(machine, *step.source, {pointer.object, offset, size}, writes);
    return {&object, offset};
  }
  return {};
}

bool find_object(Machine& machine, const Step& step, Cell& pointer) {
  pointer.object = machine.memory.find(pointer.bits);
  pointer.loan = LoanId::None;
  return !machine.promises || pointer.object == ObjectId::None || machine.keeps(step, machine.promises->forge());
}

} // namespace ravel::llvm_ir

#include "oracles/llvm/evaluator/access.h"

#include "oracles/llvm/evaluator/promises.h"
#include "oracles/llvm/evaluator/sharing.h"
#include "oracles/llvm/evaluator/values.h"
#include "oracles/llvm/evaluator/watch.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

namespace ravel::llvm_ir {
namespace {

/// Whether the object lies in an address space that the instruction's `!noalias.addrspace` rules out. A buffer that was
/// passed by a generic pointer is global memory.
bool is_ruled_out(const llvm::Instruction& instruction, const Object& object) {
  const llvm::MDNode* ends =
      instruction.hasMetadataOtherThanDebugLoc() ? instruction.getMetadata("noalias.addrspace") : nullptr;
  const auto end = [&](unsigned n) {
    return static_cast<uint32_t>(llvm::mdconst::extract<llvm::ConstantInt>(ends->getOperand(n))->getZExtValue());
  };
  for (unsigned n = 0; ends && n + 1 < ends->getNumOperands(); n += 2)
    for (const uint32_t space : {object.address_space, std::max(object.address_space, 1U)})
      if (space - end(n) < end(n + 1) - end(n))
        return true;
  return false;
}

Breach check_original(Machine& machine, const Step& step, const Reaching& access, const Object& object) {
  if (object.life == Life::Gone || (object.life == Life::Dormant && access.writes))
    return "an object's lifetime";
  if (access.alignment > certain_alignment(machine, access.pointer))
    return "`align`";
  if (is_ruled_out(*step.source, object))
    return "`!noalias.addrspace`";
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

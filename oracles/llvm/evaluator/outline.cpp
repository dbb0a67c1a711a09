#include "oracles/llvm/evaluator/outline.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::llvm_ir {
namespace {

namespace intrinsic = llvm::Intrinsic;

bool is_outside_stack(const llvm::Value* pointer) {
  return !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer, 0));
}

bool is_effect(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return is_outside_stack(store->getPointerOperand());
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return is_outside_stack(instruction.getOperand(0));
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration() || !call->mayWriteToMemory())
    return false;
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(call))
    return is_outside_stack(block->getRawDest());
  // Other intrinsics are marked as writing memory only so that passes do not move them.
  const llvm::StringRef name = callee->getName();
  return !callee->isIntrinsic() || name.contains("store") || name.contains("atomic");
}

bool is_dead_end(const llvm::BasicBlock& block) {
  return llvm::isa<llvm::UnreachableInst>(block.back()) && llvm::none_of(block, [](const llvm::Instruction& each) {
           return llvm::isa<llvm::CallBase>(each) && llvm::cast<llvm::CallBase>(each).doesNotReturn();
         });
}

void note_constant(const llvm::Value& operand, Outline& outline) {
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&operand);
  const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&operand);
  if (integer && integer->getBitWidth() <= 64 && integer->getValue().getSignificantBits() > 5)
    outline.constants.push_back({{8}, static_cast<uint64_t>(integer->getSExtValue())});
  else if (real && operand.getType()->getScalarSizeInBits() <= 64)
    outline.constants.push_back({{8, true}, search::float_bits(real->getValueAPF().convertToDouble(), 8)});
}

void note(const llvm::Instruction& instruction, Outline& outline) {
  constexpr std::array lane_ids{intrinsic::amdgcn_workitem_id_x, intrinsic::amdgcn_workitem_id_y,
                                intrinsic::amdgcn_workitem_id_z};
  constexpr std::array group_ids{intrinsic::amdgcn_workgroup_id_x, intrinsic::amdgcn_workgroup_id_y,
                                 intrinsic::amdgcn_workgroup_id_z};
  ++outline.instructions;
  outline.has_effect |= is_effect(instruction);
  for (const llvm::Value* operand : instruction.operand_values())
    note_constant(*operand, outline);
  for (const llvm::Value* operand : instruction.operand_values())
    outline.shares |= operand->getType()->isPointerTy() &&
                      operand->getType()->getPointerAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!call)
    return;
  outline.shares |= call->getCalledFunction()->getName().starts_with("llvm.amdgcn.s.barrier");
  for (size_t d = 0; d < lane_ids.size(); ++d) {
    outline.reads_lane_id[d] |= call->getIntrinsicID() == lane_ids[d];
    outline.reads_group_id[d] |= call->getIntrinsicID() == group_ids[d];
  }
}

/// Notes a call of one of OpenCL's work-item functions, and returns false for any other call. Such a function's body
/// reads the ids of every dimension, but only the dimension that the call names counts.
bool note_work_item_function(const llvm::CallBase& call, Outline& outline) {
  const auto* dimension = call.arg_size() == 1 ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0)) : nullptr;
  const auto is = [&](llvm::StringRef name) { return call.getCalledOperand()->getName().contains(name); };
  const bool reads_lane = is("get_global_id") || is("get_local_id");
  const bool reads_group = is("get_global_id") || is("get_group_id");
  if (!dimension || dimension->uge(outline.reads_lane_id.size()))
    return false;
  outline.reads_lane_id[dimension->getZExtValue()] |= reads_lane;
  outline.reads_group_id[dimension->getZExtValue()] |= reads_group;
  return reads_lane || reads_group || is("get_local_size") || is("get_global_size") || is("get_num_groups") ||
         is("get_global_offset");
}

void add_callees(const llvm::CallBase& call, llvm::SetVector<const llvm::Function*>& functions) {
  if (const llvm::Function* callee = call.getCalledFunction()) {
    functions.insert(callee);
    return;
  }
  for (const llvm::Function& function : *call.getModule())
    if (!call.isInlineAsm() && function.getFunctionType() == call.getFunctionType() && function.hasAddressTaken())
      functions.insert(&function);
}

} // namespace

uint32_t Outline::count(const Blocks& run) const {
  return static_cast<uint32_t>(llvm::count_if(blocks, [&](const auto* block) { return run.contains(block); }));
}

Outline outline_of(const llvm::Function& function) {
  Outline outline;
  llvm::SetVector<const llvm::Function*> functions;
  functions.insert(&function);
  for (size_t n = 0; n < functions.size(); ++n) {
    if (functions[n]->isDeclaration())
      continue;
    for (const llvm::BasicBlock* block : llvm::depth_first(&functions[n]->front())) {
      outline.blocks.push_back(block);
      outline.dead_ends += is_dead_end(*block) ? 1 : 0;
      for (const llvm::Instruction& instruction : *block) {
        note(instruction, outline);
        if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            call && !note_work_item_function(*call, outline))
          add_callees(*call, functions);
      }
    }
  }
  return outline;
}

oracles::OrOutcome<KernelOutline> outline_kernel(const oracles::Artifact& module, const std::string& name) {
  oracles::ArtifactPtr copy = module_artifact(module.bytes());
  RAVEL_LET(parsed, parse(*copy));
  const llvm::Function& kernel = *parsed->module().getFunction(name);
  KernelOutline made{std::move(copy), outline_of(kernel)};
  for (const llvm::Argument& argument : kernel.args())
    if (argument.getType()->isPointerTy())
      made.promised_bytes =
          std::max({made.promised_bytes, argument.getDereferenceableBytes(), argument.getDereferenceableOrNullBytes()});
  return made;
}

} // namespace ravel::llvm_ir

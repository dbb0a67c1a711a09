// Calls of functions, defined or only declared.

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/promises.h"
#include "oracles/llvm/evaluator/watch.h"
#include "support/hash.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

using llvm::Attribute;
namespace intrinsic = llvm::Intrinsic;

/// These intrinsics change nothing that one lane can see.
constexpr unsigned idle_intrinsics[] = {intrinsic::dbg_value,
                                        intrinsic::dbg_declare,
                                        intrinsic::dbg_label,
                                        intrinsic::dbg_assign,
                                        intrinsic::donothing,
                                        intrinsic::sideeffect,
                                        intrinsic::experimental_noalias_scope_decl,
                                        intrinsic::prefetch,
                                        intrinsic::amdgcn_end_cf};

/// These intrinsics only steer when a wave's instructions run, which a kernel's results do not show.
constexpr unsigned timing_intrinsics[] = {intrinsic::amdgcn_s_nop,         intrinsic::amdgcn_s_sleep,
                                          intrinsic::amdgcn_s_setprio,     intrinsic::amdgcn_s_waitcnt,
                                          intrinsic::amdgcn_sched_barrier, intrinsic::amdgcn_sched_group_barrier,
                                          intrinsic::amdgcn_iglp_opt};

/// These intrinsics act only outside the lane, so they can be events, as calls to declared functions are.
constexpr unsigned outward_intrinsics[] = {intrinsic::trap,
                                           intrinsic::debugtrap,
                                           intrinsic::ubsantrap,
                                           intrinsic::amdgcn_s_barrier,
                                           intrinsic::amdgcn_wave_barrier,
                                           intrinsic::amdgcn_s_sleep,
                                           intrinsic::amdgcn_s_sendmsg,
                                           intrinsic::amdgcn_exp,
                                           intrinsic::amdgcn_exp_compr,
                                           intrinsic::amdgcn_endpgm,
                                           intrinsic::amdgcn_kill};

bool among(std::span<const unsigned> ids, unsigned id) { return std::ranges::find(ids, id) != ids.end(); }

bool in_c_library(const llvm::Function& function) {
  static const llvm::TargetLibraryInfoImpl library{llvm::Triple("x86_64-unknown-linux-gnu")};
  llvm::LibFunc found{};
  return !function.hasLocalLinkage() && library.getLibFunc(function.getName(), found);
}

const Step* run_call(Machine& machine, const Step& step, Cell* frame) {
  const Cell pointer = frame[step.in[0]];
  if (!machine.may_steer(step, pointer.taint, "a callee"))
    return nullptr;
  const Object& object = machine.memory[pointer.object];
  const auto* callee = llvm::dyn_cast_or_null<llvm::Function>(object.global);
  const auto* call = llvm::cast<llvm::CallInst>(step.source);
  if (!callee || pointer.bits != object.base)
    return machine.stop(step, Stop::Reason::Fault, "a call is not to a function");
  if (callee->getFunctionType() != call->getFunctionType() || callee->getCallingConv() != call->getCallingConv())
    return machine.stop(step, Stop::Reason::Fault, "a call does not match its callee's type or convention");
  // Passes assume that a function with a name from the C library is that library function, whatever its body says.
  if (callee->isDeclaration() || callee->isVarArg() ||
      (machine.rules.outside == Outside::EventsExceptLibrary && in_c_library(*callee)))
    return machine.stop(step, Stop::Reason::Unsupported, "the evaluator cannot call " + operand_name(*callee));
  return machine.enter(step, *callee);
}

/// Checks what an original promises of a call to a declared function, whose result is in the frame.
Breach check_outside(Machine& machine, const Step& step, Cell* frame, uint32_t result_cells) {
  const auto& call = llvm::cast<llvm::CallInst>(*step.source);
  Promises& promises = *machine.promises;
  if (call.doesNotReturn())
    return promises.never_return(call);
  if (const Breach breach = call.mayWriteToMemory() ? promises.event() : std::nullopt)
    return breach;
  std::vector<Cell> arguments;
  arguments.reserve(step.list.size());
  for (const uint64_t slot : step.list)
    arguments.push_back(frame[slot]);
  if (const Breach breach = promises.enter(*call.getCalledFunction(), &call, arguments, step.place))
    return breach;
  return promises.leave({frame + step.result, result_cells}, step.place);
}

uint64_t answer(Machine& machine, uint64_t hash) {
  if (machine.answers.empty())
    return plausible_bits(hash);
  const auto word = static_cast<uint32_t>(hash % machine.answers.size());
  if (machine.watch)
    machine.watch->answer(word);
  return static_cast<uint64_t>(int64_t{machine.answers[word]});
}

/// A declared function's result depends on its arguments if it writes nothing, since such calls may be merged, and
/// else on how many events came before. `in[1]` is the argument that it returns, if it says so.
const Step* run_outside(Machine& machine, const Step& step, Cell* frame) {
  const auto* call = llvm::cast<llvm::CallInst>(step.source);
  Event event{"call @" + call->getCalledOperand()->getName().str()};
  for (const uint64_t slot : step.list)
    event.values.push_back(machine.comparable(frame[slot], step.place));
  uint64_t hash = hash_combine(machine.seed, hash_text(event.name));
  Taint taint = Taint::None;
  if (call->mayWriteToMemory() || call->doesNotReturn()) {
    hash = hash_combine(hash, machine.events.size());
    machine.events.push_back(event);
  } else {
    for (const Cell& cell : event.values) {
      hash = hash_combine(hash, cell.bits);
      taint = cell.taint == Taint::None ? taint : make_taint(Level::Open, step.place);
    }
  }

  const Shape shape = *shape_of(call->getType(), machine.layout);
  for (const Leaf& leaf : shape.leaves) {
    hash = scramble(hash + 1);
    write_plausible(frame + step.result + leaf.cell, leaf, answer(machine, hash));
    if (leaf.type->isPointerTy())
      frame[step.result + leaf.cell] = machine.outside_buffer;
    if (machine.on_outside_result)
      machine.on_outside_result(event.name, frame + step.result + leaf.cell, leaf);
  }
  for (Cell& cell : std::span(frame + step.result, shape.cells))
    cell.taint = taint;
  if (call->getReturnedArgOperand())
    std::copy_n(frame + step.in[1], shape.cells, frame + step.result);
  if (machine.promises && !machine.keeps(step, check_outside(machine, step, frame, shape.cells)))
    return nullptr;
  return call->doesNotReturn() ? machine.stop(step, Stop::Reason::NoReturn, "a call does not return") : step.next();
}

/// Whether passes may drop or merge a call that writes memory, since they know all that it writes.
bool has_removable_writes(const llvm::CallInst& call) {
  if (!call.mayWriteToMemory() || call.doesNotReturn() || call.getIntrinsicID() != 0)
    return false;
  const bool acts_outside = llvm::isModSet(call.getMemoryEffects().getModRef(llvm::IRMemLocation::InaccessibleMem));
  return call.onlyWritesMemory() || (call.willReturn() && !acts_outside);
}

/// Whether passes may add a call on any arguments, which a made-up result could then make undefined.
bool has_unsafe_speculation(const llvm::Function& callee) {
  return callee.isSpeculatable() && callee.getAttributes().hasAttrSomewhere(Attribute::NoUndef);
}

/// Whether making up a call's result keeps every promise that passes may rely on.
bool can_be_event(const llvm::CallInst& call, Outside outside) {
  if (outside != Outside::EventsExceptLibrary)
    return outside == Outside::Events;
  const bool allocates = call.returnDoesNotAlias() || call.hasFnAttr(Attribute::AllocKind) ||
                         call.hasFnAttr(Attribute::AllocSize) || call.getArgOperandWithAttribute(Attribute::AllocAlign);
  const llvm::Function& callee = *call.getCalledFunction();
  return !allocates && !has_removable_writes(call) && !has_unsafe_speculation(callee) && !in_c_library(callee);
}

} // namespace

bool decode_call(Decoder& decoder, const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->isInlineAsm())
    return false;
  const unsigned id = intrinsic_id(instruction);
  if (decoder.machine.rules.open_addresses && among(timing_intrinsics, id))
    return true;
  if (id != 0 && !among(outward_intrinsics, id))
    return among(idle_intrinsics, id);

  const llvm::Function* callee = call->getCalledFunction();
  const bool outside = callee && callee->isDeclaration();
  // An intrinsic of a newer release looks like a declared function.
  if (outside && id == 0 && callee->getName().starts_with("llvm."))
    return false;
  if (outside && !can_be_event(*call, decoder.machine.rules.outside))
    return false;
  Step step{outside ? run_outside : run_call, decoder.result(), {decoder.slot(call->getCalledOperand())}};
  for (unsigned n = 0; n < call->arg_size(); ++n) {
    if (!outside && call->isPassPointeeByValueArgument(n))
      return false;
    const llvm::Value* argument = call->getArgOperand(n);
    const llvm::AttributeSet declared = outside ? callee->getAttributes().getParamAttrs(n) : llvm::AttributeSet();
    Slot first = decoder.constrained(argument, call->getAttributes().getParamAttrs(n));
    if (declared.hasAttributes()) {
      const Slot copy = decoder.add_cells(std::vector<Cell>(decoder.shape(argument).cells));
      decoder.move(copy, std::exchange(first, copy), decoder.shape(argument).cells);
      decoder.constrain(first, argument->getType(), declared);
    }
    if (outside && call->paramHasAttr(n, Attribute::Returned))
      step.in[1] = first;
    for (uint32_t cell = 0; cell < decoder.shape(argument).cells; ++cell)
      step.list.push_back(first + cell);
  }
  decoder.add(std::move(step));
  if (outside)
    decoder.constrain(decoder.result(), call->getType(), callee->getAttributes().getRetAttrs());
  apply_float_flags(decoder, instruction);
  return true;
}

} // namespace ravel::llvm_ir

// Calls, and what attributes and metadata promise of values.

#include "oracles/llvm/evaluator/decoder.h"
#include "support/hash.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

using llvm::Attribute;
namespace intrinsic = llvm::Intrinsic;

/// They change nothing that one lane can see.
constexpr unsigned idle_intrinsics[] = {
    intrinsic::lifetime_start, intrinsic::lifetime_end, intrinsic::dbg_value,
    intrinsic::dbg_declare,    intrinsic::dbg_label,    intrinsic::dbg_assign,
    intrinsic::donothing,      intrinsic::sideeffect,   intrinsic::experimental_noalias_scope_decl,
    intrinsic::prefetch,       intrinsic::amdgcn_end_cf};

/// They act only outside the lane, so they can be events, as calls to declared functions are.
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

const Step* run_require(Machine& machine, const Step& step, Cell* frame) {
  for (const Cell& cell : std::span(frame + step.in[0], step.immediate))
    if (!machine.may_steer(step, cell.taint, "an operand that must be defined"))
      return nullptr;
  return step.next();
}

const Step* run_assume(Machine& machine, const Step& step, Cell* frame) {
  return frame[step.in[0]].bits != 0 ? step.next() : machine.stop(step, Stop::Reason::Fault, "an assumption is false");
}

const Step* poison_unless(bool holds, const Step& step, Cell* frame) {
  for (Cell& cell : std::span(frame + step.result, cells_for(step.width)))
    if (!holds && level(cell.taint) != Level::Poison)
      cell.taint = make_taint(Level::Poison, step.place);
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

const Step* run_aligned(Machine&, const Step& step, Cell* frame) {
  return poison_unless(frame[step.result].bits % step.immediate == 0, step, frame);
}

/// `immediate` holds the forbidden classes, and `list` the format.
const Step* run_float_class(Machine&, const Step& step, Cell* frame) {
  const llvm::APFloat value(llvm::APFloat::EnumToSemantics(static_cast<llvm::APFloat::Semantics>(step.list[0])),
                            read_integer(frame + step.result, step.width));
  return poison_unless((value.classify() & step.immediate) == 0, step, frame);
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
  if (callee->isDeclaration() || callee->isVarArg())
    return machine.stop(step, Stop::Reason::Unsupported, "the evaluator cannot call " + operand_name(*callee));
  return machine.enter(step, *callee);
}

/// A declared function's result depends on its arguments if it writes nothing, since such calls may be merged, and
/// else on how many events came before.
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
  if (call->doesNotReturn())
    return machine.stop(step, Stop::Reason::NoReturn, "a call does not return");

  const Shape shape = *shape_of(call->getType(), machine.layout);
  for (const Leaf& leaf : shape.leaves) {
    hash = scramble(hash + 1);
    write_plausible(frame + step.result + leaf.cell, leaf, plausible_bits(hash));
    if (leaf.type->isPointerTy())
      frame[step.result + leaf.cell] = machine.outside_buffer;
    if (machine.on_outside_result)
      machine.on_outside_result(event.name, frame + step.result + leaf.cell, leaf);
  }
  for (Cell& cell : std::span(frame + step.result, shape.cells))
    cell.taint = taint;
  return step.next();
}

bool in_c_library(const llvm::Function& function) {
  static const llvm::TargetLibraryInfoImpl library{llvm::Triple("x86_64-unknown-linux-gnu")};
  llvm::LibFunc found{};
  return library.getLibFunc(function.getName(), found);
}

/// Whether making up a call's result keeps every promise that passes may rely on.
bool can_be_event(const llvm::CallInst& call, Outside outside) {
  if (outside != Outside::EventsExceptLibrary)
    return outside == Outside::Events;
  return !call.getReturnedArgOperand() && !call.returnDoesNotAlias() && !in_c_library(*call.getCalledFunction());
}

Slot add_integer(Decoder& decoder, const llvm::APInt& value) {
  std::vector<Cell> cells(value.getNumWords());
  write_integer(cells.data(), value);
  return decoder.add_cells(cells);
}

} // namespace

void Decoder::require_defined(Slot slot, uint32_t cells) {
  add({.run = run_require, .in = {slot}, .immediate = cells});
}

void Decoder::constrain(Slot slot, llvm::Type* type, const llvm::AttributeSet& attributes) {
  if (!attributes.hasAttributes())
    return;
  for (const Leaf& leaf : shape(type).leaves) {
    const Slot cell = slot + leaf.cell;
    if (attributes.hasAttribute(Attribute::Range)) {
      const llvm::ConstantRange& range = attributes.getAttribute(Attribute::Range).getRange();
      add({.run = run_range,
           .result = cell,
           .width = leaf.width,
           .list = {add_integer(*this, range.getLower()), add_integer(*this, range.getUpper())}});
    }
    if (attributes.hasAttribute(Attribute::NonNull) || attributes.hasAttribute(Attribute::Dereferenceable))
      add({.run = run_non_null, .result = cell, .width = leaf.width});
    if (const llvm::MaybeAlign alignment = attributes.getAlignment(); alignment && alignment->value() <= 4096)
      add({.run = run_aligned, .result = cell, .width = leaf.width, .immediate = alignment->value()});
    if (attributes.hasAttribute(Attribute::NoFPClass))
      add({.run = run_float_class,
           .result = cell,
           .width = leaf.width,
           .immediate = attributes.getNoFPClass(),
           .list = {llvm::APFloat::SemanticsToEnum(leaf.type->getFltSemantics())}});
  }
  if (attributes.hasAttribute(Attribute::NoUndef) || attributes.hasAttribute(Attribute::Dereferenceable))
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
  for (const Leaf& leaf : shape(&instruction).leaves) {
    if (const llvm::MDNode* ends = instruction.getMetadata(llvm::LLVMContext::MD_range)) {
      Step step{.run = run_range, .result = result() + leaf.cell, .width = leaf.width};
      for (const llvm::MDOperand& end : ends->operands())
        step.list.push_back(add_integer(*this, llvm::mdconst::extract<llvm::ConstantInt>(end)->getValue()));
      add(std::move(step));
    }
    if (instruction.hasMetadata(llvm::LLVMContext::MD_nonnull))
      add({.run = run_non_null, .result = result() + leaf.cell, .width = leaf.width});
  }
  if (instruction.hasMetadata(llvm::LLVMContext::MD_noundef))
    require_defined(result(), shape(&instruction).cells);
}

bool decode_call(Decoder& decoder, const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->isInlineAsm())
    return false;
  const unsigned id = intrinsic_id(instruction);
  if (id == intrinsic::assume) {
    decoder.require_defined(decoder.operand(0), 1);
    decoder.add({.run = run_assume, .in = {decoder.operand(0)}});
    return true;
  }
  if (id != 0 && !among(outward_intrinsics, id))
    return among(idle_intrinsics, id);

  const llvm::Function* callee = call->getCalledFunction();
  const bool outside = callee && callee->isDeclaration();
  if (outside && !can_be_event(*call, decoder.machine.rules.outside))
    return false;
  Step step{outside ? run_outside : run_call, decoder.result(), {decoder.slot(call->getCalledOperand())}};
  for (unsigned n = 0; n < call->arg_size(); ++n) {
    if (!outside && call->isPassPointeeByValueArgument(n))
      return false;
    const llvm::Value* argument = call->getArgOperand(n);
    const Slot first = decoder.constrained(argument, call->getAttributes().getParamAttrs(n));
    if (outside)
      decoder.constrained(argument, callee->getAttributes().getParamAttrs(n));
    for (uint32_t cell = 0; cell < decoder.shape(argument).cells; ++cell)
      step.list.push_back(first + cell);
  }
  decoder.add(std::move(step));
  if (outside)
    decoder.constrain(decoder.result(), call->getType(), callee->getAttributes().getRetAttrs());
  return true;
}

} // namespace ravel::llvm_ir

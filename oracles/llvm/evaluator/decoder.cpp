// Values' slots, and control flow.

#include "oracles/llvm/evaluator/decoder.h"

#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/promises.h"
#include "oracles/llvm/evaluator/watch.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace ravel::llvm_ir {
namespace {

const Step* run_move(Machine&, const Step& step, Cell* frame) {
  std::copy_n(frame + step.in[0], step.immediate, frame + step.result);
  return step.next();
}

/// `list` holds pairs of a phi's cell and its source; `immediate` is the distance to the target's first step.
const Step* run_edge(Machine& machine, const Step& step, Cell* frame) {
  for (size_t n = 0; n < step.list.size(); n += 2)
    frame[step.list[n]] = frame[step.list[n + 1]];
  return machine.spend(step, &step + static_cast<int64_t>(step.immediate));
}

/// Like `run_edge`, for an edge on which one phi reads another phi of its block.
const Step* run_parallel_edge(Machine& machine, const Step& step, Cell* frame) {
  machine.scratch.resize(step.list.size() / 2);
  for (size_t n = 0; n < step.list.size(); n += 2)
    machine.scratch[n / 2] = frame[step.list[n + 1]];
  for (size_t n = 0; n < step.list.size(); n += 2)
    frame[step.list[n]] = machine.scratch[n / 2];
  return machine.spend(step, &step + static_cast<int64_t>(step.immediate));
}

const Step* run_next_iteration(Machine&, const Step& step, Cell* frame) {
  ++frame[step.result].bits;
  return step.next();
}

/// The steps of the edges follow this one: one for each value in `list`, then the default.
const Step* run_branch(Machine& machine, const Step& step, Cell* frame) {
  const Cell condition = frame[step.in[0]];
  if (level(condition.taint) == Level::Frozen && machine.forks)
    if (const auto way = machine.forks->take(static_cast<uint32_t>(step.list.size() + 1)))
      return step.next() + *way;
  if (!machine.may_steer(step, condition.taint, "a branch"))
    return nullptr;
  return step.next() + (std::ranges::find(step.list, condition.bits) - step.list.begin());
}

const Step* run_return(Machine& machine, const Step& step, Cell* frame) {
  return machine.leave({frame + step.in[0], step.immediate});
}

// These two steps begin and end each function of an original. `immediate` counts the cells of its parameters or its
// result.
const Step* run_start_call(Machine& machine, const Step& step, Cell* frame) {
  const Breach breach =
      machine.promises->enter(*step.source->getFunction(), machine.call_site(), {frame, step.immediate}, step.place);
  return machine.keeps(step, breach) ? step.next() : nullptr;
}

const Step* run_end_call(Machine& machine, const Step& step, Cell* frame) {
  const Breach breach = machine.promises->leave({frame + step.in[0], step.immediate}, step.place);
  return machine.keeps(step, breach) ? step.next() : nullptr;
}

const Step* run_forbidden_return(Machine& machine, const Step& step, Cell*) {
  return machine.stop(step, Stop::Reason::Fault, "a `noreturn` function returns");
}

/// `immediate` is a position in `Machine::objections`.
const Step* run_objection(Machine& machine, const Step& step, Cell*) {
  return machine.stop(step, Stop::Reason::Unsupported, *refusal_at(machine, step));
}

const Step* run_unreachable(Machine& machine, const Step& step, Cell*) {
  return machine.stop(step, Stop::Reason::Fault, "the program reaches `unreachable`");
}

std::string describe_unsupported(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  std::string name = instruction.getOpcodeName();
  if (call)
    name += call->isInlineAsm() ? " asm" : " " + operand_name(*call->getCalledOperand());
  return fmt::format("the evaluator cannot run `{}`", name);
}

const Step* run_unsupported(Machine& machine, const Step& step, Cell* /*frame*/) {
  return machine.stop(step, Stop::Reason::Unsupported, describe_unsupported(*step.source));
}

} // namespace

std::optional<std::string> refusal_at(const Machine& machine, const Step& step) {
  if (step.run == run_objection)
    return fmt::format("the evaluator does not model `{}`", machine.objections[step.immediate]);
  return step.run == run_unsupported ? std::optional(describe_unsupported(*step.source)) : std::nullopt;
}

Code decode(Machine& machine, const llvm::Function& function) { return Decoder(machine, function).finish(); }

Decoder::Decoder(Machine& target, const llvm::Function& function) : machine(target), function_(function) {
  slots_.reserve(2 * function.getInstructionCount());
  code_.steps.reserve(function.getInstructionCount() + (2 * function.size()));
  const auto place = [&](const llvm::Value& value) {
    slots_[&value] = code_.value_cells;
    code_.value_cells += shape(&value).cells;
  };
  for (const llvm::Argument& argument : function.args())
    place(argument);
  for (const llvm::BasicBlock& block : function)
    for (const llvm::Instruction& instruction : block)
      place(instruction);
  if (machine.rules.in_step) {
    code_.number = static_cast<uint32_t>(std::distance(function.getParent()->begin(), function.getIterator()));
    code_.first_counter = add_cells(std::vector<Cell>(code_.nesting.emplace(function).cycle_count() + 1));
  }
}

Code Decoder::finish() && {
  decode_entry();
  llvm::DenseMap<const llvm::BasicBlock*, size_t> starts;
  for (const llvm::BasicBlock& block : function_) {
    starts[&block] = code_.steps.size();
    if (const auto cycle = code_.nesting ? code_.nesting->headed_by(&block) : std::nullopt)
      add({run_next_iteration, code_.first_counter + *cycle});
    current_ = &block.front();
    watch_block(*this, block);
    for (const llvm::Instruction& instruction : block)
      if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction))
        decode_phi(*phi);
      else
        decode_instruction(instruction);
  }
  for (const auto& [step, target] : edges_)
    code_.steps[step].immediate = starts[target] - step;
  return std::move(code_);
}

void Decoder::decode_entry() {
  current_ = &function_.front().front();
  if (machine.layout.isBigEndian())
    add({[](Machine& stopped, const Step& step, Cell*) {
      return stopped.stop(step, Stop::Reason::Unsupported, "the evaluator cannot run big-endian IR");
    }});
  if (object(audit(function_, machine.rules.original)))
    return;
  uint32_t cells = 0;
  for (const llvm::Argument& argument : function_.args()) {
    place_ = machine.new_place(argument);
    constrain(slot(&argument), argument.getType(), function_.getAttributes().getParamAttrs(argument.getArgNo()));
    cells += shape(&argument).cells;
  }
  place_ = machine.new_place(function_);
  if (machine.promises)
    add({.run = run_start_call, .immediate = cells});
}

bool Decoder::object(const std::optional<std::string>& objection) {
  if (objection) {
    add({.run = run_objection, .immediate = machine.objections.size()});
    machine.objections.push_back(*objection);
  }
  return objection.has_value();
}

/// The edges give a phi its value, so only its flags and its metadata are left.
void Decoder::decode_phi(const llvm::PHINode& phi) {
  if (!phi.hasMetadata() && !llvm::isa<llvm::FPMathOperator>(phi))
    return;
  current_ = &phi;
  place_ = machine.new_place(phi);
  if (!object(audit(phi, machine.rules.original)))
    apply_float_flags(*this, phi);
}

void Decoder::decode_instruction(const llvm::Instruction& instruction) {
  current_ = &instruction;
  place_ = machine.new_place(instruction);
  refused_ = false;
  const size_t steps = code_.steps.size();
  const size_t edges = edges_.size();
  if (object(audit(instruction, machine.rules.original)))
    return;

  // Every shape is worked out first, so that the families' decoders may take them for granted.
  shape(&instruction);
  for (const llvm::Value* value : instruction.operand_values())
    if (!value->getType()->isLabelTy() && !value->getType()->isMetadataTy())
      shape(value);
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  constrained_arguments_.clear();
  for (unsigned n = 0; !refused_ && intrinsic_id(instruction) != 0 && n < call->arg_size(); ++n)
    if (const llvm::AttributeSet attributes = call->getAttributes().getParamAttrs(n); attributes.hasAttributes())
      constrained_arguments_[n] = constrained(call->getArgOperand(n), attributes);
  if (!refused_)
    watch_instruction(*this, instruction);
  if (!refused_ && !decode_terminator(instruction) && !decode_buffer(*this, instruction) &&
      !decode_arithmetic(*this, instruction) && !decode_memory(*this, instruction) &&
      !decode_pointer(*this, instruction) && !decode_stack(*this, instruction) &&
      !decode_aggregate(*this, instruction) && !decode_amdgpu(*this, instruction) && !decode_wave(*this, instruction) &&
      !decode_block(*this, instruction) && !decode_assumption(*this, instruction) &&
      !decode_assembly(*this, instruction) && !decode_call(*this, instruction))
    refuse();

  if (refused_) {
    code_.steps.resize(steps);
    edges_.resize(edges);
    add({run_unsupported});
    return;
  }
  if (call && call->doesNotReturn())
    add({run_forbidden_return});
  if (call)
    constrain(result(), call->getType(), call->getAttributes().getRetAttrs());
  apply_metadata(instruction);
}

bool Decoder::decode_terminator(const llvm::Instruction& instruction) {
  if (!instruction.isTerminator())
    return false;
  if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
    Step step{.run = run_branch, .in = {operand(0)}};
    for (const auto& entry : choice->cases())
      step.list.push_back(entry.getCaseValue()->getLimitedValue());
    add(std::move(step));
    for (const auto& entry : choice->cases())
      add_edge(entry.getCaseSuccessor());
    add_edge(choice->getDefaultDest());
    return shape(choice->getCondition()).cells == 1;
  }
  if (std::string_view(instruction.getOpcodeName()) == "br") {
    if (instruction.getNumSuccessors() == 2)
      add({.run = run_branch, .in = {operand(0)}, .list = {1}});
    for (unsigned n = 0; n < instruction.getNumSuccessors(); ++n)
      add_edge(instruction.getSuccessor(n));
  } else if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
    decode_return(*exit);
  } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
    add({run_unreachable});
  } else {
    refuse();
  }
  return true;
}

void Decoder::decode_return(const llvm::ReturnInst& exit) {
  if (function_.doesNotReturn())
    return add({run_forbidden_return});
  Step step{run_return};
  if (const llvm::Value* value = exit.getReturnValue()) {
    step.in[0] = constrained(value, function_.getAttributes().getRetAttrs());
    step.immediate = shape(value).cells;
  }
  if (machine.promises)
    add({.run = run_end_call, .in = step.in, .immediate = step.immediate});
  add(std::move(step));
}

void Decoder::add_edge(const llvm::BasicBlock* target) {
  Step step{run_edge};
  const uint32_t branch_place = place_;
  for (const llvm::PHINode& phi : target->phis()) {
    const llvm::Value* value = phi.getIncomingValueForBlock(current_->getParent());
    if (const auto* other = llvm::dyn_cast<llvm::PHINode>(value); other && other->getParent() == target)
      step.run = run_parallel_edge;
    Slot source = 0;
    if (slots_.contains(value)) {
      source = slot(value);
    } else if (const auto known = phi_constants_.find({&phi, value}); known != phi_constants_.end()) {
      source = known->second;
    } else {
      place_ = machine.new_place(phi);
      source = slot(value);
      if (!refused_)
        phi_constants_[{&phi, value}] = source;
    }
    for (uint32_t n = 0, cells = shape(&phi).cells, first = slot(&phi); n < cells; ++n)
      step.list.insert(step.list.end(), {first + n, source + n});
  }
  place_ = branch_place;
  if (code_.nesting)
    reset_counters(step, target);
  edges_.emplace_back(code_.steps.size(), target);
  add(std::move(step));
}

void Decoder::reset_counters(Step& edge, const llvm::BasicBlock* target) const {
  const Nesting& nesting = *code_.nesting;
  for (const uint32_t cycle : nesting.cycles_of(target))
    if (!llvm::is_contained(nesting.cycles_of(current_->getParent()), cycle))
      edge.list.insert(edge.list.end(), {code_.first_counter + cycle, code_.first_counter + nesting.cycle_count()});
}

Slot Decoder::slot(const llvm::Value* value) {
  if (const auto known = slots_.find(value); known != slots_.end())
    return known->second;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  // Passes leave expressions that need the data layout, such as a bitcast of a constant vector.
  if (constant && !constant->getType()->isPointerTy() &&
      (llvm::isa<llvm::ConstantExpr>(constant) || constant->containsConstantExpression()))
    constant = llvm::ConstantFoldConstant(constant, machine.layout);
  const size_t start = code_.constants.size();
  shape(value);
  if (refused_ || !constant || !append_constant(machine, *constant, place_, code_.constants)) {
    refuse();
    return 0;
  }
  const auto position = static_cast<Slot>(code_.value_cells + start);
  // Constants with poison or `undef` are not shared, since each use is a birthplace of its own.
  if (std::ranges::all_of(std::span(code_.constants).subspan(start),
                          [](Cell cell) { return cell.taint == Taint::None; }))
    slots_[value] = position;
  return position;
}

Slot Decoder::add_cells(std::span<const Cell> cells) {
  code_.constants.insert(code_.constants.end(), cells.begin(), cells.end());
  return static_cast<Slot>(code_.value_cells + code_.constants.size() - cells.size());
}

const Shape& Decoder::shape(llvm::Type* type) {
  static const Shape nothing;
  const auto [entry, fresh] = shapes_.try_emplace(type);
  if (fresh)
    entry->second = shape_of(type, machine.layout);
  if (!entry->second)
    refuse();
  return entry->second ? *entry->second : nothing;
}

void Decoder::add(Step step) {
  step.source = current_;
  step.place = place_;
  code_.steps.push_back(std::move(step));
}

void Decoder::move(Slot to, Slot from, uint32_t cells) {
  add({.run = run_move, .result = to, .in = {from}, .immediate = cells});
}

} // namespace ravel::llvm_ir

#include "oracles/spirv/evaluator/lane.h"

#include "oracles/spirv/evaluator/builtins.h"
#include "oracles/spirv/evaluator/subgroups.h"
#include "pipeline/spirv/validator/spelling.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <utility>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
using Reason = Incident::Reason;

} // namespace

Lane::Lane(Machine& machine, const ir::Launch& launch, uint32_t number, const Seat& seat)
    : machine_(machine), layout_(machine.layout), number_(number), seat_(seat), cells_(layout_.lane_cells),
      values_(layout_, cells_, machine.dispatch.junk), convergence_(layout_.reconverges_maximally) {
  enter(layout_.entry_point);
  for (const auto& [builtin, offset] : layout_.builtins) {
    const std::vector<uint32_t> words =
        builtin_words(builtin, launch, number, seat, machine.dispatch.schedule.subgroup_size);
    if (words.empty())
      stop(Reason::Unsupported, "the evaluator lacks the built-in input " + spell(builtin));
    for (size_t n = 0; n < words.size(); ++n)
      cells_.at(offset + n) = {words[n]};
  }
  read_inputs();
}

bool Lane::is_with(const Lane& other) const {
  return next_ == other.next_ && (finished() || convergence_.path() == other.convergence_.path());
}

void Lane::stop(Reason reason, std::string_view message) {
  if (!machine_.evaluation.stop)
    machine_.evaluation.stop = {reason, std::string(message), number_, block_->label};
}

void Lane::depend_on(Marks marks, std::string_view how) {
  const bool undefined = is_undefined(marks);
  std::optional<Incident>& first = undefined ? machine_.evaluation.undefined_use : machine_.evaluation.inexact_use;
  if (!first)
    first = {undefined ? Reason::UndefinedUse : Reason::InexactUse,
             fmt::format("an {} value {}", undefined ? "undefined" : "inexact", how), number_, block_->label};
}

void Lane::use_as_address(Marks marks) {
  depend_on(marks, "is an address");
  machine_.evaluation.has_inexact_address |= !is_undefined(marks);
}

void Lane::lacks(const Instruction& instruction) {
  stop(Reason::Unsupported, fmt::format("the evaluator lacks {}", spell(instruction.opcode)));
}

uint64_t Lane::steer(Id value) {
  const Scalar scalar = values_.read(value);
  if (scalar.marks != Marks::None)
    depend_on(scalar.marks, "decides a branch");
  return scalar.bits;
}

void Lane::run() {
  const uint64_t before = steps_;
  run_to_wait();
  machine_.evaluation.steps += steps_ - before;
  if (machine_.evaluation.steps > machine_.dispatch.total_budget)
    stop(Reason::Unsupported, "the lanes run for longer than the evaluator follows them");
}

void Lane::run_to_wait() {
  if (std::exchange(waits_in_step_, false) && is_atomic(awaited().opcode))
    atomic(awaited());
  while (!finished() && !machine_.evaluation.stop) {
    if (++steps_ > machine_.dispatch.step_budget)
      return stop(Reason::Steps, "a lane does not finish");
    const Instruction& instruction = *next_++;
    const auto operands = instruction.operands;
    switch (instruction.opcode) {
    case Op::OpSelectionMerge:
    case Op::OpLoopMerge:
      if (layout_.lanes_wait)
        convergence_.open(*block_, instruction);
      break;
    case Op::OpBranch:
      branch(operands[0]);
      break;
    case Op::OpBranchConditional:
      if (layout_.lanes_wait)
        convergence_.select(values_.read(operands[0]).bits);
      branch(operands[steer(operands[0]) != 0 ? 1 : 2]);
      break;
    case Op::OpSwitch:
      branch(switch_target(instruction));
      break;
    case Op::OpFunctionCall:
      call(instruction);
      break;
    case Op::OpReturn:
    case Op::OpReturnValue:
      leave(instruction);
      break;
    case Op::OpKill:
    case Op::OpTerminateInvocation:
      is_discarded_ = true;
      return finish();
    case Op::OpUnreachable:
      return stop(Reason::Fault, "a lane reaches OpUnreachable");
    case Op::OpControlBarrier:
      fence(operands[1], operands[2]);
      if (const Reach reach = reach_of(values_.read(operands[0]).bits); reach == Reach::Subgroup)
        waits_in_step_ = true;
      else if (reach != Reach::Group)
        stop(Reason::Unsupported, "the evaluator lacks barriers of this scope");
      return;
    default:
      if (!layout_.runs_in_step || !(is_atomic(instruction.opcode) || is_subgroup_instruction(instruction.opcode))) {
        compute(instruction);
      } else if (is_atomic(instruction.opcode) && machine_.dispatch.schedule.runs_ahead) {
        atomic(instruction);
      } else {
        waits_in_step_ = true;
        return;
      }
    }
  }
}

void Lane::compute(const Instruction& instruction) {
  const auto operands = instruction.operands;
  switch (instruction.opcode) {
  // An OpUndef's cells are undefined from the start.
  case Op::OpUndef:
  case Op::OpNop:
  case Op::OpLine:
  case Op::OpNoLine:
    return;
  case Op::OpMemoryBarrier:
    return fence(operands[0], operands[1]);
  case Op::OpVariable:
    if (operands.size() > 1)
      return store(instruction.result, cells(operands[1]));
    std::fill_n(cells_.begin() + cells(instruction.result)[1].bits,
                layout_.slot(instruction.result).type->element->cells, Cell{machine_.dispatch.junk, Marks::Undefined});
    return;
  case Op::OpLoad:
    return load(operands[0], cells(instruction.result));
  case Op::OpStore:
    return store(operands[0], cells(operands[1]));
  case Op::OpCopyMemory:
    in_transit_.resize(layout_.slot(operands[1]).type->element->cells);
    load(operands[1], in_transit_);
    return store(operands[0], in_transit_);
  case Op::OpAccessChain:
  case Op::OpInBoundsAccessChain:
    return access_chain(instruction);
  case Op::OpArrayLength:
    return array_length(instruction);
  case Op::OpExtInst:
    return extended(instruction);
  case Op::OpDemoteToHelperInvocation:
    is_discarded_ = true;
    return;
  case Op::OpIsHelperInvocationEXT:
    return values_.write(layout_.slot(instruction.result), 0, {is_discarded_});
  default:
    if (!values_.compute(instruction) && !use_image(instruction))
      lacks(instruction);
    else if (machine_.dispatch.on_comparison)
      report_comparison(instruction);
  }
}

void Lane::report_comparison(const Instruction& instruction) {
  if (instruction.opcode < Op::OpIEqual || instruction.opcode > Op::OpFUnordGreaterThanEqual)
    return;
  const Id left = instruction.operands[0];
  const Type& type = *layout_.slot(left).type;
  for (uint32_t n = 0; n < type.count; ++n)
    machine_.dispatch.on_comparison({(uint64_t{instruction.result} << 32) | n, values_.read(left, n).bits,
                                     values_.read(instruction.operands[1], n).bits, type.width, type.is_float});
}

void Lane::extended(const Instruction& instruction) {
  const bool is_glsl = instruction.operands[0] == layout_.glsl_set;
  const uint32_t code = instruction.operands[1];
  const auto operands = instruction.operands.subspan(2);
  const Slot& result = layout_.slot(instruction.result);
  if (is_glsl && (code == GLSLstd450Modf || code == GLSLstd450Frexp)) {
    const Slot second{layout_.slot(operands[1]).type->element, layout_.spare_cells};
    values_.split(code == GLSLstd450Frexp, operands[0], result, second);
    store(operands[1], values_.cells(second));
  } else if (is_glsl && code >= GLSLstd450InterpolateAtCentroid && code <= GLSLstd450InterpolateAtOffset) {
    // A made-up input is the same all over its pixel.
    load(operands[0], values_.cells(result));
  } else if (is_glsl ? !values_.compute_extended(code, result, operands)
                     : std::ranges::count(layout_.ignored_sets, instruction.operands[0]) == 0) {
    stop(Reason::Unsupported, fmt::format("the evaluator lacks the extended instruction {}", spell_extended(code)));
  }
}

void Lane::enter(Id label) {
  block_ = layout_.block(label);
  next_ = block_->instructions.data();
  if (layout_.lanes_wait)
    convergence_.enter(*block_);
  if (machine_.dispatch.on_block)
    machine_.dispatch.on_block(number_, block_->label);
}

/// The phis of a block all read their values before any of them writes.
void Lane::branch(Id label) {
  const Id from = block_->label;
  enter(label);
  const Instruction* const first = next_;
  in_transit_.clear();
  for (; next_->opcode == Op::OpPhi || next_->opcode == Op::OpLine || next_->opcode == Op::OpNoLine; ++next_) {
    if (next_->opcode != Op::OpPhi)
      continue;
    size_t pair = 0;
    while (pair + 1 < next_->operands.size() && next_->operands[pair + 1] != from)
      pair += 2;
    if (pair + 1 >= next_->operands.size())
      return stop(Reason::Fault, "a phi has no value for a predecessor");
    const auto value = cells(next_->operands[pair]);
    in_transit_.insert(in_transit_.end(), value.begin(), value.end());
  }
  const Cell* value = in_transit_.data();
  for (const Instruction& phi : std::span(first, next_))
    if (phi.opcode == Op::OpPhi)
      for (Cell& cell : cells(phi.result))
        cell = *value++;
  steps_ += static_cast<uint64_t>(next_ - first);
}

Id Lane::switch_target(const Instruction& instruction) {
  const auto operands = instruction.operands;
  if (layout_.lanes_wait)
    convergence_.select(values_.read(operands[0]).bits);
  // A switch with no cases is the usual way to open a construct that can be broken out of.
  if (operands.size() == 2)
    return operands[1];
  const uint64_t selector = steer(operands[0]);
  const Type& type = *layout_.slot(operands[0]).type;
  for (size_t n = 2; n + type.cells < operands.size(); n += type.cells + 1) {
    const uint64_t literal = operands[n] | (type.cells == 2 ? uint64_t{operands[n + 1]} << 32 : 0);
    if (machine_.dispatch.on_comparison)
      machine_.dispatch.on_comparison(
          {(uint64_t{block_->label} << 32) | n, selector, literal & ones(type.width), type.width});
    if ((literal & ones(type.width)) == selector)
      return operands[n + type.cells];
  }
  return operands[1];
}

void Lane::call(const Instruction& instruction) {
  const Id callee = instruction.operands[0];
  if (std::ranges::count(frames_, &instruction, &Frame::call) != 0)
    return stop(Reason::Unsupported, "the evaluator lacks recursion");
  for (size_t n = 1; const Instruction* parameter : layout_.function(callee).parameters)
    std::ranges::copy(cells(instruction.operands[n++]), cells(parameter->result).begin());
  frames_.push_back({block_, &instruction});
  if (layout_.lanes_wait)
    convergence_.call(*block_, instruction);
  enter(callee);
}

void Lane::leave(const Instruction& instruction) {
  if (frames_.empty())
    return finish();
  if (layout_.lanes_wait)
    convergence_.leave_function();
  const Frame frame = frames_.back();
  frames_.pop_back();
  if (instruction.opcode == Op::OpReturnValue)
    std::ranges::copy(cells(instruction.operands[0]), cells(frame.call->result).begin());
  block_ = frame.block;
  next_ = frame.call + 1;
}

} // namespace ravel::spirv::evaluator

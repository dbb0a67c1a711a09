#include "ir/interpreter.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::ir {
namespace {

struct Value {
  uint64_t bits = 0;
  bool poison = false;
};

/// Runs lanes one after another, reusing its memory.
class Machine {
public:
  Machine(const Case& subject, const RunOptions& options) : subject_(subject), options_(options) {}

  std::expected<LaneRun, Stop> run(uint32_t lane) {
    lane_ = lane;
    run_ = {};
    stop_.reset();
    frames_.clear();
    array_.assign(subject_.program.array_words, {});
    if (options_.observer != nullptr)
      options_.observer->on_lane(lane);
    moving_.clear();
    push_frame(entry_function);
    while (!frames_.empty() && !stop_)
      resume();
    if (stop_)
      return std::unexpected(*stop_);
    return std::move(run_);
  }

private:
  struct Frame {
    FunctionId id;
    const Function* function;
    /// Where its values start in `values_`.
    size_t base;
    BlockId block = entry_block;
    uint32_t position = 0;
  };

  /// Runs the innermost frame to the end of its block, or into a call.
  void resume() {
    Frame& frame = frames_.back();
    const Block& block = frame.function->blocks[frame.block];
    for (; frame.position < block.instructions.size(); ++frame.position) {
      const Instruction& instruction = block.instructions[frame.position];
      const OpInfo& row = table_[static_cast<size_t>(instruction.op)];
      ++run_.steps;
      if (row.effect == Effect::Pure) {
        set(instruction.results[0], compute(instruction, row));
        continue;
      }
      if (row.effect == Effect::Calls) {
        call(instruction);
        return;
      }
      perform(instruction);
      if (stop_)
        return;
    }
    if (++run_.steps > options_.step_budget)
      stop(Stop::Reason::Steps);
    else
      finish(block.terminator);
  }

  Value compute(const Instruction& instruction, const OpInfo& row) const {
    const Function& function = *frames_.back().function;
    Operands in{.immediate = instruction.immediate};
    bool poison = instruction.op == Op::Poison;
    for (size_t n = 0; n < instruction.operands.size(); ++n) {
      const Value operand = get(instruction.operands[n]);
      in.bits[n] = operand.bits;
      const bool unchosen = instruction.op == Op::Select && n == (in.bits[0] != 0 ? 2 : 1);
      poison |= operand.poison && !unchosen;
    }
    if (!instruction.operands.empty())
      in.type = function.type(instruction.operands[0]);
    return {row.compute(in) & bit_mask(function.type(instruction.results[0])), poison};
  }

  void perform(const Instruction& instruction) {
    const auto give = [&](uint32_t word) { set(instruction.results[0], {word}); };
    const auto masked = [&](size_t size) { return observe(instruction.operands[0]) & (size - 1); };
    const Inputs& inputs = subject_.inputs;
    switch (instruction.op) {
    case Op::LaneId:
      return give(subject_.launch.lane_id(lane_)[instruction.immediate]);
    case Op::GroupId:
      return give(subject_.launch.group_id(lane_)[instruction.immediate]);
    case Op::Input:
      return give(inputs.uniform[instruction.immediate]);
    case Op::InputAt:
      return give(inputs.uniform[masked(inputs.uniform.size())]);
    case Op::LaneInput:
      return give(inputs.row(lane_)[instruction.immediate]);
    case Op::Load:
      return set(instruction.results[0], array_[masked(array_.size())]);
    case Op::Store:
      array_[masked(array_.size())] = get(instruction.operands[1]);
      return;
    case Op::Emit:
      return record(Tag::Emit, instruction.operands[0]);
    case Op::Yielded:
      return record(Tag::Yield, instruction.operands[0]);
    default:
      std::unreachable();
    }
  }

  void call(const Instruction& instruction) {
    const bool indirect = instruction.op == Op::CallIndirect;
    const size_t choice = indirect ? observe(instruction.operands[0]) & (instruction.callees.size() - 1) : 0;
    if (frames_.size() == max_call_depth)
      stop(Stop::Reason::CallDepth);
    if (stop_)
      return;
    gather(std::span(instruction.operands).subspan(indirect ? 1 : 0));
    push_frame(instruction.callees[choice]);
  }

  void finish(const Terminator& terminator) {
    size_t edge = 0;
    switch (terminator.kind) {
    case TerminatorKind::Br:
      break;
    case TerminatorKind::CondBr:
      edge = observe(terminator.operands[0]) != 0 ? 0 : 1;
      break;
    case TerminatorKind::Switch: {
      const auto found = std::ranges::find(terminator.case_values, observe(terminator.operands[0]));
      edge = found == terminator.case_values.end() ? 0 : found - terminator.case_values.begin() + 1;
      break;
    }
    case TerminatorKind::Yield:
      record(Tag::Yield, terminator.operands[0]);
      break;
    case TerminatorKind::Return:
      return pop_frame(terminator.operands);
    case TerminatorKind::Unreachable:
      return stop(Stop::Reason::Unreachable);
    }
    if (stop_)
      return;
    if (options_.observer != nullptr)
      options_.observer->on_edge(frames_.back().id, frames_.back().block, static_cast<uint32_t>(edge));
    gather(terminator.edges[edge].arguments);
    enter(terminator.edges[edge].target);
  }

  void push_frame(FunctionId id) {
    const Function& function = subject_.program.functions[id];
    base_ = frames_.empty() ? 0 : base_ + frames_.back().function->value_types.size();
    values_.resize(std::max(values_.size(), base_ + function.value_types.size()));
    frames_.push_back({id, &function, base_});
    enter(entry_block);
  }

  void pop_frame(std::span<const ValueId> results) {
    if (frames_.size() == 1)
      record(Tag::Result, results[0]);
    gather(results);
    frames_.pop_back();
    if (frames_.empty())
      return;
    Frame& caller = frames_.back();
    base_ = caller.base;
    scatter(caller.function->blocks[caller.block].instructions[caller.position++].results);
  }

  void enter(BlockId block) {
    Frame& frame = frames_.back();
    frame.block = block;
    frame.position = 0;
    if (options_.observer != nullptr)
      options_.observer->on_block(frame.id, block);
    scatter(frame.function->blocks[block].parameters);
  }

  // Arguments move all at once, so all are read before any is written.
  void gather(std::span<const ValueId> values) {
    moving_.resize(values.size());
    for (size_t n = 0; n < values.size(); ++n)
      moving_[n] = get(values[n]);
  }
  void scatter(std::span<const ValueId> values) {
    for (size_t n = 0; n < values.size(); ++n)
      set(values[n], moving_[n]);
  }

  Value get(ValueId id) const { return values_[base_ + index(id)]; }

  void set(ValueId id, Value value) {
    Value& slot = values_[base_ + index(id)] = value;
    if (options_.observer != nullptr)
      options_.observer->on_value(frames_.back().id, id, slot.bits);
  }

  /// Reads a value where poison is an error.
  uint64_t observe(ValueId id) {
    if (get(id).poison)
      stop(Stop::Reason::Poison);
    return get(id).bits;
  }

  void record(Tag tag, ValueId id) {
    if (run_.trace.size() == max_trace_entries)
      stop(Stop::Reason::TraceLength);
    run_.trace.push_back({tag, observe(id)});
  }

  void stop(Stop::Reason reason) {
    const Frame& frame = frames_.back();
    stop_ = {reason, lane_, {frame.id, frame.block, frame.position}};
  }

  const Case& subject_;
  const RunOptions& options_;
  const std::span<const OpInfo> table_ = op_table();
  uint32_t lane_ = 0;
  LaneRun run_;
  std::optional<Stop> stop_;
  std::vector<Frame> frames_;
  size_t base_ = 0;
  std::vector<Value> values_;
  std::vector<Value> moving_;
  std::vector<Value> array_;
};

} // namespace

Violation to_violation(const Stop& stop) {
  constexpr std::string_view reasons[] = {"reaches 'unreachable'", "does not finish within its step budget",
                                          "passes the limit on a trace's length", "passes the limit on call depth",
                                          "uses poison at a branch, an index or a trace"};
  return {stop.place, fmt::format("lane {} {}", stop.lane, reasons[static_cast<size_t>(stop.reason)])};
}

std::expected<LaneRun, Stop> run_lane(const Case& subject, uint32_t lane, const RunOptions& options) {
  return Machine(subject, options).run(lane);
}

std::expected<Run, Stop> run(const Case& subject, const RunOptions& options) {
  Machine machine(subject, options);
  Run all;
  for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane) {
    auto finished = machine.run(lane);
    if (!finished)
      return std::unexpected(finished.error());
    all.traces.push_back(std::move(finished->trace));
    all.steps.push_back(finished->steps);
  }
  return all;
}

} // namespace ravel::ir

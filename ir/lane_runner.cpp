#include "ir/lane_runner.h"

#include "ir/compute.h"
#include "ir/memory.h"

#include <algorithm>

namespace ravel::ir {
namespace {

/// The number of cells that the program's largest value takes.
uint32_t widest_value(const Program& program) {
  uint32_t widest = 1;
  for (const Function& function : program.functions)
    for (const Type type : function.value_types)
      if (!is_scalar(type))
        widest = std::max(widest, scalar_count(type));
  return widest;
}

class Machine final : public LaneRunner {
public:
  Machine(const Case& subject, const RunOptions& options, const Joins* joins)
      : subject_(subject), options_(options), joins_(joins), floats_{subject.program.ieee_floats},
        stride_(widest_value(subject.program)) {}

  void start(uint32_t lane) override {
    lane_ = lane;
    path_ = {};
    run_ = {};
    stop_.reset();
    frames_.clear();
    memory_.reset(subject_, lane);
    saved_.assign(subject_.program.frame.size() * stride_, {.poison = true});
    if (options_.observer != nullptr)
      options_.observer->on_lane(lane);
    moving_.clear();
    push_frame(entry_function);
  }

  State advance() override {
    for (state_ = State::Running; state_ == State::Running && !frames_.empty() && !stop_;)
      resume();
    return stop_ || frames_.empty() ? State::Ended : state_;
  }

  void answer(Cell result) override {
    for (const ValueId value : question_.instruction->results)
      set(value, result);
    ++frames_.back().position;
  }

  const Question& question() const override { return question_; }
  const Path& path() const override { return path_; }
  Path::Stretch joined() const override { return joined_; }

  std::expected<LaneRun, Stop> take_outcome() override {
    if (stop_)
      return std::unexpected(*stop_);
    return std::move(run_);
  }

private:
  struct Frame {
    FunctionId id;
    const Function* function;
    /// Where the frame's values start in `values_`.
    size_t base;
    BlockId block = entry_block;
    uint32_t position = 0;
  };

  /// Runs the innermost frame to the end of its block, into a call, or to a question.
  void resume() {
    Frame& frame = frames_.back();
    const Block& block = frame.function->blocks[frame.block];
    for (; frame.position < block.instructions.size(); ++frame.position) {
      const Instruction& instruction = block.instructions[frame.position];
      const OpInfo& row = table_[static_cast<size_t>(instruction.op)];
      ++run_.steps;
      if (row.compute != nullptr && compute_integer(instruction, row))
        continue;
      if (row.effect == Effect::Calls) {
        call(instruction);
        return;
      }
      if (interacts(row.effect)) {
        ask(instruction);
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

  /// The fast path for the usual op, which computes one integer. Returns false, having done nothing, for any other op.
  bool compute_integer(const Instruction& instruction, const OpInfo& row) {
    const Function& function = *frames_.back().function;
    const Type type = function.type(instruction.results[0]);
    if (!is_scalar(type) || !is_integer(type) || instruction.op == Op::Poison)
      return false;
    Operands in{.immediate = instruction.immediate};
    for (size_t n = 0; n < instruction.operands.size(); ++n) {
      const Cell& operand = get(instruction.operands[n]);
      if (operand.poison || operand.reach != 1)
        return false;
      in.bits[n] = operand.bits;
    }
    if (!instruction.operands.empty())
      in.type = function.type(instruction.operands[0]);
    set(instruction.results[0], {row.compute(in) & bit_mask(type)});
    return true;
  }

  void ask(const Instruction& instruction) {
    question_ = {&instruction, place()};
    for (size_t n = 0; n < instruction.operands.size(); ++n) {
      observe(instruction.operands[n]);
      question_.operands[n] = get(instruction.operands[n]);
    }
    if (!instruction.results.empty())
      question_.type = type(instruction.results[0]);
    state_ = State::Asks;
  }

  void perform(const Instruction& instruction) {
    const auto give = [&](uint32_t word) { set(instruction.results[0], {word}); };
    const auto masked = [&](size_t size) { return observe(instruction.operands[0]) & (size - 1); };
    const Inputs& inputs = subject_.inputs;
    switch (instruction.op) {
    case Op::LaneId:
      return give(subject_.launch.lane_id(lane_)[instruction.immediate]);
    case Op::WaveLane:
      return give(lane_ % subject_.launch.lanes_per_group() % subject_.launch.wave_size);
    case Op::WaveEcho:
      observe(instruction.operands[0]);
      return set(instruction.results[0], get(instruction.operands[0]));
    case Op::GroupId:
      return give(subject_.launch.group_id(lane_)[instruction.immediate]);
    case Op::Input:
      return give(inputs.uniform[instruction.immediate]);
    case Op::InputAt:
      return give(inputs.uniform[masked(inputs.uniform.size())]);
    case Op::LaneInput:
      return give(inputs.row(lane_)[instruction.immediate]);
    case Op::Load:
      return set(instruction.results[0], memory_.array()[masked(memory_.array().size())]);
    case Op::Store:
      memory_.array()[masked(memory_.array().size())] = get(instruction.operands[1]);
      return;
    case Op::Emit:
      return record(Tag::Emit, instruction.operands[0]);
    case Op::Yielded:
      return record(Tag::Yield, instruction.operands[0]);
    case Op::Read:
    case Op::Write:
      return access(instruction);
    case Op::Save:
      std::copy_n(cells(instruction.operands[0]), stride_, &saved_[instruction.immediate * stride_]);
      return;
    case Op::Restore:
      std::copy_n(&saved_[instruction.immediate * stride_], stride_, cells(instruction.results[0]));
      return announce(instruction.results[0]);
    case Op::Advance:
      return point(instruction.results[0], observe(instruction.operands[0]),
                   sign_extend(observe(instruction.operands[1]), Type::I32) *
                       static_cast<int64_t>(instruction.immediate));
    default:
      if (instruction.op == Op::Const && kind(type(instruction.results[0])) == TypeKind::Pointer)
        return point(instruction.results[0], instruction.immediate, 0);
      // On the targets, a division by poison is undefined behaviour, whether or not its result is used.
      if (info(instruction.op).features.contains(Feature::Division))
        for (const ValueId operand : instruction.operands)
          if (std::ranges::any_of(std::span(cells(operand), length(type(operand))), &Cell::poison))
            return stop(Stop::Reason::Poison);
      if (!compute(*frames_.back().function, instruction, {&values_[base_], stride_}, floats_))
        return stop(Stop::Reason::OpenFloat);
      announce(instruction.results[0]);
    }
  }

  void point(ValueId result, uint64_t pointer, int64_t bytes) {
    if (const auto moved = memory_.advance(pointer, type(result), bytes))
      set(result, {*moved});
    else if (!stop_)
      stop(Stop::Reason::OutOfBounds);
  }

  void access(const Instruction& instruction) {
    const bool writes = instruction.op == Op::Write;
    const ValueId value = writes ? instruction.operands[1] : instruction.results[0];
    const Type pointer_type = type(instruction.operands[0]);
    const uint64_t pointer = observe(instruction.operands[0]);
    std::array<uint8_t, max_value_bytes> room{};
    const auto bytes = std::span(room).first(byte_size(type(value)));
    const auto parts = std::span(cells(value), length(type(value)));
    if (stop_ || (writes && std::ranges::any_of(parts, &Cell::poison)))
      return stop(Stop::Reason::Poison);
    if (!memory_.allows(pointer, pointer_type, bytes.size(), instruction.immediate))
      return stop(Stop::Reason::OutOfBounds);
    if (writes) {
      if (!to_bytes(parts.data(), type(value), floats_, bytes.data()))
        return stop(Stop::Reason::OpenFloat);
      return memory_.write(pointer, pointer_type, bytes);
    }
    if (memory_.read(pointer, pointer_type, bytes))
      std::ranges::fill(parts, Cell{.poison = true});
    else if (!from_bytes(bytes.data(), type(value), floats_, parts.data()))
      return stop(Stop::Reason::OpenFloat);
    announce(value);
  }

  void call(const Instruction& instruction) {
    const bool indirect = instruction.op == Op::CallIndirect;
    const size_t choice = indirect ? observe(instruction.operands[0]) & (instruction.callees.size() - 1) : 0;
    if (frames_.size() == max_call_depth)
      stop(Stop::Reason::CallDepth);
    if (stop_)
      return;
    gather(std::span(instruction.operands).subspan(indirect ? 1 : 0));
    // SPIR-V has a switch for an indirect call, with the last callee as its default.
    if (joins_ != nullptr)
      path_.call(instruction.callees[choice], indirect && maximal());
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
    const bool is_conditional = terminator.kind == TerminatorKind::CondBr || terminator.kind == TerminatorKind::Switch;
    if (joins_ != nullptr)
      path_.leave((*joins_)[frames_.back().id][frames_.back().block],
                  is_conditional ? get(terminator.operands[0]).bits : 0);
    gather(terminator.edges[edge].arguments);
    enter(terminator.edges[edge].target);
  }

  void push_frame(FunctionId id) {
    const Function& function = subject_.program.functions[id];
    base_ = frames_.empty() ? 0 : base_ + (frames_.back().function->value_types.size() * stride_);
    values_.resize(std::max(values_.size(), base_ + (function.value_types.size() * stride_)));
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
    if (joins_ != nullptr)
      join(path_.return_from_call(subject_.program.reconvergence != Reconvergence::Merges));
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
    if (joins_ != nullptr)
      follow(frame.id, block);
    scatter(frame.function->blocks[block].parameters);
  }

  void follow(FunctionId function, BlockId block) {
    if (const auto ended = path_.enter(block, (*joins_)[function][block]))
      join(*ended);
    if (options_.observer != nullptr)
      options_.observer->on_path(function, block, path_.key());
  }

  void join(Path::Stretch ended) {
    joined_ = ended;
    if (maximal())
      state_ = State::Joins;
  }

  bool maximal() const { return subject_.program.reconvergence == Reconvergence::Maximal; }

  // Arguments move all at once, so all are read before any is written.
  void gather(std::span<const ValueId> values) {
    moving_.resize(values.size() * stride_);
    for (size_t n = 0; n < values.size(); ++n)
      move_cells(cells(values[n]), &moving_[n * stride_]);
  }
  void scatter(std::span<const ValueId> values) {
    for (size_t n = 0; n < values.size(); ++n) {
      move_cells(&moving_[n * stride_], cells(values[n]));
      announce(values[n]);
    }
  }
  void move_cells(const Cell* from, Cell* to) const {
    *to = *from;
    if (stride_ > 1)
      std::copy_n(from + 1, stride_ - 1, to + 1);
  }

  Type type(ValueId id) const { return frames_.back().function->type(id); }
  Cell* cells(ValueId id) { return &values_[base_ + (size_t{index(id)} * stride_)]; }
  const Cell& get(ValueId id) { return *cells(id); }
  void set(ValueId id, Cell scalar) {
    *cells(id) = scalar;
    announce(id);
  }
  void announce(ValueId id) {
    if (options_.observer == nullptr)
      return;
    options_.observer->on_value(frames_.back().id, id, cells(id)->bits);
    if (stride_ > 1 && !is_scalar(type(id)))
      options_.observer->on_composite(frames_.back().id, id, {cells(id), scalar_count(type(id))});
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

  Place place() const { return {frames_.back().id, frames_.back().block, frames_.back().position}; }
  void stop(Stop::Reason reason) { stop_ = {reason, lane_, place()}; }

  const Case& subject_;
  const RunOptions& options_;
  const Joins* const joins_;
  const FloatRules floats_;
  const uint32_t stride_;
  const std::span<const OpInfo> table_ = op_table();
  uint32_t lane_ = 0;
  LaneRun run_;
  std::optional<Stop> stop_;
  std::vector<Frame> frames_;
  size_t base_ = 0;
  std::vector<Cell> values_;
  std::vector<Cell> moving_;
  LaneMemory memory_;
  /// The slots of the program's frame.
  std::vector<Cell> saved_;
  State state_ = State::Running;
  Question question_;
  Path path_;
  Path::Stretch joined_{};
};

} // namespace

std::unique_ptr<LaneRunner> make_lane_runner(const Case& subject, const RunOptions& options, const Joins* joins) {
  return std::make_unique<Machine>(subject, options, joins);
}

} // namespace ravel::ir

#include "oracles/vm/live_references.h"

#include "ir/graph.h"
#include "ir/interpreter.h"
#include "support/assert.h"

#include <algorithm>
#include <map>
#include <set>

namespace ravel::vm {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::ValueId;
using Values = std::set<ValueId>;

/// Backward data flow over one function's references, repeated to a fixed point.
class LiveReferences {
public:
  explicit LiveReferences(const ir::Function& function) : function_(function), live_in_(function.blocks.size()) {
    const std::vector<BlockId> order = ir::depth_first(ir::control_flow_graph(function)).postorder;
    for (bool changed = true; std::exchange(changed, false);)
      for (const BlockId block : order) {
        Values live = compute(block, 0);
        for (const ValueId parameter : function.blocks[block].parameters)
          live.erase(parameter);
        changed |= live.size() != live_in_[block].size();
        live_in_[block] = std::move(live);
      }
  }

  /// The references that are live just before an instruction, or before the terminator.
  const Values& before(BlockId block, size_t position) {
    const auto [known, is_new] = known_.try_emplace({block, position});
    if (is_new)
      known->second = compute(block, position);
    return known->second;
  }

private:
  Values compute(BlockId id, size_t position) const {
    const ir::Block& block = function_.blocks[id];
    Values live;
    const auto use = [&](ValueId value) {
      if (function_.type(value) == ir::Type::Ref)
        live.insert(value);
    };
    for (const ir::Edge& edge : block.terminator.edges)
      live.insert(live_in_[edge.target].begin(), live_in_[edge.target].end());
    ir::for_each_terminator_use(block.terminator, use);
    for (size_t i = block.instructions.size(); i-- > position;) {
      for (const ValueId result : block.instructions[i].results)
        live.erase(result);
      std::ranges::for_each(block.instructions[i].operands, use);
    }
    return live;
  }

  const ir::Function& function_;
  IndexVector<BlockId, Values> live_in_;
  std::map<std::pair<BlockId, size_t>, Values> known_;
};

/// Follows the interpreter's stack, and counts the live references at each yield.
class Census final : public ir::Observer {
public:
  explicit Census(const ir::Program& program) : program_(program) {}

  std::vector<Contents> take() { return std::exchange(yields_, {}); }

  void on_lane(uint32_t /*lane*/) override { frames_.clear(); }

  void on_block(FunctionId id, BlockId block) override {
    const ir::Function& function = program_.functions[id];
    if (block == ir::entry_block) {
      if (!frames_.empty())
        enter_next_call(running());
      frames_.push_back({.function = id, .values = IndexVector<ValueId, uint32_t>(function.value_types.size())});
    }
    Frame& frame = frames_.back();
    frame.id = block;
    frame.block = &function.blocks[block];
    frame.after_call = 0;
    frame.events_left = frame.block->parameters.size();
    for (const ir::Instruction& instruction : frame.block->instructions)
      frame.events_left += instruction.results.size() + (instruction.callees.empty() ? 0 : 1);
  }

  void on_value(FunctionId /*function*/, ValueId value, uint64_t& bits) override {
    Frame& frame = running();
    frame.values[value] = static_cast<uint32_t>(bits);
    --frame.events_left;
  }

  void on_edge(FunctionId /*function*/, BlockId /*block*/, uint32_t /*edge*/) override {
    if (running().block->terminator.kind == ir::TerminatorKind::Yield)
      count_at_yield();
  }

private:
  struct Frame {
    FunctionId function;
    BlockId id{};
    const ir::Block* block = nullptr;
    /// The position after the call that the frame is in, or that it made last.
    size_t after_call = 0;
    /// How many values the frame's block has yet to define, plus how many calls it has yet to make.
    size_t events_left = 0;
    IndexVector<ValueId, uint32_t> values;
  };

  /// The interpreter does not announce a return. But once a returning block has nothing left to do, whatever happens
  /// next happens in a caller.
  Frame& running() {
    while (frames_.back().events_left == 0 && frames_.back().block->terminator.kind == ir::TerminatorKind::Return)
      frames_.pop_back();
    return frames_.back();
  }

  static void enter_next_call(Frame& caller) {
    while (caller.block->instructions[caller.after_call].callees.empty())
      ++caller.after_call;
    ++caller.after_call;
    --caller.events_left;
  }

  void count_at_yield() {
    Contents& contents = yields_.emplace_back();
    for (const Frame& caller : std::span(frames_).first(frames_.size() - 1)) {
      const std::vector<ValueId>& awaited = caller.block->instructions[caller.after_call - 1].results;
      for (const ValueId value : liveness(caller.function).before(caller.id, caller.after_call))
        if (std::ranges::find(awaited, value) == awaited.end())
          contents.push_back(caller.values[value]);
    }
    const Frame& top = frames_.back();
    const ir::Edge& resume = top.block->terminator.edges[0];
    const std::vector<ValueId>& parameters = program_.functions[top.function].blocks[resume.target].parameters;
    for (const ValueId value : liveness(top.function).before(resume.target, 0)) {
      const auto place = static_cast<size_t>(std::ranges::find(parameters, value) - parameters.begin());
      contents.push_back(top.values[place < parameters.size() ? resume.arguments[place] : value]);
    }
    std::ranges::sort(contents);
  }

  LiveReferences& liveness(FunctionId id) { return liveness_.try_emplace(id, program_.functions[id]).first->second; }

  const ir::Program& program_;
  std::map<FunctionId, LiveReferences> liveness_;
  std::vector<Frame> frames_;
  std::vector<Contents> yields_;
};

} // namespace

std::vector<std::vector<Contents>> live_references_at_yields(const ir::Case& subject,
                                                             std::span<const ir::Trace> traces) {
  const bool has_references = std::ranges::any_of(subject.program.functions, [](const ir::Function& function) {
    return std::ranges::count(function.value_types, ir::Type::Ref) != 0;
  });
  Census census(subject.program);
  std::vector<std::vector<Contents>> lanes(traces.size());
  for (uint32_t lane = 0; lane < traces.size(); ++lane) {
    lanes[lane].resize(static_cast<size_t>(std::ranges::count(traces[lane], ir::Tag::Yield, &ir::TraceEntry::tag)));
    if (!has_references || lanes[lane].empty())
      continue;
    RAVEL_ASSERT(ir::run_lane(subject, lane, {.observer = &census}).has_value());
    lanes[lane] = census.take();
  }
  return lanes;
}

} // namespace ravel::vm

#include "ir/shapes_analysis.h"

#include <algorithm>

namespace ravel::ir {
namespace {

using enum Shape;

// A `Graph` over values serves as the index from a value to its users.
BlockId node(ValueId value) { return id_at<BlockId>(index(value)); }
ValueId value_at(BlockId node) { return id_at<ValueId>(index(node)); }

bool is_conditional(const Terminator& terminator) {
  return terminator.kind == TerminatorKind::CondBr || terminator.kind == TerminatorKind::Switch;
}

bool is_compare(Op op) { return info(op).result == Slot::Mask; }

/// Whether an op's result can differ between lanes even if its operands do not.
bool varies(Op op) {
  return op == Op::LaneId || op == Op::LaneInput || op == Op::WaveLane || op == Op::Elect || op == Op::WaveScan ||
         op == Op::WavePrefix || info(op).effect == Effect::ReadsMemory || info(op).effect == Effect::Calls;
}

/// Whether an op reads anything but its operands and the ids. A call counts as a read, whatever its callee does.
bool reads_memory(Op op) { return info(op).effect != Effect::Pure && op != Op::LaneId && op != Op::GroupId; }

class ValueShapes {
public:
  explicit ValueShapes(const ShapeAnalysis& analysis)
      : analysis_(analysis), function_(analysis.function), cycles_(analysis.cycles),
        definitions_(function_.value_types.size()) {
    for (BlockId block : analysis_.reachable()) {
      for (size_t position = 0; ValueId parameter : function_.blocks[block].parameters)
        definitions_[parameter] = {block, std::nullopt, position++};
      for (const Instruction& instruction : function_.blocks[block].instructions)
        for (ValueId result : instruction.results)
          definitions_[result] = {block, instruction.op};
    }
  }

  ShapeSet find() {
    for (BlockId block : analysis_.reachable()) {
      find_in_block(block);
      for (const Edge& edge : function_.blocks[block].terminator.edges)
        find_in_edge(edge);
    }
    find_condition_as_data();
    const Graph flow = value_flow();
    const IndexVector<ValueId, bool> divergent = divergent_values(flow);
    for (BlockId block : analysis_.reachable())
      if (const Terminator& terminator = function_.blocks[block].terminator; is_conditional(terminator))
        found_.insert_if(divergent[terminator.operands[0]], DivergentBranch);
    if (!cycles_.all().empty()) {
      find_uses_after_cycles(divergent, values_read_in_cycles(flow));
      find_exit_on_inner_loop(flow);
    }
    find_live_values();
    return found_;
  }

private:
  struct Definition {
    BlockId block{};
    /// The op that defines the value. A parameter has none.
    std::optional<Op> op;
    /// A parameter's position among its block's parameters.
    size_t position = 0;
  };

  bool is_constant(ValueId value) const { return definitions_[value].op == Op::Const; }

  void find_in_block(BlockId id) {
    const Block& block = function_.blocks[id];
    const Terminator& terminator = block.terminator;
    found_.insert_if(id != entry_block && block.instructions.empty() && terminator.kind == TerminatorKind::Br,
                     EmptyBlock);
    found_.insert_if(is_conditional(terminator) && is_constant(terminator.operands[0]), ConstantCondition);
    const auto cycle = analysis_.entered(id);
    if (!cycle)
      return;
    for (ValueId parameter : block.parameters) {
      const bool flag = function_.type(parameter) == Type::I1;
      found_.insert_if(flag, I1RoundLoop);
      found_.insert_if(cycles_[*cycle].irreducible(), EntryPhi);
      found_.insert_if(flag && cycles_[*cycle].irreducible(), EntryI1Phi);
    }
    if (std::ranges::count(terminator.edges, id, &Edge::target) != 0)
      for (const Instruction& instruction : block.instructions)
        found_.insert_if(!instruction.callees.empty(), SelfLoopCall);
  }

  void find_in_edge(const Edge& edge) {
    const size_t count = edge.arguments.size();
    // For each parameter, the other parameter that moves into it; `count` if there is none.
    std::vector<size_t> source(count, count);
    for (size_t i = 0; i < count; ++i) {
      const Definition& argument = definitions_[edge.arguments[i]];
      found_.insert_if(argument.op == Op::Copy && analysis_.graph.predecessors(edge.target).size() >= 2, CopyFeedsPhi);
      if (!argument.op && argument.block == edge.target && argument.position != i)
        source[i] = argument.position;
    }
    std::vector<size_t> walk(count, count);
    for (size_t start = 0; start < count; ++start) {
      size_t at = start;
      for (; at != count && walk[at] == count; at = source[at])
        walk[at] = start;
      found_.insert_if(at != count && walk[at] == start, ArgumentSwap);
    }
  }

  void find_condition_as_data() {
    IndexVector<ValueId, bool> is_condition(definitions_.size(), false);
    for (BlockId block : analysis_.reachable())
      if (const Terminator& terminator = function_.blocks[block].terminator; terminator.kind == TerminatorKind::CondBr)
        is_condition[terminator.operands[0]] = !is_constant(terminator.operands[0]);
    for (BlockId id : analysis_.reachable()) {
      const Block& block = function_.blocks[id];
      const ValueId* branch = is_conditional(block.terminator) ? block.terminator.operands.data() : nullptr;
      for_each_use(block,
                   [&](const ValueId& use) { found_.insert_if(&use != branch && is_condition[use], ConditionAsData); });
    }
  }

  /// The parameters that get different values on different edges, not counting back edges.
  IndexVector<ValueId, bool> phis_with_a_choice() const {
    IndexVector<ValueId, bool> found(definitions_.size(), false);
    IndexVector<ValueId, std::optional<ValueId>> seen(definitions_.size());
    for (BlockId from : analysis_.reachable())
      for (const Edge& edge : function_.blocks[from].terminator.edges)
        for (size_t i = 0; i < edge.arguments.size() && !analysis_.dominators.dominates(edge.target, from); ++i) {
          const ValueId parameter = function_.blocks[edge.target].parameters[i];
          if (std::exchange(seen[parameter], edge.arguments[i]).value_or(edge.arguments[i]) != edge.arguments[i])
            found[parameter] = true;
        }
    return found;
  }

  /// An edge from each value to those computed from it, and to the phis whose argument it picks. The branch that
  /// picks is taken to be that of the phi's immediate dominator.
  Graph value_flow() const {
    const IndexVector<ValueId, bool> picked = phis_with_a_choice();
    std::vector<Graph::Arc> arcs;
    for (BlockId id : analysis_.reachable()) {
      const Block& block = function_.blocks[id];
      for (const Instruction& instruction : block.instructions)
        if (instruction.callees.empty() && !instruction.results.empty())
          for (ValueId operand : instruction.operands)
            arcs.push_back({node(operand), node(instruction.results[0])});
      for (const Edge& edge : block.terminator.edges)
        for (size_t i = 0; i < edge.arguments.size(); ++i)
          arcs.push_back({node(edge.arguments[i]), node(function_.blocks[edge.target].parameters[i])});
      for (ValueId parameter : block.parameters)
        if (picked[parameter])
          arcs.push_back(
              {node(function_.blocks[*analysis_.dominators.immediate(id)].terminator.operands[0]), node(parameter)});
    }
    return {definitions_.size(), arcs};
  }

  /// Marks the values in `work`, and all that they flow to by steps that `follow` accepts.
  template <class Follow>
  IndexVector<ValueId, bool> spread(const Graph& flow, std::vector<ValueId> work, Follow follow) const {
    IndexVector<ValueId, bool> marked(definitions_.size(), false);
    while (!work.empty()) {
      const ValueId value = work.back();
      work.pop_back();
      if (marked[value])
        continue;
      marked[value] = true;
      for (BlockId user : flow.successors(node(value)))
        if (follow(value, value_at(user)))
          work.push_back(value_at(user));
    }
    return marked;
  }

  IndexVector<ValueId, bool> divergent_values(const Graph& flow) const {
    std::vector<ValueId> sources = function_.parameters();
    for (ValueId value : definitions_.ids())
      if (definitions_[value].op && varies(*definitions_[value].op))
        sources.push_back(value);
    return spread(flow, std::move(sources), [](ValueId, ValueId) { return true; });
  }

  IndexVector<ValueId, bool> values_read_in_cycles(const Graph& flow) const {
    std::vector<ValueId> reads;
    for (ValueId value : definitions_.ids())
      if (const auto& [block, op, position] = definitions_[value]; op && reads_memory(*op) && cycles_.innermost(block))
        reads.push_back(value);
    return spread(flow, std::move(reads), [](ValueId, ValueId) { return true; });
  }

  void find_uses_after_cycles(const IndexVector<ValueId, bool>& divergent, const IndexVector<ValueId, bool>& read) {
    IndexVector<CycleId, bool> divergent_exit(cycles_.all().size(), false);
    for (BlockId block : analysis_.reachable()) {
      const Terminator& terminator = function_.blocks[block].terminator;
      if (is_conditional(terminator) && divergent[terminator.operands[0]])
        for (const Edge& edge : terminator.edges)
          analysis_.for_each_cycle_left(block, edge.target, [&](CycleId cycle) { divergent_exit[cycle] = true; });
    }
    const auto use_in = [&](BlockId user, ValueId value) {
      const Definition& definition = definitions_[value];
      if (is_constant(value) || definition.block == user)
        return;
      analysis_.for_each_cycle_left(definition.block, user, [&](CycleId cycle) {
        found_.insert_if(function_.type(value) == Type::I1, I1OutOfLoop);
        found_.insert_if(divergent_exit[cycle] && !divergent[value], UniformAfterDivergentLoop);
        found_.insert_if(divergent_exit[cycle] && read[value], ReadAfterDivergentLoop);
        found_.insert_if(divergent_exit[cycle] && definition.op && is_compare(*definition.op),
                         CompareAfterDivergentLoop);
      });
    };
    for (BlockId block : analysis_.reachable()) {
      for_each_use(function_.blocks[block], [&](ValueId value) { use_in(block, value); });
      for (const Edge& edge : function_.blocks[block].terminator.edges)
        for (ValueId argument : edge.arguments)
          use_in(edge.target, argument);
    }
  }

  void find_exit_on_inner_loop(const Graph& flow) {
    const auto cycle_of = [&](ValueId value) { return cycles_.innermost(definitions_[value].block); };
    const auto comes_from_inside = [&](ValueId value, std::optional<CycleId> outer) {
      return outer && !is_constant(value) && cycle_of(value) != outer &&
             cycles_.contains(*outer, definitions_[value].block);
    };
    std::vector<ValueId> first_users;
    for (ValueId value : definitions_.ids())
      for (BlockId user : flow.successors(node(value)))
        if (comes_from_inside(value, cycle_of(value_at(user))))
          first_users.push_back(value_at(user));
    const auto dependent =
        spread(flow, std::move(first_users), [&](ValueId from, ValueId to) { return cycle_of(from) == cycle_of(to); });
    for (BlockId block : analysis_.reachable()) {
      const Terminator& terminator = function_.blocks[block].terminator;
      const auto cycle = cycles_.innermost(block);
      const auto leaves = [&](const Edge& edge) { return !cycles_.contains(*cycle, edge.target); };
      if (!cycle || std::ranges::none_of(terminator.edges, leaves))
        continue;
      const ValueId condition = terminator.operands[0];
      found_.insert_if(comes_from_inside(condition, cycle) || (dependent[condition] && cycle_of(condition) == cycle),
                       ExitOnInnerLoop);
    }
  }

  /// Walks back from each value's uses to its definition. Once a shape is found, the values that could only show it
  /// again are passed over, so no block is visited for more than `many_live_values` integers.
  void find_live_values() {
    std::vector<std::pair<ValueId, BlockId>> uses;
    bool yields = false;
    for (BlockId block : analysis_.reachable()) {
      const Terminator& terminator = function_.blocks[block].terminator;
      for_each_use(function_.blocks[block], [&](ValueId value) {
        if (definitions_[value].block != block && !is_constant(value))
          uses.emplace_back(value, block);
      });
      if (terminator.kind != TerminatorKind::Yield)
        continue;
      yields = true;
      for (ValueId argument : terminator.edges[0].arguments)
        found_.insert_if(function_.type(argument) == Type::Ref, RefAcrossYield);
    }
    std::ranges::sort(uses);
    IndexVector<BlockId, uint32_t> live_in(function_.blocks.size(), 0);
    IndexVector<BlockId, std::optional<ValueId>> last_value(function_.blocks.size());
    std::vector<BlockId> work;
    for (const auto& [value, user] : uses) {
      const bool seek_yield = yields && function_.type(value) == Type::Ref && !found_.contains(RefAcrossYield);
      if (seek_yield || (uses.size() >= many_live_values && !found_.contains(ManyLiveValues)))
        work.push_back(user);
      while (!work.empty()) {
        const BlockId block = work.back();
        work.pop_back();
        if (block == definitions_[value].block || std::exchange(last_value[block], value) == value)
          continue;
        found_.insert_if(++live_in[block] >= many_live_values, ManyLiveValues);
        for (BlockId from : analysis_.graph.predecessors(block))
          if (analysis_.dominators.reachable(from)) {
            found_.insert_if(seek_yield && function_.blocks[from].terminator.kind == TerminatorKind::Yield,
                             RefAcrossYield);
            work.push_back(from);
          }
      }
    }
  }

  const ShapeAnalysis& analysis_;
  const Function& function_;
  const Cycles& cycles_;
  IndexVector<ValueId, Definition> definitions_;
  ShapeSet found_;
};

} // namespace

ShapeSet value_shapes(const ShapeAnalysis& analysis) { return ValueShapes(analysis).find(); }

} // namespace ravel::ir

#include "pipeline/variables.h"

#include "ir/cycles.h"

#include <algorithm>
#include <map>

namespace ravel::pipeline {
namespace {

using ir::BlockId;
using ir::ValueId;

/// Where a value must be kept: the first and the last point of each stretch. Points are numbered through the blocks.
/// An instruction has two, and reads its operands at the first and writes its results at the second.
using Life = std::map<uint32_t, uint32_t>;

bool overlap(const Life& small, const Life& large) {
  return std::ranges::any_of(small, [&](const auto& stretch) {
    const auto after = large.upper_bound(stretch.second);
    return after != large.begin() && std::prev(after)->second >= stretch.first;
  });
}

struct Place {
  BlockId block{};
  uint32_t point = 0;
};

class Lives {
public:
  Lives(const ir::Function& function, const ir::Graph& graph)
      : graph_(graph), definitions_(function.value_types.size()), uses_(function.value_types.size()) {
    uint32_t point = 0;
    for (const BlockId id : function.blocks.ids()) {
      const ir::Block& block = function.blocks[id];
      const uint32_t first = point;
      for (const ValueId parameter : block.parameters)
        definitions_[parameter] = {id, point};
      for (const ir::Instruction& instruction : block.instructions) {
        point += 2;
        for (const ValueId operand : instruction.operands)
          uses_[operand].push_back({id, point - 1});
        for (const ValueId result : instruction.results)
          definitions_[result] = {id, point};
      }
      ir::for_each_terminator_use(block.terminator, [&](ValueId value) { uses_[value].push_back({id, point + 1}); });
      blocks_.add({first, point + 1});
      point += 2;
    }
  }

  /// Finds a value's life, by walking back from each use to the definition.
  Life of(ValueId value) const {
    const Place definition = definitions_[value];
    Life life{{definition.point, definition.point}};
    std::vector<Place> work = uses_[value];
    while (!work.empty()) {
      const auto [block, point] = work.back();
      work.pop_back();
      const auto [stretch, is_new] =
          life.try_emplace(block == definition.block ? definition.point : blocks_[block].first, point);
      stretch->second = std::max(stretch->second, point);
      if (is_new)
        for (const BlockId predecessor : graph_.predecessors(block))
          work.push_back({predecessor, blocks_[predecessor].second});
    }
    return life;
  }

private:
  const ir::Graph& graph_;
  IndexVector<ValueId, Place> definitions_;
  IndexVector<ValueId, std::vector<Place>> uses_;
  IndexVector<BlockId, std::pair<uint32_t, uint32_t>> blocks_;
};

/// A parameter, and what an edge passes to it.
struct Move {
  ValueId parameter;
  ValueId argument;
};

/// The moves that most deserve to vanish come first: those that only pass a parameter on, and then those in loops.
std::vector<Move> ranked_moves(const ir::Function& function, const ir::Graph& graph) {
  IndexVector<ValueId, bool> is_parameter(function.value_types.size());
  for (const ir::Block& block : function.blocks)
    for (const ValueId parameter : block.parameters)
      is_parameter[parameter] = true;
  const ir::Cycles cycles(graph, 1);
  std::array<std::vector<Move>, 3> ranks;
  for (const BlockId block : function.blocks.ids())
    for (const ir::Edge& edge : function.blocks[block].terminator.edges)
      for (size_t n = 0; const ValueId argument : edge.arguments)
        ranks[is_parameter[argument]    ? 0
              : cycles.innermost(block) ? 1
                                        : 2]
            .push_back({function.blocks[edge.target].parameters[n++], argument});
  for (const size_t rank : {1, 2})
    ranks[0].insert(ranks[0].end(), ranks[rank].begin(), ranks[rank].end());
  return std::move(ranks[0]);
}

/// Sets of values that share a variable.
class Webs {
public:
  Webs(const ir::Function& function, const ir::Graph& graph)
      : lives_(function, graph), leaders_(function.value_types.size()), joint_lives_(function.value_types.size()) {
    for (const ValueId value : leaders_.ids())
      leaders_[value] = value;
  }

  ValueId leader(ValueId value) {
    while (leaders_[value] != value)
      value = leaders_[value] = leaders_[leaders_[value]];
    return value;
  }

  void try_to_join(ValueId first, ValueId second) {
    ValueId small = leader(first);
    ValueId large = leader(second);
    if (small == large)
      return;
    if (life(small).size() > life(large).size())
      std::swap(small, large);
    if (overlap(life(small), life(large)))
      return;
    joint_lives_[large].merge(joint_lives_[small]);
    leaders_[small] = large;
  }

private:
  const Life& life(ValueId web) {
    if (joint_lives_[web].empty())
      joint_lives_[web] = lives_.of(web);
    return joint_lives_[web];
  }

  Lives lives_;
  IndexVector<ValueId, ValueId> leaders_;
  IndexVector<ValueId, Life> joint_lives_;
};

} // namespace

Variables find_variables(const ir::Function& function) {
  const ir::Graph graph = control_flow_graph(function);
  Webs webs(function, graph);
  for (const Move& move : ranked_moves(function, graph))
    webs.try_to_join(move.parameter, move.argument);

  Variables variables;
  variables.of.resize(function.value_types.size());
  for (const ir::Block& block : function.blocks)
    for (const ValueId parameter : block.parameters)
      if (std::optional<VariableId>& variable = variables.of[webs.leader(parameter)]; !variable)
        variable = variables.types.add(function.type(parameter));
  for (const ValueId value : variables.of.ids())
    variables.of[value] = variables.of[webs.leader(value)];
  return variables;
}

} // namespace ravel::pipeline

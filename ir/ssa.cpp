// Pruned SSA construction (Cytron et al., 1991): a variable gets a parameter in each block of the iterated dominance
// frontier of its assignments where it is live. Variables that already obey SSA cost one dominance test for each use.
#include "ir/ssa.h"

#include "ir/dominators.h"
#include "ir/edit.h"

#include <algorithm>
#include <map>

namespace ravel::ir {
namespace {

struct Occurrence {
  ValueId variable;
  BlockId block;
  /// Whether the block assigns the variable. If not, it reads what the variable held when the block began.
  bool assigns;
};

/// The reads and assignments in reachable blocks, grouped by variable.
std::vector<Occurrence> find_occurrences(const Function& function, const Dominators& dominators) {
  std::vector<Occurrence> found;
  IndexVector<ValueId, std::optional<BlockId>> assigned_in(function.value_types.size());
  IndexVector<ValueId, std::optional<BlockId>> read_in(function.value_types.size());
  for (BlockId id : dominators.preorder()) {
    const auto assign = [&](ValueId variable) {
      if (std::exchange(assigned_in[variable], id) != id)
        found.push_back({variable, id, true});
    };
    const auto read = [&](ValueId variable) {
      if (assigned_in[variable] != id && std::exchange(read_in[variable], id) != id)
        found.push_back({variable, id, false});
    };
    const Block& block = function.blocks[id];
    std::ranges::for_each(block.parameters, assign);
    for (const Instruction& instruction : block.instructions) {
      std::ranges::for_each(instruction.operands, read);
      std::ranges::for_each(instruction.results, assign);
    }
    for_each_terminator_use(block.terminator, read);
  }
  std::ranges::stable_sort(found, {}, &Occurrence::variable);
  return found;
}

class Placement {
public:
  Placement(const Graph& graph, const Dominators& dominators)
      : graph_(graph), dominators_(dominators), frontiers_(graph.size()), marks_(graph.size()), added_(graph.size()) {
    for (BlockId join : dominators.preorder())
      for (BlockId runner : graph.predecessors(join))
        for (; dominators.reachable(runner) && runner != dominators.immediate(join) &&
               (frontiers_[runner].empty() || frontiers_[runner].back() != join);
             runner = dominators.immediate(runner).value_or(runner))
          frontiers_[runner].push_back(join);
  }

  /// Decides which blocks need a parameter for one variable, given all its occurrences.
  void place(std::span<const Occurrence> occurrences) {
    if (obeys_ssa(occurrences))
      return;
    const ValueId variable = occurrences.front().variable;
    mark_live(occurrences);
    for (const Occurrence& occurrence : occurrences)
      if (occurrence.assigns)
        work_.push_back(occurrence.block);
    while (!work_.empty()) {
      const BlockId block = work_.back();
      work_.pop_back();
      for (BlockId join : frontiers_[block])
        if (marks_[join].live == variable && (added_[join].empty() || added_[join].back() != variable)) {
          added_[join].push_back(variable);
          work_.push_back(join);
        }
    }
  }

  /// Makes each placed variable a parameter, and an argument of each edge that leads there.
  void apply(Function& function) const {
    const auto extend = [&](std::vector<ValueId>& values, BlockId block) {
      values.insert(values.end(), added_[block].begin(), added_[block].end());
    };
    for (BlockId id : function.blocks.ids()) {
      extend(function.blocks[id].parameters, id);
      for (Edge& edge : function.blocks[id].terminator.edges)
        extend(edge.arguments, edge.target);
    }
  }

private:
  bool obeys_ssa(std::span<const Occurrence> occurrences) const {
    // The occurrences stand in the dominator tree's preorder, so a dominating assignment comes first.
    const Occurrence& first = occurrences.front();
    return first.assigns && std::ranges::all_of(occurrences.subspan(1), [&](const Occurrence& other) {
             return !other.assigns && dominators_.dominates(first.block, other.block);
           });
  }

  void mark_live(std::span<const Occurrence> occurrences) {
    const ValueId variable = occurrences.front().variable;
    const auto live_into = [&](BlockId block) {
      if (std::exchange(marks_[block].live, variable) != variable)
        work_.push_back(block);
    };
    for (const Occurrence& occurrence : occurrences) {
      if (occurrence.assigns)
        marks_[occurrence.block].assigned = variable;
      else
        live_into(occurrence.block);
    }
    while (!work_.empty()) {
      const BlockId block = work_.back();
      work_.pop_back();
      for (BlockId predecessor : graph_.predecessors(block))
        if (dominators_.reachable(predecessor) && marks_[predecessor].assigned != variable)
          live_into(predecessor);
    }
  }

  /// The last variable that a block assigned, and the last that was live on entry to it.
  struct Marks {
    std::optional<ValueId> assigned;
    std::optional<ValueId> live;
  };

  const Graph& graph_;
  const Dominators& dominators_;
  IndexVector<BlockId, std::vector<BlockId>> frontiers_;
  IndexVector<BlockId, Marks> marks_;
  IndexVector<BlockId, std::vector<ValueId>> added_;
  std::vector<BlockId> work_;
};

class Renaming {
public:
  Renaming(Function& function, Unassigned unassigned)
      : function_(function), unassigned_(unassigned), current_(function.value_types.size()) {}

  void run(const Dominators& dominators) {
    for (BlockId block : dominators.preorder()) {
      while (!scopes_.empty() && !dominators.dominates(scopes_.back().block, block))
        leave();
      enter(block);
    }
    // An unreachable block sees only what the entry block assigns.
    for (BlockId block : function_.blocks.ids())
      if (!dominators.reachable(block)) {
        while (scopes_.size() > 1)
          leave();
        enter(block);
      }
    std::vector<Instruction>& entry = function_.blocks[entry_block].instructions;
    entry.insert(entry.begin(), prologue_.begin(), prologue_.end());
  }

private:
  void enter(BlockId id) {
    scopes_.push_back({id, shadowed_.size()});
    const auto assign = [&](ValueId& variable) {
      const ValueId value = function_.value_types.add(function_.type(variable));
      shadowed_.emplace_back(variable, std::exchange(current_[variable], value));
      variable = value;
    };
    const auto read = [&](ValueId& variable) {
      variable = current_[variable] ? *current_[variable] : filler(function_.type(variable));
    };
    Block& block = function_.blocks[id];
    std::ranges::for_each(block.parameters, assign);
    for (Instruction& instruction : block.instructions) {
      std::ranges::for_each(instruction.operands, read);
      std::ranges::for_each(instruction.results, assign);
    }
    for_each_terminator_use(block.terminator, read);
  }

  void leave() {
    for (; shadowed_.size() > scopes_.back().shadowed; shadowed_.pop_back())
      current_[shadowed_.back().first] = shadowed_.back().second;
    scopes_.pop_back();
  }

  ValueId filler(Type type) {
    std::optional<ValueId>& value = fillers_[type];
    if (!value) {
      value = function_.value_types.add(type);
      if (unassigned_ == Unassigned::Poison)
        prologue_.push_back({Op::Poison, {*value}});
      else if (type == Type::Ref)
        prologue_.push_back({Op::Box, {*value}, {filler(Type::I32)}});
      else
        prologue_.push_back({Op::Const, {*value}});
    }
    return *value;
  }

  struct Scope {
    BlockId block;
    size_t shadowed;
  };

  Function& function_;
  Unassigned unassigned_;
  IndexVector<ValueId, std::optional<ValueId>> current_;
  std::vector<Scope> scopes_;
  std::vector<std::pair<ValueId, std::optional<ValueId>>> shadowed_;
  std::map<Type, std::optional<ValueId>> fillers_;
  std::vector<Instruction> prologue_;
};

} // namespace

void rebuild_ssa(Function& function, Unassigned unassigned) {
  const Graph graph = control_flow_graph(function);
  const Dominators dominators(graph);
  Placement placement(graph, dominators);
  const std::vector<Occurrence> occurrences = find_occurrences(function, dominators);
  for (auto first = occurrences.begin(); first != occurrences.end();) {
    const auto last = std::ranges::find_if(first, occurrences.end(),
                                           [&](const Occurrence& next) { return next.variable != first->variable; });
    placement.place({first, last});
    first = last;
  }
  placement.apply(function);
  Renaming(function, unassigned).run(dominators);
  renumber_values(function);
}

} // namespace ravel::ir

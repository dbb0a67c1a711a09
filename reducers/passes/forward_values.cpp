// Replaces a value with another: one that it is computed from or given, or an earlier one that held the same.
#include "ir/dominators.h"
#include "reducers/editing.h"

#include <algorithm>
#include <map>

namespace ravel::reducers {

using namespace ir;

namespace {

/// For each value, the values that flow straight into it.
IndexVector<ValueId, std::vector<ValueId>> find_sources(const Function& function) {
  IndexVector<ValueId, std::vector<ValueId>> sources(function.value_types.size());
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions)
      for (ValueId result : instruction.results)
        sources[result] = instruction.operands;
    for (const Edge& edge : block.terminator.edges)
      for (size_t n = 0; n < edge.arguments.size(); ++n)
        sources[function.blocks[edge.target].parameters[n]].push_back(edge.arguments[n]);
  }
  return sources;
}

void forward(Function& function, BlockId id, ValueId value, ValueId replacement) {
  replace_uses(function, value, replacement);
  Block& block = function.blocks[id];
  std::erase_if(block.instructions, [&](const Instruction& instruction) {
    return instruction.callees.empty() && std::ranges::count(instruction.results, value) != 0;
  });
  if (const auto found = std::ranges::find(block.parameters, value);
      found != block.parameters.end() && id != entry_block)
    remove_parameter(function, id, found - block.parameters.begin());
}

} // namespace

Edits forward_values(const Case& subject, const Profile& profile) {
  Edits edits;
  for (FunctionId id : subject.program.functions.ids()) {
    const Function& function = subject.program.functions[id];
    const auto sources = find_sources(function);
    const Dominators dominators(control_flow_graph(function));
    std::map<std::pair<Type, uint64_t>, std::vector<std::pair<BlockId, ValueId>>> holders;
    for (BlockId block : dominators.preorder())
      for_each_definition(function.blocks[block], [&](ValueId value) {
        std::vector<ValueId> candidates = sources[value];
        // A source of another type is a cast, so its own sources are candidates too.
        for (ValueId source : sources[value])
          if (function.type(source) != function.type(value))
            candidates.insert(candidates.end(), sources[source].begin(), sources[source].end());
        auto& same = holders[{function.type(value), profile.first_value(id, value)}];
        std::erase_if(same, [&](const auto& holder) { return !dominators.dominates(holder.first, block); });
        if (!same.empty())
          candidates.insert(candidates.end(), {same.front().second, same.back().second});
        same.emplace_back(block, value);
        for (ValueId other : candidates)
          if (other != value && function.type(other) == function.type(value))
            edits.emplace_back([=](Case& edited) { forward(edited.program.functions[id], block, value, other); });
      });
  }
  // The edits are tried from the end of the program, where one edit cuts off the most.
  std::ranges::reverse(edits);
  return edits;
}

} // namespace ravel::reducers

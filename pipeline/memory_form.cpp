#include "pipeline/memory_form.h"

#include "ir/graph.h"

#include <algorithm>
#include <map>

namespace ravel::pipeline {
namespace {

using ir::BlockId;
using ir::ValueId;

/// For each block, a sorted list of the variables that are live on entry to it.
IndexVector<BlockId, std::vector<VariableId>> live_variables(const ir::Function& function, const Variables& variables) {
  IndexVector<ValueId, BlockId> defined_in(function.value_types.size());
  IndexVector<ValueId, std::vector<BlockId>> needed_in(function.value_types.size());
  for (const BlockId block : function.blocks.ids()) {
    ir::for_each_definition(function.blocks[block], [&](ValueId value) { defined_in[value] = block; });
    ir::for_each_use(function.blocks[block], [&](ValueId value) {
      if (variables.of[value])
        needed_in[value].push_back(block);
    });
  }
  const ir::Graph graph = control_flow_graph(function);
  IndexVector<BlockId, std::vector<VariableId>> live(graph.size());
  IndexVector<BlockId, std::optional<ValueId>> last_seen(graph.size());
  for (const ValueId value : needed_in.ids())
    for (std::vector<BlockId>& work = needed_in[value]; !work.empty();) {
      const BlockId block = work.back();
      work.pop_back();
      if (block == defined_in[value] || std::exchange(last_seen[block], value) == value)
        continue;
      live[block].push_back(*variables.of[value]);
      work.insert(work.end(), graph.predecessors(block).begin(), graph.predecessors(block).end());
    }
  for (std::vector<VariableId>& list : live)
    std::ranges::sort(list);
  return live;
}

} // namespace

MemoryForm::MemoryForm(const ir::Function& function, bool demoted)
    : function_(function), inboxes_(function.value_types.size()), is_constant_(function.value_types.size(), false) {
  if (demoted) {
    variables_.of.resize(function.value_types.size());
    for (const ir::Block& block : std::span(function.blocks).subspan(1))
      for (const ValueId parameter : block.parameters)
        inboxes_[parameter] = variables_.types.add(function.type(parameter));
    return;
  }
  variables_ = find_variables(function);
  const auto live = live_variables(function, variables_);
  for (const ir::Block& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::Const)
        is_constant_[instruction.results[0]] = true;
    if (block.terminator.edges.size() > 1)
      add_inboxes(block.terminator, live);
  }
}

void MemoryForm::add_inboxes(const ir::Terminator& terminator,
                             const IndexVector<BlockId, std::vector<VariableId>>& live) {
  // For each variable, the value that the edges want to store in it for their targets' parameters. It is empty if they
  // disagree.
  std::map<VariableId, std::optional<ValueId>> wanted;
  for (const ir::Edge& edge : terminator.edges)
    for (size_t n = 0; const ValueId argument : edge.arguments)
      if (auto& agreed =
              wanted.try_emplace(*home(function_.blocks[edge.target].parameters[n++]), argument).first->second;
          agreed != argument)
        agreed.reset();

  for (const ir::Edge& edge : terminator.edges)
    for (size_t n = 0; const ValueId argument : edge.arguments) {
      const ValueId parameter = function_.blocks[edge.target].parameters[n++];
      const VariableId variable = *home(parameter);
      if (inboxes_[parameter] || home(argument) == variable)
        continue;
      const auto needs_it = [&](const ir::Edge& other) {
        return std::ranges::binary_search(live[other.target], variable);
      };
      if (!wanted[variable] || std::ranges::any_of(terminator.edges, needs_it))
        inboxes_[parameter] = variables_.types.add(function_.type(parameter));
    }
}

std::optional<VariableId> MemoryForm::destination(const ir::Edge& edge, size_t position) const {
  const ValueId parameter = function_.blocks[edge.target].parameters[position];
  if (inboxes_[parameter])
    return inboxes_[parameter];
  return home(edge.arguments[position]) == home(parameter) ? std::nullopt : home(parameter);
}

std::vector<ValueId> MemoryForm::reads(const ir::Terminator& terminator) const {
  std::vector<ValueId> values = terminator.operands;
  for (const ir::Edge& edge : terminator.edges)
    for (size_t n = 0; n < edge.arguments.size(); ++n)
      if (destination(edge, n))
        values.push_back(edge.arguments[n]);
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

} // namespace ravel::pipeline

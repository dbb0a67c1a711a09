// Replaces a small function's cycles with a copy of its blocks for each trip. A failure that needs only the values of a
// later trip then loses its cycle, and so gets the same signature as where it shows with none.
#include "ir/edit.h"
#include "ir/graph.h"
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

namespace {

constexpr uint64_t max_unrolled_blocks = 48;

/// Calls `visit(block, edge's position)` for each edge that closes a cycle.
template <class Visit>
void for_each_back_edge(const Function& function, Visit visit) {
  IndexVector<BlockId, bool> passed(function.blocks.size());
  for (BlockId block : reverse_postorder(control_flow_graph(function))) {
    passed[block] = true;
    for (size_t n = 0; n < function.blocks[block].terminator.edges.size(); ++n)
      if (passed[function.blocks[block].terminator.edges[n].target])
        visit(block, n);
  }
}

/// Makes the function a chain of copies of itself. A back edge leads to the next copy, and from the last one to a
/// return.
void unroll(Function& function, size_t copies) {
  const Function rolled = function;
  const size_t size = rolled.blocks.size();
  function.blocks.clear();
  for (size_t copy = 0; copy < copies; ++copy)
    for (Block block : rolled.blocks) {
      block.merge = block.continue_target = std::nullopt;
      for (Edge& edge : block.terminator.edges)
        edge.target = id_at<BlockId>(index(edge.target) + (copy * size));
      function.blocks.add(std::move(block));
    }
  // These results have no definition, and so become zero.
  std::vector<ValueId> results;
  results.reserve(function.result_types.size());
  for (Type type : function.result_types)
    results.push_back(function.value_types.add(type));
  const BlockId end = function.blocks.add({.terminator = Terminator::ret(std::move(results))});

  for_each_back_edge(rolled, [&](BlockId block, size_t position) {
    for (size_t copy = 0; copy < copies; ++copy) {
      Edge& edge = function.blocks[id_at<BlockId>(index(block) + (copy * size))].terminator.edges[position];
      edge = copy + 1 < copies ? Edge{id_at<BlockId>(index(edge.target) + size), edge.arguments} : Edge{end};
    }
  });
  remove_unreachable_blocks(function);
}

} // namespace

Edits unroll_cycles(const Case& subject, const Profile& profile) {
  Edits edits;
  for (FunctionId id : subject.program.functions.ids()) {
    const Function& function = subject.program.functions[id];
    std::optional<uint64_t> trips;
    for_each_back_edge(function, [&](BlockId block, size_t position) {
      trips = trips.value_or(1) + profile.edges(id, block)[position].failing_lane;
    });
    // Wrong code may go round once more than the reference does.
    for (uint64_t copies = trips.value_or(0); trips && copies <= *trips + 1; ++copies)
      if (copies * function.blocks.size() <= max_unrolled_blocks)
        edits.emplace_back([=](Case& edited) { unroll(edited.program.functions[id], copies); });
  }
  return edits;
}

} // namespace ravel::reducers

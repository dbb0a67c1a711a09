// Removes a block with its instructions, and sends the edges that led there on to one of its successors.
#include "reducers/editing.h"

#include <algorithm>

namespace ravel::reducers {

using namespace ir;

namespace {

void bypass(Function& function, BlockId removed, size_t edge) {
  const Block old = function.blocks[removed];
  if (edge >= old.terminator.edges.size() || old.terminator.edges[edge].target == removed)
    return;
  const Edge& onward = old.terminator.edges[edge];
  function.blocks[removed] = {.parameters = old.parameters};
  for (Block& block : function.blocks) {
    for (Edge& arriving : block.terminator.edges) {
      if (arriving.target != removed)
        continue;
      Edge direct = onward;
      for (ValueId& argument : direct.arguments)
        if (const auto found = std::ranges::find(old.parameters, argument); found != old.parameters.end())
          argument = arriving.arguments[found - old.parameters.begin()];
      arriving = std::move(direct);
    }
    for (std::optional<BlockId>* declared : {&block.merge, &block.continue_target})
      if (*declared == removed)
        *declared = onward.target;
  }
  // The block's constants and inputs move to the entry block, since other blocks' conditions may be made of them.
  std::vector<Instruction>& entry = function.blocks[entry_block].instructions;
  for (const Instruction& instruction : old.instructions)
    if (instruction.operands.empty() && instruction.callees.empty())
      entry.insert(entry.begin(), instruction);
}

} // namespace

Edits bypass_blocks(const Case& subject, const Profile& profile) {
  Edits edits;
  for (const Site site : all_blocks(subject)) {
    const auto counts = profile.edges(site.function, site.block);
    if (site.block == entry_block || counts.empty())
      continue;
    const size_t edge = std::ranges::max_element(counts, {}, &Profile::EdgeCounts::failing_lane) - counts.begin();
    edits.emplace_back([=](Case& edited) { bypass(site.function_in(edited), site.block, edge); });
  }
  return edits;
}

} // namespace ravel::reducers

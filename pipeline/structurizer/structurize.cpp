#include "pipeline/structurizer/structurize.h"

#include "ir/edit.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/connect.h"

#include <algorithm>

namespace ravel::structurizer {
namespace {

/// A lower bound on the depth of the cycles, in linear time; finding the cycles takes that much for each level.
/// The blocks between a natural loop's header and a latch, in the dominator tree, are all in that loop.
uint32_t least_cycle_depth(const ir::Graph& flow) {
  const ir::Dominators dominators(flow);
  IndexVector<BlockId, int32_t> loops(flow.size());
  for (const BlockId header : flow.blocks()) {
    const auto sources = flow.predecessors(header);
    const auto latch =
        std::ranges::find_if(sources, [&](BlockId block) { return dominators.dominates(header, block); });
    if (latch != sources.end()) {
      ++loops[*latch];
      --loops[*dominators.immediate(header)];
    }
  }
  const auto preorder = dominators.preorder();
  for (size_t position = preorder.size(); position-- > 1;)
    loops[*dominators.immediate(preorder[position])] += loops[preorder[position]];
  return std::ranges::max(loops);
}

} // namespace

Result<ir::Function> structurize(ir::Function function) {
  size_t most_cases = 0;
  for (ir::Block& block : function.blocks) {
    block.merge = block.continue_target = std::nullopt;
    most_cases = std::max(most_cases, block.terminator.case_values.size());
  }
  if (most_cases > spirv::max_switch_cases)
    return error("a switch has more than {} cases, which is SPIR-V's limit", spirv::max_switch_cases);

  ir::Graph flow = ir::control_flow_graph(function);
  if (ir::depth_first(flow).preorder.size() < flow.size()) {
    ir::remove_unreachable_blocks(function);
    flow = ir::control_flow_graph(function);
  }
  if (flow.size() > spirv::max_nesting_depth && least_cycle_depth(flow) > spirv::max_nesting_depth)
    return nested_too_deeply();
  const ir::Cycles cycles(flow, spirv::max_nesting_depth + 1);
  if (!cycles.all().empty() && cycles.all().back().depth > spirv::max_nesting_depth)
    return nested_too_deeply();
  RAVEL_LET(tests, lay_out(function, flow, cycles));
  connect(function, flow, cycles, tests);
  ir::reorder_blocks(function, spirv::structured_order(function));
  // Only a route test makes paths that the input lacked, and so can break SSA form.
  if (tests.empty())
    ir::renumber_values(function);
  else
    repair_values(function);
  return function;
}

Result<ir::Program> structurize(ir::Program program) {
  for (ir::Function& function : program.functions) {
    RAVEL_LET(structured, structurize(std::move(function)));
    function = std::move(structured);
  }
  return program;
}

} // namespace ravel::structurizer

#include "pipeline/spirv/validator/dot.h"

#include "pipeline/spirv/validator/constructs.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

std::string draw_block(const Skeleton& skeleton, BlockId block, const std::optional<Breach>& breach) {
  const bool at_fault = breach && std::ranges::count(breach->blocks, block) != 0;
  return fmt::format("  n{} [label=\"{}\"{}];\n", skeleton.labels[block], skeleton.label(block),
                     at_fault ? ", color=red, fontcolor=red" : "");
}

std::string draw_constructs(const Skeleton& skeleton, const std::optional<Breach>& breach) {
  const ir::Dominators dominators(ir::Graph(skeleton.nodes.size(), skeleton.structural_arcs()));
  const Constructs constructs(skeleton, dominators);
  IndexVector<ConstructId, std::string> blocks(constructs.all().size());
  for (const BlockId block : skeleton.nodes.ids())
    blocks[constructs.inside(block)] += draw_block(skeleton, block, breach);
  IndexVector<ConstructId, std::vector<ConstructId>> children(constructs.all().size());
  for (const ConstructId construct : constructs.all().ids())
    if (construct != whole_function)
      children[constructs[construct].parent].push_back(construct);

  std::string text;
  // An empty entry in the work list closes the box of a construct.
  for (std::vector<std::optional<ConstructId>> work{whole_function}; !work.empty();) {
    const std::optional<ConstructId> id = work.back();
    work.pop_back();
    if (!id) {
      text += "  }\n";
      continue;
    }
    const Construct& construct = constructs[*id];
    text += fmt::format("  subgraph cluster_{}_{} {{ label=\"{} {}\"; color=gray; fontcolor=gray30;\n{}",
                        skeleton.labels[ir::entry_block], index(*id), name(construct.kind),
                        id == whole_function ? skeleton.name : skeleton.label(construct.head), blocks[*id]);
    work.emplace_back();
    work.insert(work.end(), children[*id].rbegin(), children[*id].rend());
  }
  return text;
}

std::string draw_edges(const Skeleton& skeleton, const std::optional<Breach>& breach) {
  std::string text;
  const auto draw = [&](BlockId from, BlockId to, std::string_view style) {
    const bool at_fault = breach && breach->edge && breach->edge->from == from && breach->edge->to == to;
    text += fmt::format("  n{} -> n{} [{}{}];\n", skeleton.labels[from], skeleton.labels[to], style,
                        at_fault ? ", color=red, penwidth=3" : "");
  };
  for (const BlockId block : skeleton.nodes.ids()) {
    for (const BlockId target : skeleton.branches.successors(block))
      draw(block, target, "style=solid");
    if (const auto merge = skeleton.nodes[block].merge)
      draw(block, *merge, "style=dashed, label=merge");
    if (const auto target = skeleton.nodes[block].continue_target)
      draw(block, *target, "style=dotted, label=continue");
  }
  return text;
}

} // namespace

std::string to_dot(const Module& module, const std::optional<Breach>& breach) {
  std::string text = "digraph constructs {\n  node [shape=box];\n";
  if (breach)
    text += fmt::format("  label=\"{}\"; fontcolor=red;\n", to_string(*breach));
  // A wrong version is the fault of no one function.
  const bool in_function = breach && breach->rule != Rule::Version;
  for (const Function& function : in_function ? module.functions().subspan(breach->function, 1) : module.functions()) {
    // A function whose operands name no blocks has no graph to draw.
    if (const auto skeleton = Skeleton::of(module, function); skeleton && !function.blocks.empty())
      text += draw_constructs(*skeleton, breach) + draw_edges(*skeleton, breach);
  }
  return text + "}\n";
}

} // namespace ravel::spirv

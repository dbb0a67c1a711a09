#include "harness/findings/picture.h"

#include "ir/interpreter.h"
#include "ir/print.h"

#include <fmt/core.h>

#include <set>

namespace ravel::harness {
namespace {

using namespace ir;

struct LanePath final : Observer {
  void on_block(FunctionId function, BlockId block) override { blocks.emplace(function, block); }
  void on_edge(FunctionId function, BlockId block, uint32_t edge) override { ++edges[{function, block, edge}]; }

  std::set<std::pair<FunctionId, BlockId>> blocks;
  std::map<std::tuple<FunctionId, BlockId, uint32_t>, uint32_t> edges;
};

} // namespace

// Nothing in a case's text needs escaping in a label: names hold only letters, digits, `_` and `.`.
std::string to_dot(const Case& subject, uint32_t lane) {
  LanePath path;
  [[maybe_unused]] const auto finished = run_lane(subject, lane, {.observer = &path});
  std::string text = fmt::format("digraph case {{\n  label=\"path of lane {}\"; fontname=monospace;\n"
                                 "  node [shape=box, fontname=monospace, fontsize=10];\n  edge [fontsize=10];\n",
                                 lane);
  for (FunctionId id : subject.program.functions.ids()) {
    const Function& function = subject.program.functions[id];
    const auto node = [&](BlockId block) { return fmt::format("f{}b{}", index(id), index(block)); };
    text += fmt::format("  subgraph cluster{} {{\n    label=\"@{}\"; labelloc=t;\n", index(id), function.name);
    for (BlockId from : function.blocks.ids()) {
      const Block& block = function.blocks[from];
      std::string label = print_header(function, from) + ":\\l";
      for (const Instruction& instruction : block.instructions)
        label += "  " + print(subject.program, function, instruction) + "\\l";
      text += fmt::format("    {} [label=\"{}  {}\\l\"{}];\n", node(from), label, print(block.terminator),
                          path.blocks.contains({id, from}) ? ", style=filled, fillcolor=\"#fdeeee\"" : "");
      for (uint32_t edge = 0; edge < block.terminator.edges.size(); ++edge) {
        const uint32_t times = path.edges[{id, from, edge}];
        text += fmt::format("    {} -> {}{};\n", node(from), node(block.terminator.edges[edge].target),
                            times == 0 ? "" : fmt::format(" [color=red, penwidth=2, label=\" {}x\"]", times));
      }
      for (const auto& declared : {block.merge, block.continue_target})
        if (declared)
          text += fmt::format("    {} -> {} [style=dotted];\n", node(from), node(*declared));
    }
    text += "  }\n";
  }
  return text + "}\n";
}

} // namespace ravel::harness

#include "oracles/triage/entry_shapes.h"

#include "ir/cycles.h"
#include "support/text.h"

#include <algorithm>
#include <deque>

namespace ravel::triage {
namespace {

using ir::Shape;

constexpr std::string_view input_shapes_line = "\nthe pass's input has the shapes:";
/// Enough for most reduced cases, and it keeps a large one cheap.
constexpr size_t max_headers = 32;

ir::Function without_edges_to(ir::BlockId header, const ir::Cycle& cycle, ir::Function function) {
  const ir::BlockId exit = function.blocks.add({.terminator = ir::Terminator::ret({})});
  for (const ir::BlockId block : cycle.blocks)
    for (ir::Edge& edge : function.blocks[block].terminator.edges)
      edge.target = edge.target == header ? exit : edge.target;
  return function;
}

void add_shapes(const ir::Function& opened, ir::ShapeSet& found) {
  const ir::ShapeSet nested = graph_shapes(opened);
  for (const Shape shape : {Shape::EntrySelfLoop, Shape::BranchToTwoEntries, Shape::LatchToTwoEntries})
    found.insert_if(nested.contains(shape), shape);
}

/// Any entry may be the header, since a pass may have swapped a branch's edges. This gets only a few levels down.
void try_every_header(const ir::Function& function, ir::ShapeSet& found) {
  std::deque<ir::Function> opened{function};
  for (size_t next = 0; next < opened.size(); ++next) {
    add_shapes(opened[next], found);
    const ir::Cycles cycles(control_flow_graph(opened[next]));
    for (const ir::Cycle& cycle : cycles.all())
      for (const ir::BlockId header : cycle.entries)
        if (cycle.irreducible() && opened.size() <= max_headers)
          opened.push_back(without_edges_to(header, cycle, opened[next]));
  }
}

/// LLVM's header is the entry that a depth-first search meets first, taking each block's last edge first.
void follow_llvms_headers(ir::Function function, ir::ShapeSet& found) {
  std::vector<ir::BlockId> preorder;
  IndexVector<ir::BlockId, bool> met(function.blocks.size());
  for (std::vector pending{ir::entry_block}; !pending.empty();) {
    const ir::BlockId block = pending.back();
    pending.pop_back();
    if (met[block])
      continue;
    met[block] = true;
    preorder.push_back(block);
    for (const ir::Edge& edge : function.blocks[block].terminator.edges)
      pending.push_back(edge.target);
  }
  for (size_t opened = 0; opened < max_headers; ++opened) {
    const ir::Cycles cycles(control_flow_graph(function));
    const auto cycle = std::ranges::find_if(cycles.all(), &ir::Cycle::irreducible);
    if (cycle == cycles.all().end())
      return;
    function = without_edges_to(*std::ranges::find_first_of(preorder, cycle->entries), *cycle, std::move(function));
    add_shapes(function, found);
  }
}

} // namespace

ir::ShapeSet entry_shapes(const ir::Function& function) {
  ir::Function graph = function;
  for (ir::Block& block : graph.blocks)
    block.instructions.clear();
  ir::ShapeSet found;
  try_every_header(graph, found);
  follow_llvms_headers(graph, found);
  return found;
}

void add_input_shapes(oracles::Outcome& failure, ir::ShapeSet shapes) {
  if (!shapes.empty())
    failure.detail += input_shapes_line;
  for (const Shape shape : shapes.list())
    failure.detail += fmt::format(" {}", name(shape));
}

ir::ShapeSet with_input_shapes(ir::ShapeSet shapes, const oracles::Outcome& failure) {
  const size_t start = failure.detail.find(input_shapes_line);
  if (start != std::string::npos)
    for (const std::string& word : split(first_line(failure.detail.substr(start + input_shapes_line.size())), ' '))
      if (const auto shape = ir::find_shape(word))
        shapes.insert(*shape);
  return shapes;
}

} // namespace ravel::triage

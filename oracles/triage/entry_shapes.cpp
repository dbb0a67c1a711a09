#include "oracles/triage/entry_shapes.h"

#include "ir/cycles.h"
#include "support/text.h"

#include <deque>

namespace ravel::triage {
namespace {

using ir::Shape;

constexpr std::string_view input_shapes_line = "\nthe pass's input has the shapes:";
/// Enough for most reduced cases, and it keeps a large one cheap.
constexpr size_t max_headers = 48;

ir::Function without_edges_to(ir::BlockId header, const ir::Cycle& cycle, ir::Function function) {
  const ir::BlockId exit = function.blocks.add({.terminator = ir::Terminator::ret({})});
  for (const ir::BlockId block : cycle.blocks)
    for (ir::Edge& edge : function.blocks[block].terminator.edges)
      edge.target = edge.target == header ? exit : edge.target;
  return function;
}

} // namespace

ir::ShapeSet entry_shapes(const ir::Function& function) {
  std::deque<ir::Function> opened{function};
  for (ir::Block& block : opened[0].blocks)
    block.instructions.clear();
  ir::ShapeSet found;
  for (size_t next = 0; next < opened.size(); ++next) {
    const ir::ShapeSet nested = graph_shapes(opened[next]);
    for (const Shape shape : {Shape::EntrySelfLoop, Shape::BranchToTwoEntries, Shape::LatchToTwoEntries})
      found.insert_if(nested.contains(shape), shape);
    const ir::Cycles cycles(control_flow_graph(opened[next]));
    for (const ir::Cycle& cycle : cycles.all())
      for (const ir::BlockId header : cycle.entries)
        if (cycle.irreducible() && opened.size() <= max_headers)
          opened.push_back(without_edges_to(header, cycle, opened[next]));
  }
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

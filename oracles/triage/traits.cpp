#include "oracles/triage/traits.h"

#include "ir/cycles.h"
#include "pipeline/resume/lower.h"

#include <algorithm>
#include <deque>

namespace ravel::triage {
namespace {

using ir::Shape;

/// Enough for most reduced cases, and it keeps a large one cheap.
constexpr size_t max_headers = 48;

ir::Function without_edges_to(ir::BlockId header, const ir::Cycle& cycle, ir::Function function) {
  const ir::BlockId exit = function.blocks.add({.terminator = ir::Terminator::ret({})});
  for (const ir::BlockId block : cycle.blocks)
    for (ir::Edge& edge : function.blocks[block].terminator.edges)
      edge.target = edge.target == header ? exit : edge.target;
  return function;
}

/// LLVM takes one entry of an irreducible cycle for its header, and nests in it the cycles that avoid that block alone,
/// and so on within those. These are the shapes of entries that it may so meet.
ir::ShapeSet shapes_under_one_header(const ir::Function& function) {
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

ir::ShapeSet shapes_met(const ir::Case& subject) {
  ir::ShapeSet shapes = shapes_of(subject);
  if (shapes.contains(Shape::Irreducible))
    for (const ir::Function& function : subject.program.functions)
      shapes.insert(shapes_under_one_header(function));
  return shapes;
}

} // namespace

bool Traits::subset_of(const Traits& other) const {
  return shapes.subset_of(other.shapes) && std::ranges::includes(other.ops, ops);
}

Traits traits_of(const ir::Case& subject) {
  Traits traits{shapes_met(subject)};
  for (const ir::Function& function : subject.program.functions)
    for (const ir::Block& block : function.blocks)
      for (const ir::Instruction& instruction : block.instructions)
        traits.ops.insert(instruction.op);
  if (!traits.shapes.contains(Shape::Yield))
    return traits;
  if (Result<ir::Program> lowered = resume::lower(subject.program)) {
    ir::Case resumed = subject;
    resumed.program = *std::move(lowered);
    traits.shapes.insert(shapes_met(resumed));
  }
  return traits;
}

} // namespace ravel::triage

#include "oracles/triage/traits.h"

#include "oracles/triage/entry_shapes.h"
#include "pipeline/resume/lower.h"

#include <algorithm>

namespace ravel::triage {
namespace {

using ir::Shape;

ir::ShapeSet shapes_met(const ir::Case& subject) {
  ir::ShapeSet shapes = shapes_of(subject);
  if (shapes.contains(Shape::Irreducible))
    for (const ir::Function& function : subject.program.functions)
      shapes.insert(entry_shapes(function));
  return shapes;
}

} // namespace

bool Traits::subset_of(const Traits& other) const {
  return shapes.subset_of(other.shapes) && std::ranges::includes(other.ops, ops);
}

Traits traits_of(const ir::Case& subject, const ir::Settings& settings) {
  Traits traits{shapes_met(subject)};
  for (const ir::Function& function : subject.program.functions)
    for (const ir::Block& block : function.blocks)
      for (const ir::Instruction& instruction : block.instructions)
        traits.ops.insert(instruction.op);
  const auto yield = settings.find("yield");
  if (!traits.shapes.contains(Shape::Yield) || (yield != settings.end() && yield->second == "barrier"))
    return traits;
  if (Result<ir::Program> lowered = resume::lower(subject.program)) {
    ir::Case resumed = subject;
    resumed.program = *std::move(lowered);
    traits.shapes.insert(shapes_met(resumed));
  }
  return traits;
}

} // namespace ravel::triage

#pragma once

#include "ir/shapes.h"

#include <set>

namespace ravel::triage {

/// What a case has, or what a known issue asks of one.
struct Traits {
  ir::ShapeSet shapes;
  std::set<ir::Op> ops;

  bool empty() const { return shapes.empty() && ops.empty(); }
  bool subset_of(const Traits& other) const;
};

/// What a target may have met. That includes the shapes that the case has once its yields are lowered: a yield in a
/// loop, for one, reaches a compiler as an irreducible cycle. It also includes those of the cycles as LLVM nests them.
/// With `yield=barrier` in the settings, nothing is lowered.
Traits traits_of(const ir::Case& subject, const ir::Settings& settings);
/// An input that is not a case has none.
inline Traits traits_of(const std::optional<ir::Case>& subject, const ir::Settings& settings) {
  return subject ? traits_of(*subject, settings) : Traits();
}

} // namespace ravel::triage

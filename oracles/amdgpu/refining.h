#pragma once

#include "oracles/plan.h"

namespace ravel::amdgpu {

/// A judge of the IR between the backend's passes. If a module does not pass as it stands, it is judged again with two
/// of the backend's idioms refined. Each refinement picks one of the behaviours that the IR allows, so a module that is
/// wrong with them is also wrong without.
///
/// - `amdgpu-late-codegenprepare` pads a short vector with poison and casts it to an integer. By the rules of the IR,
///   that whole integer is poison, but instruction selection keeps the other elements. The padding becomes zeros, or
///   that pass would take the blame for every fault after it.
/// - An integer division is expanded into an approximate reciprocal and fast-math operations, which the evaluator does
///   not run. They become exact, or no later pass could be blamed in a module that divides.
oracles::Judge with_refinements(oracles::Judge evaluate);

} // namespace ravel::amdgpu

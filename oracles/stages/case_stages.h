#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

// The stages from case to case with which every oracle for a target without yields, or with structured control flow,
// starts its plan. Each verifies its output, and evaluates it against the input's reference run. The input must
// outlive them.

/// Named `resume`. Its oracle's limits must have `recursive_yields` off. A frame that is too large is a skip.
Stage resume_stage(const Input& input, Owner owner = Owner::Ravel);
/// Named `structured`. Nesting beyond SPIR-V's limit is a skip.
Stage structured_stage(const Input& input, Owner owner = Owner::Ravel);

/// The steps that a lane of their output may take.
constexpr uint64_t lowered_step_budget = 1000 * ir::max_steps;

/// How a program fails if the interpreter stops on it, and not on its original.
Kind kind_of(ir::Stop::Reason reason);
/// Runs such output on the reference interpreter, and compares its traces with the input's.
Outcome evaluate_case(const ir::Case& lowered, const Input& input);

} // namespace ravel::oracles

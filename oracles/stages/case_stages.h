#pragma once

#include "oracles/oracle.h"
#include "pipeline/resume/lower.h"

namespace ravel::oracles {

// The stages from case to case with which every oracle for a target without yields, or with structured control flow,
// starts its plan. Each verifies its output, and evaluates it against the input's reference run. The input must
// outlive them.

/// Named `resume`. A frame that is too large is a skip.
Stage resume_stage(const Input& input, resume::Storage storage, Owner owner = Owner::Ravel);
/// `frame`, which says where that stage keeps what lives across a yield.
SettingSpec frame_setting();
resume::Storage chosen_storage(const Settings& settings);
/// A target's limits, with those that the stage adds under these settings.
ir::Limits with_lowered_yields(ir::Limits limits, const Settings& settings);

/// Named `structured`. Nesting beyond SPIR-V's limit is a skip.
Stage structured_stage(const Input& input, Owner owner = Owner::Ravel);

/// The steps that a lane of their output may take.
constexpr uint64_t lowered_step_budget = 1000 * ir::max_steps;

/// How a program fails if the interpreter stops on it, and not on its original.
Kind kind_of(ir::Stop::Reason reason);
/// Runs such output on the reference interpreter, and compares its traces with the input's.
Outcome evaluate_case(const ir::Case& lowered, const Input& input);

} // namespace ravel::oracles

#pragma once

#include "oracles/oracle.h"
#include "pipeline/resume/lower.h"

namespace ravel::oracles {

// The stages from case to case with which every oracle for a target without yields, or with structured control flow,
// starts its plan. Each verifies its output, and evaluates it against the input's reference run. The input must
// outlive them.

/// The stage `resume`, which lowers yields. A frame that is too large is a skip.
Stage resume_stage(const Input& input, resume::Storage storage, Owner owner = Owner::Ravel);
/// The setting `frame`, which says where the stage `resume` keeps what lives across a yield.
SettingSpec frame_setting();
resume::Storage chosen_storage(const Settings& settings);
/// A target's limits, with those that the stage `resume` adds under these settings.
ir::Limits with_lowered_yields(ir::Limits limits, const Settings& settings);

/// The setting `lanes`, which says whether a campaign's cases have lanes that interact.
SettingSpec lanes_setting();
/// Draws the setting `lanes` unless it is given, and says whether lanes interact.
bool draw_interacting(Choices& choices, Settings& settings);
ir::Limits with_chosen_lanes(ir::Limits limits, const Settings& settings);

/// The features that a case may not have if it is structurized for a target that ignores declarations. The structurizer
/// keeps each lane's trace, and not which lanes are together.
constexpr ir::Features meeting_features{ir::Feature::ExactWaves, ir::Feature::Reconvergence, ir::Feature::Shared};

/// The stage `structured`, which runs the structurizer. Nesting beyond SPIR-V's limit is a skip. Where lanes meet, the
/// caller must check that they still do.
Stage structured_stage(const Input& input, Owner owner = Owner::Ravel);

/// The steps that a lane may take in the output of these stages.
constexpr uint64_t lowered_step_budget = 1000 * ir::max_steps;

/// The kind of failure of a program on which the interpreter stops, although it did not on the original.
Kind kind_of(ir::Stop::Reason reason);
/// Runs the output of one of these stages on the reference interpreter, and compares its traces with the input's.
Outcome evaluate_case(const ir::Case& lowered, const Input& input);

} // namespace ravel::oracles

#pragma once

#include "oracles/spirv/evaluator/judge.h"
#include "oracles/spirv/tools/artifact.h"
#include "oracles/stages/case_stages.h"
#include "pipeline/spirv/emitter/emit.h"

// What the oracles that emit SPIR-V share. Inputs and toolchains must outlive the stages.

namespace ravel::spirv {

/// The settings `spirv`, `values`, `order` and `hints`: what the emitter may vary.
std::vector<oracles::SettingSpec> emit_settings();
EmitOptions emit_options(const oracles::Settings& settings);

/// The setting `input`: whether a campaign's cases get their structure from the structurizer or from their generator.
oracles::SettingSpec input_setting();
oracles::Source input_source(const oracles::Settings& settings);

/// What the emitter can take.
constexpr ir::Limits emit_limits{.features = emitted_features,
                                 .recursion = false,
                                 .indirect_calls = false,
                                 .recursive_yields = false,
                                 .subgroups = true};
/// `limits`, narrowed for the version of SPIR-V that the settings name. `reconverges` says whether the target has
/// maximal reconvergence.
ir::Limits limits_for(const oracles::Settings& settings, bool reconverges, ir::Limits limits = emit_limits);

/// The stage `spirv`, from a case with declarations to a module. It neither verifies nor evaluates.
oracles::Stage emit_stage(const EmitOptions& options);

/// The stages from any case to a valid module: `resume`, `structured`, then `spirv`, verified and evaluated. A case
/// whose declarations are valid needs only the last, which structures it afresh if the linked spirv-val disputes them.
/// With barriers there is no `resume`.
std::vector<oracles::Stage> stages_to_module(const oracles::Input& input, const EmitOptions& options,
                                             const Toolchain& toolchain,
                                             resume::Storage frame = resume::Storage::Values);

/// Passes a compiler's output if both validators accept it. It is invalid output if either rejects it, but a complaint
/// about control flow is undecided unless the in-tree validator is sure that a rule is broken: spirv-val rejects some
/// valid graphs.
oracles::Outcome validate_output(const oracles::Artifact& artifact, const Toolchain& toolchain,
                                 const std::string& environment);

/// `judge_traces` on a valid artifact.
oracles::Outcome evaluate_module(const oracles::Artifact& artifact, const oracles::Input& input,
                                 const BlockWatcher& watcher = {});

/// `judge_traces_for_driver` on a valid artifact.
oracles::Outcome evaluate_for_driver(const oracles::Artifact& artifact, const oracles::Input& input);

/// The stage `spirv`, from a user's `.spv` or `.spvasm` to a module.
oracles::Stage file_stage(const oracles::Input& input, const Toolchain& toolchain);

/// Runs all the stages without their checks, as a reproducer needs.
oracles::OrOutcome<oracles::ArtifactPtr> transform(std::span<const oracles::Stage> stages, const oracles::Input& input);

} // namespace ravel::spirv

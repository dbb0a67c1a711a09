#pragma once

// The settings `groups` and `buffers`, which say how a file's shader is dispatched.

#include "oracles/spirv/evaluator/judge.h"

namespace ravel::spirv {

std::vector<oracles::SettingSpec> run_setting_specs();
/// Nothing if no buffers are given.
Result<std::optional<ShaderRun>> read_run(const oracles::Settings& settings);
/// The same settings, with those two for this run.
oracles::Settings with_run(oracles::Settings settings, const ShaderRun& run);

/// A case's dispatch, with the buffers of pipeline/buffers.h.
ShaderRun run_of(const ir::Case& subject);
/// The same for a module with so many words of plain stores, which start as `filling`.
ShaderRun run_of(const ir::Case& subject, uint32_t output_words, uint32_t filling);

} // namespace ravel::spirv

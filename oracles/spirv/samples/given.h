#pragma once

// The settings `groups` and `buffers`, which say how a file's shader is dispatched.

#include "oracles/spirv/evaluator/judge.h"

namespace ravel::spirv {

/// As much of a dispatch as the user has chosen.
struct Given {
  std::optional<ir::Dimensions> group_count;
  std::map<Binding, std::vector<uint32_t>> buffers;

  static Given of(const ShaderRun& run);
};

std::vector<oracles::SettingSpec> run_setting_specs();
Result<Given> read_given(const oracles::Settings& settings);

/// The same settings, with `groups` and `buffers` set for this run. A buffer that has an entry in `spellings` is
/// written as that entry.
oracles::Settings with_run(oracles::Settings settings, const ShaderRun& run,
                           const std::map<Binding, std::string>& spellings = {});

} // namespace ravel::spirv

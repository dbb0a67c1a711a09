#pragma once

#include "oracles/amdgpu/options.h"
#include "pipeline/source/emit.h"

namespace ravel::opencl {

/// The oracle's settings, as its stages need them.
struct Options {
  /// The optimisation level, as in `-O2`.
  std::string level;
  /// The language standard, as in `-cl-std=CL2.0`, or empty for Clang's default.
  std::string standard;
  /// Whether a chip that has waves of 32 lanes is to use 64.
  bool wide_waves = false;
  /// All that Clang is told, apart from its input and output.
  std::vector<std::string> words;
  source::Style style = source::Style::Flat;
  /// The settings with which the `amdgpu` oracle would run the same backend, and the options that it reads from them.
  oracles::Settings backend_settings;
  amdgpu::Options backend;
};

std::vector<oracles::SettingSpec> setting_specs();
/// Every setting must be present.
Options read_options(const oracles::Settings& settings);

} // namespace ravel::opencl

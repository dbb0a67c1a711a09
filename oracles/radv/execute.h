#pragma once

#include "oracles/amdgpu/loader/machine.h"
#include "oracles/radv/chips.h"
#include "oracles/spirv/samples/samples.h"

namespace ravel::radv {

/// What the compiler's program has printed for a module, and where it is to run.
struct Compiled {
  amdgpu::Machine& machine;
  std::string output;
  const Family& family;
  const spirv::Module& module;
  std::function<void(std::string_view)> log;
};

/// Skips a shader that RADV or Ravel's launcher cannot take.
oracles::OrOutcome<void> check_fits(const spirv::Interface& interface);

// Where several choices of input registers fit the code, the code counts as wrong only if it is wrong with each of
// them.

oracles::Outcome execute(const Compiled& code, const oracles::Input& input);
oracles::Outcome execute(const Compiled& code, const spirv::Samples& samples);

} // namespace ravel::radv

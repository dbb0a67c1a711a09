#pragma once

#include "oracles/artifact.h"
#include "oracles/emulator/chip.h"
#include "oracles/llvm/evaluator/launch_demands.h"
#include "oracles/outcome.h"

namespace ravel::amdgpu {

/// What a user's module asks of the chip and of a kernel's launch. LLVM relies on all of it, so a run that broke any
/// would show a bug where there is none.
struct Demands {
  /// Each `target-cpu` attribute in the module. They silently override `llc -mcpu`.
  std::vector<std::string> cpus;
  /// The first part of the triple. Since LLVM 23 it can name a chip or a family, as `amdgpu11.00` does.
  std::string architecture;
  /// Each `target-features` attribute in the module.
  std::vector<std::string> features;
  llvm_ir::LaunchDemands launch;

  Result<> allow(std::string_view cpu) const;
  /// The lanes in a wave once the module is compiled with these features too, or 0 if that is in doubt.
  uint32_t wave_size(const Chip& chip, std::string_view more_features) const;
};

/// Reads the demands for one kernel, which the module must define.
oracles::OrOutcome<Demands> read_demands(const oracles::Artifact& module, const std::string& kernel);

} // namespace ravel::amdgpu

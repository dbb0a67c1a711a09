#pragma once

#include "ir/case.h"
#include "ir/limits.h"
#include "oracles/artifact.h"
#include "oracles/outcome.h"

namespace ravel::amdgpu {

/// What a user's module asks of the chip and of a kernel's launch. LLVM relies on all of it, so a run that broke any
/// would show a bug where there is none.
struct Demands {
  /// Each `target-cpu` attribute in the module. They silently override `llc -mcpu`.
  std::vector<std::string> cpus;
  /// The first part of the triple. Since LLVM 23 it can name a chip or a family, as `amdgpu11.00` does.
  std::string architecture;
  /// `reqd_work_group_size`.
  std::optional<ir::Dimensions> group_size;
  /// `amdgpu-flat-work-group-size`.
  uint32_t min_group_lanes = 1;
  uint32_t max_group_lanes = ir::max_group_lanes;
  /// `amdgpu-max-num-workgroups`. Zero sets no limit.
  ir::Dimensions max_group_count{};

  Result<> allow(std::string_view cpu) const;
  Result<> allow(const ir::Launch& launch) const;
  /// The nearest launch that is allowed.
  ir::Launch fit(ir::Launch launch) const;
};

/// The module must define the kernel.
oracles::OrOutcome<Demands> read_demands(const oracles::Artifact& module, const std::string& kernel);

} // namespace ravel::amdgpu

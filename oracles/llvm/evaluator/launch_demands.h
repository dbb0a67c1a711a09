#pragma once

#include "ir/case.h"
#include "ir/limits.h"
#include "support/result.h"

#include <optional>

namespace llvm {
class Function;
}

namespace ravel::llvm_ir {

/// What a function asks of the launch that it runs in. LLVM relies on all of it, so a run that broke any would show a
/// bug where there is none.
struct LaunchDemands {
  /// This comes from `reqd_work_group_size`.
  std::optional<ir::Dimensions> group_size;
  /// These come from `amdgpu-flat-work-group-size`.
  uint32_t min_group_lanes = 1;
  uint32_t max_group_lanes = ir::max_group_lanes;
  /// This comes from `amdgpu-max-num-workgroups`. Zero sets no limit.
  ir::Dimensions max_group_count{};

  Result<> allow(const ir::Launch& launch) const;
  /// The nearest launch that is allowed.
  ir::Launch fit(ir::Launch launch) const;
};

LaunchDemands read_launch_demands(const llvm::Function& function);

} // namespace ravel::llvm_ir

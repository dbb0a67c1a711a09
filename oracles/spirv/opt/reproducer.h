#pragma once

#include "oracles/spirv/tools/shader_run.h"
#include "oracles/spirv/tools/toolchain.h"

namespace ravel::spirv {

/// Wrong code can be shown only if there is a `run`.
oracles::OrOutcome<oracles::Reproducer> optimizer_reproducer(const Toolchain& toolchain,
                                                             const oracles::Request& request, const std::string& module,
                                                             const std::string& environment,
                                                             const std::optional<ShaderRun>& run,
                                                             const oracles::Outcome& failure);

} // namespace ravel::spirv

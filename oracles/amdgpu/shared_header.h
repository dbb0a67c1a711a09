#pragma once

#include "oracles/artifact.h"

namespace ravel::amdgpu {

/// Whether a block of the module has back edges from two blocks. The backend runs each as a loop of its own, while its
/// analyses see one, so it helps to know this of a wrong result.
bool has_shared_header(const oracles::Artifact& module);

} // namespace ravel::amdgpu

#pragma once

#include "oracles/opencl/compilation.h"

namespace ravel::opencl {

/// The plan that leads from the input to the emulator. The build and the request must outlive the plan.
///
/// The stages `clang`, `optimized` and `amdgpu` are the parts of one command, and its code is what is judged. So each
/// of their outputs remembers the source, and the last stage compiles that. The optimized IR is made only if a blame
/// asks for it. A stage that is given plain IR goes on from there.
oracles::Plan make_plan(Build& build, const oracles::Request& request);

} // namespace ravel::opencl

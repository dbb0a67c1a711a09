#pragma once

#include "oracles/opencl/compilation.h"

namespace ravel::opencl {

/// The source, which stays standard OpenCL C, with Clang's command and the built-in functions in its comments. Wrong
/// code also gets a host program and, if the circumstances are `thorough`, the evidence that its instructions are
/// wrong.
oracles::Reproducer make_reproducer(Compilation& compilation, const std::string& source,
                                    const oracles::Circumstances& circumstances);

} // namespace ravel::opencl

#pragma once

#include "oracles/opencl/compilation.h"

namespace ravel::opencl {

/// Whether a case's source does what the case does. Ravel has no parser of OpenCL C, so it asks each Clang on this
/// machine. The source passes if the IR of any front end does, and fails if two give wrong IR and none gives right IR.
/// One wrong reading alone may be that Clang's fault or Ravel's, and is `undecided`.
oracles::Outcome judge_source(Compilation& compilation, const std::string& source);

/// Names the pass of Clang's own pipeline after which the IR is first wrong, by bisection.
std::optional<oracles::Outcome> blame_optimizer(const Compilation& compilation, const Unit& unit,
                                                oracles::Outcome failure);

/// Whether a module also fails when LLVM's backend compiles it outside Clang. Only then does an experiment with that
/// backend say anything about Clang's failure.
bool fails_outside_clang(const Compilation& compilation, const std::string& module);

} // namespace ravel::opencl

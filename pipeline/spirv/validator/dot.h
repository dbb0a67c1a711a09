#pragma once

#include "pipeline/spirv/validator/module.h"
#include "pipeline/spirv/validator/rules.h"

namespace ravel::spirv {

/// A Graphviz drawing with a box round each construct. With a breach it shows that function, and the blocks and edge at
/// fault in red; otherwise every function.
std::string to_dot(const Module& module, const std::optional<Breach>& breach);

} // namespace ravel::spirv

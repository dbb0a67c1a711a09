#pragma once

#include "oracles/oracle.h"

namespace ravel::vulkan {

/// A standalone AmberScript that dispatches a module once for each of the inputs, and expects their traces.
oracles::OrOutcome<oracles::Reproducer> amber_script(const oracles::Artifact& artifact,
                                                     std::span<const oracles::Input> inputs);

} // namespace ravel::vulkan

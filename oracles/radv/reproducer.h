#pragma once

#include "oracles/radv/driver.h"
#include "oracles/spirv/samples/samples.h"

namespace ravel::radv {

/// A script that has Amber compile the module, and for wrong code run it, with the driver's listings as exhibits.
oracles::OrOutcome<oracles::Reproducer> reproducer(Driver& driver, const Options& options, const oracles::Input& input,
                                                   const oracles::Artifact& module, const spirv::Samples* samples,
                                                   const oracles::Outcome& failure);

} // namespace ravel::radv

#pragma once

#include "oracles/input_file.h"
#include "oracles/oracle.h"

namespace ravel::amdgpu {

/// The checks that a file of LLVM IR asks for, by its `RUN:` lines, its triple and its functions' attributes.
///
/// Where Ravel can run the file's own code there is one check for each way to compile it. Elsewhere there are two: one
/// compiles the file as it is, and the other runs what it can on the nearest chip, for HSA.
Result<std::vector<oracles::FileSettings>> settings_in_file(const oracles::InputFile& file,
                                                            const oracles::Settings& chosen);

} // namespace ravel::amdgpu

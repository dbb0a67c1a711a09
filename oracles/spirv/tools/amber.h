#pragma once

#include "oracles/oracle.h"

namespace ravel::spirv {

/// The AmberScript that dispatches the shader called `shader` for a case, and expects its traces. Its names end in
/// `number`.
std::string amber_dispatch(const oracles::Input& input, size_t number);

} // namespace ravel::spirv

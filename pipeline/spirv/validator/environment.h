#pragma once

#include "support/result.h"

#include <cstdint>
#include <string_view>

namespace ravel::spirv {

/// The version word of the newest SPIR-V that an environment takes. The names are those of SPIRV-Tools' `--target-env`.
Result<uint32_t> newest_version(std::string_view environment);

} // namespace ravel::spirv

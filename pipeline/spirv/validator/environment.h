#pragma once

#include "support/result.h"

#include <cstdint>
#include <string_view>

namespace ravel::spirv {

/// The version word of the newest SPIR-V that an environment takes. The names are those of SPIRV-Tools' `--target-env`.
Result<uint32_t> newest_version(std::string_view environment);

/// The environment that assembly names in a comment, as in `; env: spv1.3` or the disassembler's `; Version: 1.3`.
/// Without one, that of the newest version.
std::string environment_of_text(std::string_view text);

} // namespace ravel::spirv

#pragma once

#include "oracles/emulator/kernel.h"
#include "support/result.h"

namespace ravel::amdgpu {

/// Lays out a relocatable code object, as `llc -filetype=obj` writes it, and finds one of its kernels. No linker is
/// needed so long as it defines every symbol that it uses. An error's message holds no names, so that like errors can
/// be counted together.
Result<Kernel> load_kernel(std::string_view object, std::string_view name, const Chip& chip);

} // namespace ravel::amdgpu

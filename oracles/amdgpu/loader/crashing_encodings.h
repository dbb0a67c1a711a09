#pragma once

#include "oracles/emulator/decoder.h"

namespace ravel::amdgpu {

/// Whether some release of LLVM crashes in decoding or printing the instruction that starts these bytes. There must be
/// at least 16 bytes.
bool crashes_disassembler(std::string_view bytes, const Chip& chip);

} // namespace ravel::amdgpu

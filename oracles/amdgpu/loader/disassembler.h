#pragma once

#include "oracles/amdgpu/emulator/decoder.h"

namespace ravel::amdgpu {

constexpr std::string_view amdgpu_triple = "amdgcn-amd-amdhsa";

/// LLVM's features for a wave size, as in `+wavefrontsize64`. Empty for the chip's default.
std::string wave_features(Target target);

/// The linked LLVM's disassembler, whichever LLVM made the code.
Disassembler make_disassembler(Target target);

} // namespace ravel::amdgpu

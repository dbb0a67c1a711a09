#pragma once

#include "oracles/emulator/decoder.h"

namespace ravel::amdgpu {

constexpr std::string_view amdgpu_triple = "amdgcn-amd-amdhsa";

/// The linked LLVM's disassembler, which is used whichever LLVM made the code.
Disassembler make_disassembler(Target target);

} // namespace ravel::amdgpu

#pragma once

// The specification's names for SPIR-V's numbers. One that is newer than Ravel's headers is given as in `opcode 6000`.

#include "pipeline/spirv/validator/module.h"

namespace ravel::spirv {

std::string spell(spv::Op opcode);
std::string spell(spv::StorageClass storage);
std::string spell(spv::Capability capability);
std::string spell(spv::BuiltIn builtin);
/// The name of an instruction of GLSL.std.450.
std::string spell_extended(uint32_t instruction);

} // namespace ravel::spirv

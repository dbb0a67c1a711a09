#pragma once

#include "oracles/spirv/evaluator/float_arithmetic.h"

// The approximate instructions of GLSL.std.450, with the errors that Vulkan's tables of precision allow them.

namespace ravel::spirv::evaluator {

/// The function of an instruction. It is null if the instruction is not one of the approximate ones.
FloatArithmetic find_transcendental(uint32_t instruction);

/// The true `value` of an instruction whose precision Vulkan defines as that of a formula.
Real inherited(const Real& formula, double value);

} // namespace ravel::spirv::evaluator

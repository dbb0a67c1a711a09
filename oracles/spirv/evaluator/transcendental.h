#pragma once

#include "oracles/spirv/evaluator/float_arithmetic.h"

// The approximate instructions of GLSL.std.450, with the errors that Vulkan's tables of precision allow them.

namespace ravel::spirv::evaluator {

/// Null if the instruction is not one of them.
FloatArithmetic find_transcendental(uint32_t instruction);

/// The true `value` of an instruction whose precision Vulkan defines as that of a formula.
Real inherited(const Real& formula, double value);

} // namespace ravel::spirv::evaluator

#pragma once

#include "oracles/spirv/evaluator/real.h"

#include <array>
#include <spirv/unified1/spirv.hpp11>

namespace ravel::spirv::evaluator {

/// One component of each operand.
using Reals = std::array<Real, 3>;

/// An op on floats that works component by component. A comparison gives 0 or 1.
using FloatArithmetic = Real (*)(const Reals&);

/// The function of an opcode. It is null if the opcode is not such an op.
FloatArithmetic find_float_arithmetic(spv::Op opcode);
/// Like `find_float_arithmetic`, for an instruction of GLSL.std.450.
FloatArithmetic find_glsl_float_arithmetic(uint32_t instruction);

} // namespace ravel::spirv::evaluator

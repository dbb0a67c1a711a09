#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <spirv/unified1/spirv.hpp11>

namespace ravel::spirv::evaluator {

/// All the bits of a scalar.
constexpr uint64_t ones(uint32_t width) { return ~uint64_t{0} >> (64 - width); }

/// One component of each operand, zero-extended.
struct Scalars {
  std::array<uint64_t, 4> bits{};
  /// The width of the first operand.
  uint32_t width = 32;

  uint64_t operator[](size_t n) const { return bits[n]; }
  int64_t as_signed(size_t n) const { return static_cast<int64_t>(bits[n] << (64 - width)) >> (64 - width); }
};

/// An op on integers or Booleans that works component by component.
struct Arithmetic {
  /// The value of one operand that settles the result, so that the other may be undefined.
  enum class Absorbs : uint8_t { Nothing, Zero, Ones };

  /// Gives the result, or nothing where SPIR-V leaves it undefined. The caller masks the result to the result's width.
  std::optional<uint64_t> (*compute)(const Scalars&) = nullptr;
  Absorbs absorbs = Absorbs::Nothing;
};

/// An op whose result is a struct of two integers or vectors.
struct ExtendedArithmetic {
  Arithmetic low;
  Arithmetic high;
};

/// The row of an opcode. It is null if the opcode is not such an op, or the evaluator lacks it.
const Arithmetic* find_arithmetic(spv::Op opcode);
/// Like `find_arithmetic`, for an instruction of GLSL.std.450.
const Arithmetic* find_glsl_arithmetic(uint32_t instruction);
/// Like `find_arithmetic`, for the ops that also give a carry, a borrow or the high half of a product.
const ExtendedArithmetic* find_extended_arithmetic(spv::Op opcode);

} // namespace ravel::spirv::evaluator

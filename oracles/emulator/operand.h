#pragma once

#include "oracles/emulator/lanes.h"

namespace ravel::amdgpu {

// Scalar registers share one numbering. Up to 127, that numbering is gfx10's encoding.
constexpr uint16_t general_sgprs = 106;
constexpr uint16_t vcc_register = 106;
constexpr uint16_t first_ttmp_register = 108;
constexpr uint16_t m0_register = 124;
constexpr uint16_t exec_register = 126;
constexpr uint16_t flat_scratch_register = 128;
constexpr uint16_t scc_register = 130;
constexpr uint16_t scalar_registers = 131;

// Vector registers also share one numbering: the VGPRs, then the AGPRs.
constexpr uint16_t first_agpr = 256;
constexpr uint16_t vector_registers = 512;

// Flat addresses with these high halves lead to LDS and to scratch.
constexpr uint64_t shared_aperture = uint64_t{0x1000} << 48;
constexpr uint64_t private_aperture = uint64_t{0x2000} << 48;

/// The part of a 32-bit register that an operand stands for.
struct Field {
  uint8_t shift = 0;
  uint8_t width = 32;
  /// As a source, a signed field is sign-extended. As a destination that does not preserve the other bits, its sign
  /// fills the bits above it.
  bool is_signed = false;
  /// Whether, as a destination, it leaves the other bits alone rather than clearing them.
  bool preserves = true;

  bool whole() const { return width == 32; }
  uint32_t mask() const { return static_cast<uint32_t>(low_bits(width)) << shift; }
  uint32_t extract(uint32_t word) const {
    const uint32_t top = word << (32 - shift - width);
    return is_signed ? static_cast<uint32_t>(static_cast<int32_t>(top) >> (32 - width)) : top >> (32 - width);
  }
  Shadowed insert(Shadowed old, Shadowed value) const {
    const uint32_t kept = preserves ? ~mask() : 0;
    const auto placed = [&](uint64_t word) {
      return is_signed && !preserves ? extract(static_cast<uint32_t>(word << shift)) << shift
                                     : (word << shift) & mask();
    };
    return {(old.bits & kept) | placed(value.bits), (old.undefined & kept) | placed(value.undefined)};
  }
};
constexpr Field low_half{.shift = 0, .width = 16};
constexpr Field high_half{.shift = 16, .width = 16};

struct Operand {
  enum class Kind : uint8_t {
    /// `off` or `null`: reads as zero, and discards what is written.
    None,
    Scalar,
    Vector,
    Constant,
    /// 32 bits from the instruction stream. How they widen depends on the instruction.
    Literal,
    /// An inline floating-point constant. `value` holds it as a double.
    Real,
  };

  Kind kind = Kind::None;
  uint8_t words = 1;
  uint16_t number = 0;
  Field field;
  /// The floating-point source modifiers, which LLVM also uses to clear and flip an integer's top bit.
  bool absolute = false;
  bool negated = false;
  uint64_t value = 0;

  bool is_vector() const { return kind == Kind::Vector; }
  bool is_scalar() const { return kind == Kind::Scalar; }
  bool modified() const { return !field.whole() || absolute || negated; }
  /// One register of a range.
  Operand word(uint32_t position) const {
    return {.kind = kind, .number = static_cast<uint16_t>(number + position), .value = value};
  }
};

constexpr Operand scalar_operand(uint32_t number, uint8_t words = 1) {
  return {.kind = Operand::Kind::Scalar, .words = words, .number = static_cast<uint16_t>(number)};
}

} // namespace ravel::amdgpu

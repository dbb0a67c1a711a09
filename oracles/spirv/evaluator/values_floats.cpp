#include "oracles/spirv/evaluator/values.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;

/// A way to keep the components of a vector in the fields of one word.
struct Packing {
  GLSLstd450 pack;
  GLSLstd450 unpack;
  uint32_t field_width;
  /// The value of a field that stands for 1.0, or 0 if the fields are halves.
  double one;
  bool is_signed;
};

constexpr Packing packings[] = {
    {GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, 8, 127, true},
    {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, 8, 255, false},
    {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, 16, 32767, true},
    {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, 16, 65535, false},
    {GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16, 16, 0, false},
};

int64_t sign_extended(uint64_t bits, uint32_t width) { return Scalars{{bits}, width}.as_signed(0); }

Real clamp_to_unit(const Packing& packing, const Real& x) {
  return clamp(x, x.constant(packing.is_signed ? -1 : 0), x.constant(1));
}

Scalar pack_field(const Packing& packing, const Real& x) {
  if (packing.one == 0) {
    const Real half = x.converted(float_format(16));
    return {half.bits(), half.marks};
  }
  const Real field = nearest_integer(clamp_to_unit(packing, x) * x.constant(packing.one));
  return {static_cast<uint64_t>(static_cast<int64_t>(field.value)) & ones(packing.field_width), field.marks};
}

Real unpack_field(const Packing& packing, const FloatFormat& format, Scalar field) {
  if (packing.one == 0) {
    const Real half = Real::from_bits(float_format(16), field.bits, field.marks);
    return half.converted(format);
  }
  const int64_t number = sign_extended(field.bits, packing.is_signed ? packing.field_width : 64);
  const Real x = Real::of(format, static_cast<double>(number), field.marks);
  return clamp_to_unit(packing, x / x.constant(packing.one));
}

Holds holding(uint32_t width) { return width == 16 ? Holds::Halves : width == 32 ? Holds::Single : Holds::LowOfDouble; }

/// Whether the cells were written as a float of the width with which they are read.
bool holds_float(const Cell* cells, uint32_t width) {
  return cells[0].holds == holding(width) &&
         (width != 64 || (cells[1].holds == Holds::HighOfDouble && cells[1].error == cells[0].error));
}

float rounded_up(double size) {
  return size == 0 ? 0 : size < 0x1p127 ? static_cast<float>(std::max(size * (1 + 0x1p-22), 0x1p-126)) : unbounded;
}

} // namespace

Real Values::read_real(Id value, uint32_t component) const {
  const Slot& slot = layout_.slot(value);
  const Scalar scalar = read(value, component);
  if (!slot.type->is_float)
    return Real::of(float_format(64), static_cast<double>(sign_extended(scalar.bits, slot.type->width)),
                    from_bits(scalar.marks));
  const Cell* const cells = cell(slot, component);
  const Cell& first = cells[0];
  Real real = Real::from_bits(format(slot), scalar.bits, scalar.marks);
  if (holds_float(cells, slot.type->width)) {
    if (has_any(first.marks, Marks::Inexact) && !has_any(scalar.marks, Marks::Undefined)) {
      real = Real::from_bits(format(slot), scalar.bits, Marks::None);
      real.marks = Marks::Inexact;
      real.error += first.error;
    }
    real.mass = std::max<double>(real.mass, first.mass);
    real.terms = first.terms;
  }
  if (first.reach != Cell().reach) {
    real.reach = std::max(real.reach, std::ldexp(1.0, first.reach));
    real.grain = std::min(real.grain, std::ldexp(1.0, first.grain));
  }
  return real;
}

void Values::write_real(const Slot& slot, uint32_t component, const Real& real) {
  if (!slot.type->is_float)
    return write(slot, component, {static_cast<uint64_t>(static_cast<int64_t>(real.value)), real.marks});
  write(slot, component, {real.bits(), real.marks});
  const uint32_t width = slot.type->width;
  for (uint32_t n = 0; n < (width == 64 ? 2U : 1U); ++n) {
    Cell& word = cell(slot, component)[n];
    word.holds = n == 0 ? holding(width) : Holds::HighOfDouble;
    word.terms = real.terms & max_terms;
    word.mass = rounded_up(real.mass);
    word.error = rounded_up(real.error);
  }
  if (real.marks == Marks::None && real.reach != 0) {
    cell(slot, component)->reach = static_cast<int8_t>(std::ilogb(real.reach));
    cell(slot, component)->grain = static_cast<int8_t>(std::ilogb(real.grain));
  }
}

void Values::keep_bounds(const Slot& result, uint32_t component, Id operand) {
  const Cell& from = *cell(layout_.slot(operand), component);
  Cell& to = *cell(result, component);
  to.reach = std::max(to.reach, from.reach);
  to.grain = std::min(to.grain, from.grain);
}

bool Values::compute_floats(const Instruction& instruction) {
  const auto operands = instruction.operands;
  const Slot& result = layout_.slot(instruction.result);
  if (const FloatArithmetic arithmetic = find_float_arithmetic(instruction.opcode)) {
    apply(arithmetic, result, operands);
    return true;
  }
  switch (instruction.opcode) {
  case Op::OpFConvert:
    for (uint32_t n = 0; n < result.type->count; ++n) {
      const Real x = read_real(operands[0], n);
      write_real(result, n, x.converted(format(result)));
      keep_bounds(result, n, operands[0]);
    }
    return true;
  case Op::OpConvertSToF:
  case Op::OpConvertUToF:
    convert_to_float(result, operands[0], instruction.opcode == Op::OpConvertSToF);
    return true;
  case Op::OpConvertFToS:
  case Op::OpConvertFToU:
    convert_to_integer(result, operands[0], instruction.opcode == Op::OpConvertFToS);
    return true;
  default:
    return compute_product(instruction);
  }
}

bool Values::compute_extended_floats(uint32_t instruction, const Slot& result, std::span<const Id> operands) {
  if (const FloatArithmetic arithmetic = find_glsl_float_arithmetic(instruction))
    apply(arithmetic, result, operands);
  else if (instruction == GLSLstd450ModfStruct || instruction == GLSLstd450FrexpStruct)
    split(instruction == GLSLstd450FrexpStruct, operands[0], result.part(0), result.part(1));
  else
    return convert_packed(instruction, result, operands[0]) || compute_geometry(instruction, result, operands);
  return true;
}

void Values::apply(FloatArithmetic arithmetic, const Slot& result, std::span<const Id> operands) {
  Reals reals;
  for (uint32_t component = 0; component < result.type->scalars(); ++component) {
    for (size_t n = 0; n < operands.size(); ++n)
      reals.at(n) = read_real(operands[n], component);
    write_real(result, component, arithmetic(reals));
  }
}

void Values::split(bool by_exponent, Id operand, const Slot& first, const Slot& second) {
  for (uint32_t n = 0; n < first.type->count; ++n) {
    const Real x = read_real(operand, n);
    if (by_exponent) {
      int exponent = 0;
      write_real(first, n, x.exact(std::frexp(x.value, &exponent)));
      write_real(second, n, x.exact(std::isfinite(x.value) ? exponent : 0));
    } else {
      double whole = 0;
      const Real fraction = x.exact(std::modf(x.value, &whole));
      const Real integer = whole_number(x, [](double v) { return std::trunc(v); });
      write_real(first, n, fraction.within(x.error + integer.error));
      write_real(second, n, integer);
    }
  }
}

void Values::convert_to_float(const Slot& result, Id operand, bool is_signed) {
  const uint32_t width = layout_.slot(operand).type->width;
  for (uint32_t n = 0; n < result.type->count; ++n) {
    const Scalar x = read(operand, n);
    const bool negative = is_signed && sign_extended(x.bits, width) < 0;
    const uint64_t size = negative ? -x.bits & ones(width) : x.bits;
    // Going through a double would round a 64-bit integer twice.
    const double rounded = result.type->width == 32 ? static_cast<float>(size) : static_cast<double>(size);
    const bool kept = rounded < 0x1p64 && static_cast<uint64_t>(rounded) == size;
    const Real real = Real::of(format(result), negative ? -rounded : rounded, from_bits(x.marks));
    write_real(result, n, kept ? real : real.approximate(real.value).within(real.error));
    keep_bounds(result, n, operand);
  }
}

/// The conversion rounds toward zero, and the result is undefined if that does not fit.
void Values::convert_to_integer(const Slot& result, Id operand, bool is_signed) {
  const double too_large = std::ldexp(1.0, static_cast<int>(result.type->width) - (is_signed ? 1 : 0));
  for (uint32_t n = 0; n < result.type->count; ++n) {
    const Real x = whole_number(read_real(operand, n), [](double v) { return std::trunc(v); });
    const double whole = x.value;
    if (whole < too_large && whole >= (is_signed ? -too_large : 0))
      write(result, n, {whole < 0 ? -static_cast<uint64_t>(-whole) : static_cast<uint64_t>(whole), x.marks});
    else
      write(result, n, {junk_, x.marks | Marks::Undefined});
    keep_bounds(result, n, operand);
  }
}

bool Values::convert_packed(uint32_t instruction, const Slot& result, Id operand) {
  for (const Packing& packing : packings) {
    const uint32_t width = packing.field_width;
    if (instruction == packing.pack) {
      Scalar word;
      for (uint32_t n = 0; n < 32 / width; ++n) {
        const Scalar field = pack_field(packing, read_real(operand, n));
        // Only a half keeps the sign of a zero.
        const Marks of_sign = packing.one == 0 && field.bits % 0x8000 == 0 ? loosened(field.marks) : Marks::None;
        word = {word.bits | (field.bits << (n * width)), word.marks | field.marks | of_sign};
      }
      write(result, 0, word);
      return true;
    }
    if (instruction == packing.unpack) {
      const Scalar word = read(operand);
      for (uint32_t n = 0; n < 32 / width; ++n) {
        const Scalar field{(word.bits >> (n * width)) & ones(width), without(from_bits(word.marks), Marks::OpenSign)};
        write_real(result, n, unpack_field(packing, format(result), field));
      }
      return true;
    }
  }
  return false;
}

} // namespace ravel::spirv::evaluator

#include "oracles/spirv/evaluator/arithmetic.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
using Bits = std::optional<uint64_t>;
using In = const Scalars&;
using enum Arithmetic::Absorbs;

bool divides(In x) { return x[1] != 0 && !(x[1] == ones(x.width) && x[0] == uint64_t{1} << (x.width - 1)); }

/// Vulkan leaves both signed remainders undefined if an operand is negative, and otherwise they agree.
Bits signed_remainder(In x) { return x.as_signed(0) >= 0 && x.as_signed(1) > 0 ? Bits(x[0] % x[1]) : Bits(); }

Bits unsigned_high_product(In x) { return static_cast<uint64_t>((__uint128_t{x[0]} * x[1]) >> x.width); }
Bits signed_high_product(In x) {
  return static_cast<uint64_t>((__int128_t{x.as_signed(0)} * x.as_signed(1)) >> x.width);
}

Bits reverse(In x) {
  uint64_t reversed = 0;
  for (uint32_t n = 0; n < x.width; ++n)
    reversed = (reversed << 1) | ((x[0] >> n) & 1);
  return reversed;
}

bool field_fits(uint64_t offset, uint64_t count, uint32_t width) { return offset <= width && count <= width - offset; }

Bits extract_field(In x, bool is_signed) {
  if (!field_fits(x[1], x[2], x.width))
    return {};
  if (x[2] == 0)
    return 0;
  const auto count = static_cast<uint32_t>(x[2]);
  const Scalars field{{(x[0] >> x[1]) & ones(count)}, count};
  return is_signed ? field.as_signed(0) : field[0];
}

Bits insert_field(In x) {
  if (!field_fits(x[2], x[3], x.width))
    return {};
  if (x[3] == 0)
    return x[0];
  const uint64_t mask = ones(static_cast<uint32_t>(x[3])) << x[2];
  return (x[0] & ~mask) | ((x[1] << x[2]) & mask);
}

/// The position of the highest bit that is set, or -1 if none is.
uint64_t highest_bit(uint64_t bits) { return static_cast<uint64_t>(std::bit_width(bits)) - 1; }

constexpr std::pair<Op, Arithmetic> core_rows[] = {
    {Op::OpIAdd, {[](In x) -> Bits { return x[0] + x[1]; }}},
    {Op::OpISub, {[](In x) -> Bits { return x[0] - x[1]; }}},
    {Op::OpIMul, {[](In x) -> Bits { return x[0] * x[1]; }, Zero}},
    {Op::OpSNegate, {[](In x) -> Bits { return -x[0]; }}},
    {Op::OpUDiv, {[](In x) { return x[1] != 0 ? Bits(x[0] / x[1]) : Bits(); }}},
    {Op::OpUMod, {[](In x) { return x[1] != 0 ? Bits(x[0] % x[1]) : Bits(); }}},
    {Op::OpSDiv, {[](In x) { return divides(x) ? Bits(x.as_signed(0) / x.as_signed(1)) : Bits(); }}},
    {Op::OpSRem, {signed_remainder}},
    {Op::OpSMod, {signed_remainder}},
    {Op::OpBitwiseAnd, {[](In x) -> Bits { return x[0] & x[1]; }, Zero}},
    {Op::OpBitwiseOr, {[](In x) -> Bits { return x[0] | x[1]; }, Ones}},
    {Op::OpBitwiseXor, {[](In x) -> Bits { return x[0] ^ x[1]; }}},
    {Op::OpNot, {[](In x) -> Bits { return ~x[0]; }}},
    {Op::OpShiftLeftLogical, {[](In x) { return x[1] < x.width ? Bits(x[0] << x[1]) : Bits(); }}},
    {Op::OpShiftRightLogical, {[](In x) { return x[1] < x.width ? Bits(x[0] >> x[1]) : Bits(); }}},
    {Op::OpShiftRightArithmetic, {[](In x) { return x[1] < x.width ? Bits(x.as_signed(0) >> x[1]) : Bits(); }}},
    {Op::OpBitCount, {[](In x) -> Bits { return std::popcount(x[0]); }}},
    {Op::OpBitReverse, {reverse}},
    {Op::OpBitFieldUExtract, {[](In x) { return extract_field(x, false); }}},
    {Op::OpBitFieldSExtract, {[](In x) { return extract_field(x, true); }}},
    {Op::OpBitFieldInsert, {insert_field}},
    {Op::OpUConvert, {[](In x) -> Bits { return x[0]; }}},
    {Op::OpSConvert, {[](In x) -> Bits { return x.as_signed(0); }}},
    {Op::OpLogicalAnd, {[](In x) -> Bits { return x[0] & x[1]; }, Zero}},
    {Op::OpLogicalOr, {[](In x) -> Bits { return x[0] | x[1]; }, Ones}},
    {Op::OpLogicalNot, {[](In x) -> Bits { return x[0] == 0; }}},
    {Op::OpLogicalEqual, {[](In x) -> Bits { return x[0] == x[1]; }}},
    {Op::OpLogicalNotEqual, {[](In x) -> Bits { return x[0] != x[1]; }}},
    {Op::OpIEqual, {[](In x) -> Bits { return x[0] == x[1]; }}},
    {Op::OpINotEqual, {[](In x) -> Bits { return x[0] != x[1]; }}},
    {Op::OpULessThan, {[](In x) -> Bits { return x[0] < x[1]; }}},
    {Op::OpULessThanEqual, {[](In x) -> Bits { return x[0] <= x[1]; }}},
    {Op::OpUGreaterThan, {[](In x) -> Bits { return x[0] > x[1]; }}},
    {Op::OpUGreaterThanEqual, {[](In x) -> Bits { return x[0] >= x[1]; }}},
    {Op::OpSLessThan, {[](In x) -> Bits { return x.as_signed(0) < x.as_signed(1); }}},
    {Op::OpSLessThanEqual, {[](In x) -> Bits { return x.as_signed(0) <= x.as_signed(1); }}},
    {Op::OpSGreaterThan, {[](In x) -> Bits { return x.as_signed(0) > x.as_signed(1); }}},
    {Op::OpSGreaterThanEqual, {[](In x) -> Bits { return x.as_signed(0) >= x.as_signed(1); }}},
};

constexpr std::pair<GLSLstd450, Arithmetic> glsl_rows[] = {
    {GLSLstd450UMin, {[](In x) -> Bits { return std::min(x[0], x[1]); }, Zero}},
    {GLSLstd450UMax, {[](In x) -> Bits { return std::max(x[0], x[1]); }, Ones}},
    {GLSLstd450SMin, {[](In x) -> Bits { return std::min(x.as_signed(0), x.as_signed(1)); }}},
    {GLSLstd450SMax, {[](In x) -> Bits { return std::max(x.as_signed(0), x.as_signed(1)); }}},
    {GLSLstd450UClamp, {[](In x) { return x[1] <= x[2] ? Bits(std::clamp(x[0], x[1], x[2])) : Bits(); }}},
    {GLSLstd450SClamp, {[](In x) {
       return x.as_signed(1) <= x.as_signed(2) ? Bits(std::clamp(x.as_signed(0), x.as_signed(1), x.as_signed(2)))
                                               : Bits();
     }}},
    {GLSLstd450SAbs, {[](In x) -> Bits { return x.as_signed(0) < 0 ? -x[0] : x[0]; }}},
    {GLSLstd450SSign, {[](In x) -> Bits { return std::clamp<int64_t>(x.as_signed(0), -1, 1); }}},
    {GLSLstd450FindILsb, {[](In x) -> Bits { return highest_bit(x[0] & -x[0]); }}},
    {GLSLstd450FindUMsb, {[](In x) -> Bits { return highest_bit(x[0]); }}},
    {GLSLstd450FindSMsb, {[](In x) -> Bits { return highest_bit(x.as_signed(0) < 0 ? ~x.as_signed(0) : x[0]); }}},
};

constexpr std::pair<Op, ExtendedArithmetic> extended_rows[] = {
    {Op::OpIAddCarry,
     {{[](In x) -> Bits { return x[0] + x[1]; }}, {[](In x) -> Bits { return x[1] > ones(x.width) - x[0]; }}}},
    {Op::OpISubBorrow, {{[](In x) -> Bits { return x[0] - x[1]; }}, {[](In x) -> Bits { return x[0] < x[1]; }}}},
    {Op::OpUMulExtended, {{[](In x) -> Bits { return x[0] * x[1]; }, Zero}, {unsigned_high_product, Zero}}},
    {Op::OpSMulExtended, {{[](In x) -> Bits { return x[0] * x[1]; }, Zero}, {signed_high_product, Zero}}},
};

using ByCode = std::array<const Arithmetic*, 256>;

constexpr ByCode by_code(const auto& rows) {
  ByCode table{};
  for (const auto& row : rows)
    table[static_cast<uint32_t>(row.first)] = &row.second;
  return table;
}

const Arithmetic* look_up(const ByCode& table, uint32_t code) { return code < table.size() ? table[code] : nullptr; }

} // namespace

const Arithmetic* find_arithmetic(Op opcode) {
  static constexpr ByCode table = by_code(core_rows);
  return look_up(table, static_cast<uint32_t>(opcode));
}

const ExtendedArithmetic* find_extended_arithmetic(Op opcode) {
  for (const auto& [code, halves] : extended_rows)
    if (code == opcode)
      return &halves;
  return nullptr;
}

const Arithmetic* find_glsl_arithmetic(uint32_t instruction) {
  static constexpr ByCode table = by_code(glsl_rows);
  return look_up(table, instruction);
}

} // namespace ravel::spirv::evaluator

#include "oracles/emulator/alu.h"

namespace ravel::amdgpu {
namespace {

using namespace rows;

// The six relations on two types. The scalar unit spells "not equal" `lg`, and the vector unit `ne`.
#define RAVEL_RELATIONS(make, prefix, unequal, suffix, A, B)                                                           \
  make(prefix "_eq_" suffix, [](A a, B b) { return a == b; }),                                                         \
      make(prefix "_" unequal "_" suffix, [](A a, B b) { return a != b; }),                                            \
      make(prefix "_lt_" suffix, [](A a, B b) { return a < b; }),                                                      \
      make(prefix "_le_" suffix, [](A a, B b) { return a <= b; }),                                                     \
      make(prefix "_gt_" suffix, [](A a, B b) { return a > b; }),                                                      \
      make(prefix "_ge_" suffix, [](A a, B b) { return a >= b; })

constexpr AluRow to_scc(std::string_view name, auto relation) {
  return scalar(name, Spread::All, Form::Plain, relation);
}
constexpr AluRow to_mask(std::string_view name, auto relation) { return vector(name, Spread::All, relation); }

/// Whether a float's class has its bit in the mask. From bit 0 they are the signalling and the quiet NaN, and then
/// infinite, normal, subnormal and zero, first negative and then positive in reverse. ACO tests an integer's bits so.
template <class T, u32 FractionBits>
constexpr bool in_class(T value, u32 mask) {
  constexpr u32 sign = 1U << (width<T> - 1);
  constexpr u32 infinity = (sign - 1) >> FractionBits << FractionBits;
  const u32 size = value & ~sign;
  const u32 rank = size == infinity ? 0 : size >> FractionBits != 0 ? 1 : size != 0 ? 2 : 3;
  const u32 bit = size > infinity ? (size >> (FractionBits - 1)) & 1 : (value & sign) != 0 ? 2 + rank : 9 - rank;
  return ((mask >> bit) & 1) != 0;
}

constexpr AluRow table[] = {
    to_mask("v_cmp_class_f16", [](u16 a, u16 mask) { return in_class<u16, 10>(a, mask); }),
    to_mask("v_cmp_class_f32", [](u32 a, u32 mask) { return in_class<u32, 23>(a, mask); }),
    RAVEL_RELATIONS(to_scc, "s_cmp", "lg", "i32", i32, i32),
    RAVEL_RELATIONS(to_scc, "s_cmp", "lg", "u32", u32, u32),
    RAVEL_RELATIONS(to_scc, "s_cmpk", "lg", "i32", i32, i16),
    RAVEL_RELATIONS(to_scc, "s_cmpk", "lg", "u32", u32, u16),
    to_scc("s_cmp_eq_u64", [](u64 a, u64 b) { return a == b; }),
    to_scc("s_cmp_lg_u64", [](u64 a, u64 b) { return a != b; }),
    RAVEL_RELATIONS(to_mask, "v_cmp", "ne", "i16", i16, i16),
    RAVEL_RELATIONS(to_mask, "v_cmp", "ne", "u16", u16, u16),
    RAVEL_RELATIONS(to_mask, "v_cmp", "ne", "i32", i32, i32),
    RAVEL_RELATIONS(to_mask, "v_cmp", "ne", "u32", u32, u32),
    RAVEL_RELATIONS(to_mask, "v_cmp", "ne", "i64", i64, i64),
    RAVEL_RELATIONS(to_mask, "v_cmp", "ne", "u64", u64, u64),
};

} // namespace

std::span<const AluRow> compare_rows() { return table; }

} // namespace ravel::amdgpu

#include "oracles/emulator/floats.h"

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

/// Whether a float's class has its bit in the mask. From bit 0, the classes are the signalling and the quiet NaN, and
/// then infinite, normal, subnormal and zero, first negative and then positive in reverse. ACO also uses this compare
/// to test the bits of an integer.
constexpr bool in_class(u64 value, Format format, u32 mask) {
  const u64 size = value & ~format.sign();
  const u32 rank = size == format.infinity() ? 0 : (size & format.infinity()) != 0 ? 1 : size != 0 ? 2 : 3;
  const u32 bit = size > format.infinity() ? u32{(size & format.quiet()) != 0} : size != value ? 2 + rank : 9 - rank;
  return ((mask >> bit) & 1) != 0;
}

// A relation of floats is the set of outcomes for which it holds.
constexpr u32 less = 1;
constexpr u32 equal = 2;
constexpr u32 greater = 4;
constexpr u32 unordered = 8;

template <class T, u32 Outcomes>
bool holds(T a, T b) {
  return (Outcomes & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0;
}

#define RAVEL_FLOAT_RELATION(name, outcomes)                                                                           \
  real<holds<Half, (outcomes)>>("v_cmp_" name "_f16"), real<holds<float, (outcomes)>>("v_cmp_" name "_f32"),           \
      real<holds<double, (outcomes)>>("v_cmp_" name "_f64")

constexpr AluRow table[] = {
    to_mask("v_cmp_class_f16", [](u16 a, u16 mask) { return in_class(a, {16}, mask); }),
    to_mask("v_cmp_class_f32", [](u32 a, u32 mask) { return in_class(a, {32}, mask); }),
    unflushed(real("v_cmp_class_f64", [](double a, u32 mask) { return in_class(std::bit_cast<u64>(a), {64}, mask); })),
    RAVEL_FLOAT_RELATION("f", 0),
    RAVEL_FLOAT_RELATION("lt", less),
    RAVEL_FLOAT_RELATION("eq", equal),
    RAVEL_FLOAT_RELATION("le", less | equal),
    RAVEL_FLOAT_RELATION("gt", greater),
    RAVEL_FLOAT_RELATION("lg", less | greater),
    RAVEL_FLOAT_RELATION("ge", greater | equal),
    RAVEL_FLOAT_RELATION("o", ~unordered),
    RAVEL_FLOAT_RELATION("u", unordered),
    RAVEL_FLOAT_RELATION("nge", unordered | less),
    RAVEL_FLOAT_RELATION("nlg", unordered | equal),
    RAVEL_FLOAT_RELATION("ngt", ~greater),
    RAVEL_FLOAT_RELATION("nle", unordered | greater),
    RAVEL_FLOAT_RELATION("neq", ~equal),
    RAVEL_FLOAT_RELATION("nlt", ~less),
    RAVEL_FLOAT_RELATION("tru", ~0U),
    RAVEL_FLOAT_RELATION("t", ~0U),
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

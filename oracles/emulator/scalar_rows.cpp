#include "oracles/emulator/alu.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using namespace rows;
using enum Spread;
using enum Form;

constexpr Flagged<u32> with_overflow(i64 exact) { return {static_cast<u32>(exact), exact != static_cast<i32>(exact)}; }
constexpr Flagged<u32> with_carry(u64 exact) { return {static_cast<u32>(exact), (exact >> 32) != 0}; }
constexpr u32 magnitude(u32 a) { return static_cast<i32>(a) < 0 ? -a : a; }

/// The second source packs the offset and, from bit 16, the width.
template <class T>
constexpr T packed_field(T a, u32 b) {
  return bit_field(a, b % width<T>, (b >> 16) & 127);
}

constexpr u64 each_bit_twice(u32 a) {
  u64 result = 0;
  for (u32 n = 0; n < 32; ++n)
    result |= u64{(a >> n) & 1} * 3 << (2 * n);
  return result;
}

/// A bit for each quad of lanes that has any bit set.
constexpr u64 occupied_quads(u64 a) {
  u64 result = 0;
  for (u32 n = 0; n < 16; ++n)
    result |= u64{((a >> (4 * n)) & 15) != 0} << n;
  return result;
}

constexpr u64 whole_quads(u64 a) { return ((a | (a >> 1) | (a >> 2) | (a >> 3)) & (~u64{0} / 15)) * 15; }

constexpr AluRow table[] = {
    // Moves.
    scalar("s_mov_b32 s_getreg_b32 s_setreg_b32", Bits, Plain, [](u32 a) { return a; }),
    scalar("s_mov_b64", Bits, Plain, [](u64 a) { return a; }),
    scalar("s_movk_i32 s_sext_i32_i16", Bits, Plain, [](i16 a) { return i32{a}; }),
    scalar("s_sext_i32_i8", Bits, Plain, [](u32 a) { return bit_field(static_cast<i32>(a), 0, 8); }),
    scalar("s_cselect_b32", Bits, Plain, [](u32 a, u32 b, bool scc) { return scc ? a : b; }),
    scalar("s_cselect_b64", Bits, Plain, [](u64 a, u64 b, bool scc) { return scc ? a : b; }),
    scalar("s_cmov_b32", Bits, Updates, [](u32 d, u32 a, bool scc) { return scc ? a : d; }),
    scalar("s_cmov_b64", Bits, Updates, [](u64 d, u64 a, bool scc) { return scc ? a : d; }),
    scalar("s_cmovk_i32", Bits, Updates, [](i32 d, i16 k, bool scc) { return scc ? i32{k} : d; }),
    scalar("s_pack_ll_b32_b16", Bits, Plain, [](u32 a, u32 b) { return (a & 0xffff) | (b << 16); }),
    scalar("s_pack_lh_b32_b16", Bits, Plain, [](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); }),
    scalar("s_pack_hl_b32_b16", Bits, Plain, [](u32 a, u32 b) { return (a >> 16) | (b << 16); }),
    scalar("s_pack_hh_b32_b16", Bits, Plain, [](u32 a, u32 b) { return (a >> 16) | (b & 0xffff0000); }),

    // Arithmetic.
    scalar("s_add_u32 s_add_co_u32", Upward, Plain, [](u32 a, u32 b) { return add_with_carry(a, b, false); }),
    scalar("s_sub_u32 s_sub_co_u32", Upward, Plain, [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); }),
    scalar("s_addc_u32 s_add_co_ci_u32", Upward, Plain, [](u32 a, u32 b, bool c) { return add_with_carry(a, b, c); }),
    scalar("s_subb_u32 s_sub_co_ci_u32", Upward, Plain,
           [](u32 a, u32 b, bool c) { return subtract_with_borrow(a, b, c); }),
    scalar("s_add_i32 s_add_co_i32", Upward, Plain, [](i32 a, i32 b) { return with_overflow(i64{a} + b); }),
    scalar("s_sub_i32 s_sub_co_i32", Upward, Plain, [](i32 a, i32 b) { return with_overflow(i64{a} - b); }),
    scalar("s_addk_i32 s_addk_co_i32", Upward, Updates, [](i32 d, i16 k) { return with_overflow(i64{d} + k); }),
    scalar("s_add_nc_u64", Upward, Plain, [](u64 a, u64 b) { return a + b; }),
    scalar("s_sub_nc_u64", Upward, Plain, [](u64 a, u64 b) { return a - b; }),
    scalar("s_lshl1_add_u32", Upward, Plain, [](u32 a, u32 b) { return with_carry((u64{a} << 1) + b); }),
    scalar("s_lshl2_add_u32", Upward, Plain, [](u32 a, u32 b) { return with_carry((u64{a} << 2) + b); }),
    scalar("s_lshl3_add_u32", Upward, Plain, [](u32 a, u32 b) { return with_carry((u64{a} << 3) + b); }),
    scalar("s_lshl4_add_u32", Upward, Plain, [](u32 a, u32 b) { return with_carry((u64{a} << 4) + b); }),
    scalar("s_mul_i32", Upward, Plain, [](u32 a, u32 b) { return a * b; }),
    scalar("s_mulk_i32", Upward, Updates, [](u32 d, i16 k) { return d * static_cast<u32>(k); }),
    scalar("s_mul_u64", Upward, Plain, [](u64 a, u64 b) { return a * b; }),
    scalar("s_mul_hi_u32", All, Plain, [](u32 a, u32 b) { return static_cast<u32>((u64{a} * b) >> 32); }),
    scalar("s_mul_hi_i32", All, Plain, [](i32 a, i32 b) { return static_cast<u32>((i64{a} * b) >> 32); }),
    scalar("s_abs_i32", All, Tests, [](u32 a) { return magnitude(a); }),
    scalar("s_absdiff_i32", All, Tests, [](u32 a, u32 b) { return magnitude(a - b); }),
    scalar("s_min_i32", All, Plain, [](i32 a, i32 b) { return Flagged<i32>{std::min(a, b), a < b}; }),
    scalar("s_min_u32", All, Plain, [](u32 a, u32 b) { return Flagged<u32>{std::min(a, b), a < b}; }),
    scalar("s_max_i32", All, Plain, [](i32 a, i32 b) { return Flagged<i32>{std::max(a, b), a >= b}; }),
    scalar("s_max_u32", All, Plain, [](u32 a, u32 b) { return Flagged<u32>{std::max(a, b), a >= b}; }),

    // Logic.
    scalar("s_not_b32", Bits, Tests, [](u32 a) { return ~a; }),
    scalar("s_not_b64", Bits, Tests, [](u64 a) { return ~a; }),
    scalar("s_and_b32", Bits, Tests, [](u32 a, u32 b) { return a & b; }),
    scalar("s_and_b64", Bits, Tests, [](u64 a, u64 b) { return a & b; }),
    scalar("s_or_b32", Bits, Tests, [](u32 a, u32 b) { return a | b; }),
    scalar("s_or_b64", Bits, Tests, [](u64 a, u64 b) { return a | b; }),
    scalar("s_xor_b32", Bits, Tests, [](u32 a, u32 b) { return a ^ b; }),
    scalar("s_xor_b64", Bits, Tests, [](u64 a, u64 b) { return a ^ b; }),
    scalar("s_andn2_b32 s_and_not1_b32", Bits, Tests, [](u32 a, u32 b) { return a & ~b; }),
    scalar("s_andn2_b64 s_and_not1_b64", Bits, Tests, [](u64 a, u64 b) { return a & ~b; }),
    scalar("s_orn2_b32 s_or_not1_b32", Bits, Tests, [](u32 a, u32 b) { return a | ~b; }),
    scalar("s_orn2_b64 s_or_not1_b64", Bits, Tests, [](u64 a, u64 b) { return a | ~b; }),
    scalar("s_nand_b32", Bits, Tests, [](u32 a, u32 b) { return ~(a & b); }),
    scalar("s_nand_b64", Bits, Tests, [](u64 a, u64 b) { return ~(a & b); }),
    scalar("s_nor_b32", Bits, Tests, [](u32 a, u32 b) { return ~(a | b); }),
    scalar("s_nor_b64", Bits, Tests, [](u64 a, u64 b) { return ~(a | b); }),
    scalar("s_xnor_b32", Bits, Tests, [](u32 a, u32 b) { return ~(a ^ b); }),
    scalar("s_xnor_b64", Bits, Tests, [](u64 a, u64 b) { return ~(a ^ b); }),

    // Shifts and bit fields.
    scalar("s_lshl_b32", Bits, Tests, [](u32 a, u32 n) { return a << (n & 31); }),
    scalar("s_lshl_b64", Bits, Tests, [](u64 a, u32 n) { return a << (n & 63); }),
    scalar("s_lshr_b32", Bits, Tests, [](u32 a, u32 n) { return a >> (n & 31); }),
    scalar("s_lshr_b64", Bits, Tests, [](u64 a, u32 n) { return a >> (n & 63); }),
    scalar("s_ashr_i32", Bits, Tests, [](i32 a, u32 n) { return a >> (n & 31); }),
    scalar("s_ashr_i64", Bits, Tests, [](i64 a, u32 n) { return a >> (n & 63); }),
    scalar("s_bfe_u32", Bits, Tests, [](u32 a, u32 b) { return packed_field(a, b); }),
    scalar("s_bfe_i32", Bits, Tests, [](i32 a, u32 b) { return packed_field(a, b); }),
    scalar("s_bfe_u64", Bits, Tests, [](u64 a, u32 b) { return packed_field(a, b); }),
    scalar("s_bfe_i64", Bits, Tests, [](i64 a, u32 b) { return packed_field(a, b); }),
    scalar("s_bfm_b32", All, Plain, [](u32 n, u32 at) { return ((1U << (n & 31)) - 1) << (at & 31); }),
    scalar("s_bfm_b64", All, Plain, [](u32 n, u32 at) { return low_bits(n & 63) << (at & 63); }),
    scalar("s_bitset0_b32", Bits, Updates, [](u32 d, u32 n) { return d & ~(1U << (n & 31)); }),
    scalar("s_bitset1_b32", Bits, Updates, [](u32 d, u32 n) { return d | (1U << (n & 31)); }),
    scalar("s_bitset0_b64", Bits, Updates, [](u64 d, u32 n) { return d & ~(u64{1} << (n & 63)); }),
    scalar("s_bitset1_b64", Bits, Updates, [](u64 d, u32 n) { return d | (u64{1} << (n & 63)); }),
    scalar("s_bitreplicate_b64_b32", Bits, Plain, [](u32 a) { return each_bit_twice(a); }),
    scalar("s_brev_b32", Bits, Plain, [](u32 a) { return reverse_bits(a); }),
    scalar("s_brev_b64", Bits, Plain, [](u64 a) { return reverse_bits(a); }),
    scalar("s_wqm_b32", All, Tests, [](u32 a) { return static_cast<u32>(whole_quads(a)); }),
    scalar("s_wqm_b64", All, Tests, [](u64 a) { return whole_quads(a); }),
    scalar("s_quadmask_b32", All, Tests, [](u32 a) { return static_cast<u32>(occupied_quads(a)); }),
    scalar("s_quadmask_b64", All, Tests, [](u64 a) { return occupied_quads(a); }),

    // Counts and searches.
    scalar("s_ff0_i32_b32", All, Plain, [](u32 a) { return trailing_zeros(~a); }),
    scalar("s_ff0_i32_b64", All, Plain, [](u64 a) { return trailing_zeros(~a); }),
    scalar("s_bcnt0_i32_b32", All, Tests, [](u32 a) { return std::popcount(~a); }),
    scalar("s_bcnt0_i32_b64", All, Tests, [](u64 a) { return std::popcount(~a); }),
    scalar("s_bcnt1_i32_b32", All, Tests, [](u32 a) { return std::popcount(a); }),
    scalar("s_bcnt1_i32_b64", All, Tests, [](u64 a) { return std::popcount(a); }),
    scalar("s_ff1_i32_b32 s_ctz_i32_b32", All, Plain, [](u32 a) { return trailing_zeros(a); }),
    scalar("s_ff1_i32_b64 s_ctz_i32_b64", All, Plain, [](u64 a) { return trailing_zeros(a); }),
    scalar("s_flbit_i32_b32 s_clz_i32_u32", All, Plain, [](u32 a) { return leading_zeros(a); }),
    scalar("s_flbit_i32_b64 s_clz_i32_u64", All, Plain, [](u64 a) { return leading_zeros(a); }),
    scalar("s_flbit_i32 s_cls_i32", All, Plain, [](i32 a) { return leading_signs(a); }),
    scalar("s_flbit_i32_i64 s_cls_i32_i64", All, Plain, [](i64 a) { return leading_signs(a); }),
    scalar("s_bitcmp0_b32", Bits, Plain, [](u32 a, u32 n) { return ((a >> (n & 31)) & 1) == 0; }),
    scalar("s_bitcmp1_b32", Bits, Plain, [](u32 a, u32 n) { return ((a >> (n & 31)) & 1) != 0; }),
    scalar("s_bitcmp0_b64", Bits, Plain, [](u64 a, u32 n) { return ((a >> (n & 63)) & 1) == 0; }),
    scalar("s_bitcmp1_b64", Bits, Plain, [](u64 a, u32 n) { return ((a >> (n & 63)) & 1) != 0; }),
};

} // namespace

std::span<const AluRow> scalar_rows() { return table; }

} // namespace ravel::amdgpu

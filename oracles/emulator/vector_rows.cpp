#include "oracles/emulator/alu.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using namespace rows;
using enum Spread;

/// The flag is the carry or the borrow.
constexpr Flagged<u32> clamped(i64 exact) { return {saturate<u32>(exact), exact >> 32 != 0}; }

template <class T>
constexpr T median(T a, T b, T c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

constexpr u64 product_u24(u32 a, u32 b) { return u64{a & 0xffffff} * (b & 0xffffff); }
constexpr u64 product_i24(i32 a, i32 b) { return static_cast<u64>(i64{bit_field(a, 0, 24)} * bit_field(b, 0, 24)); }
constexpr u32 low(u64 x) { return static_cast<u32>(x); }
constexpr u32 high(u64 x) { return static_cast<u32>(x >> 32); }
constexpr u64 pair(u32 upper, u32 lower) { return (u64{upper} << 32) | lower; }

/// Each byte of `selectors` picks a byte of the data, the sign of one of its halfwords, 0x00 or 0xff.
constexpr u32 permute(u64 data, u32 selectors) {
  u32 result = 0;
  for (u32 shift = 0; shift < 32; shift += 8) {
    const u32 selector = (selectors >> shift) & 0xff;
    const u64 byte = selector < 8    ? data >> (8 * selector)
                     : selector < 12 ? -((data >> ((16 * (selector - 8)) + 15)) & 1)
                                     : -u64{selector > 12};
    result |= low(byte & 0xff) << shift;
  }
  return result;
}

/// Each bit of the result is the bit of `truths` whose position the three sources' bits spell, with `a` the most
/// significant.
constexpr u32 look_up_bits(u32 a, u32 b, u32 c, u32 truths) {
  u32 result = 0;
  for (u32 row = 0; row < 8; ++row)
    result |=
        ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c) & -((truths >> row) & 1);
  return result;
}

/// The flag is bit 64 of the exact sum.
constexpr Flagged<u64> multiply_add_unsigned(u32 a, u32 b, u64 c) {
  const u64 sum = (u64{a} * b) + c;
  return {sum, sum < c};
}
constexpr Flagged<u64> multiply_add_signed(i32 a, i32 b, i64 c) {
  const i64 product = i64{a} * b;
  const u64 sum = static_cast<u64>(product) + static_cast<u64>(c);
  return {sum, ((product < 0) != (c < 0)) != (sum < static_cast<u64>(c))};
}

constexpr AluRow table[] = {
    // Moves.
    vector("v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", Bits, [](u32 a) { return a; }),
    vector("v_mov_b64", Bits, [](u64 a) { return a; }),
    vector("v_mov_b16", Bits, [](u16 a) { return a; }),
    vector("v_cndmask_b32", Bits, [](u32 a, u32 b, bool chosen) { return chosen ? b : a; }),
    vector("v_cndmask_b16", Bits, [](u16 a, u16 b, bool chosen) { return chosen ? b : a; }),
    vector("v_cvt_u32_u16", Bits, [](u16 a) { return u32{a}; }),
    vector("v_cvt_i32_i16", Bits, [](i16 a) { return i32{a}; }),

    // Sums.
    vector("v_add_u32 v_add_nc_u32 v_add_i32 v_add_nc_i32", Upward, [](u32 a, u32 b) { return a + b; }),
    vector("v_sub_u32 v_sub_nc_u32 v_sub_i32 v_sub_nc_i32", Upward, [](u32 a, u32 b) { return a - b; }),
    vector("v_subrev_u32 v_subrev_nc_u32", Upward, [](u32 a, u32 b) { return b - a; }),
    vector("v_add_u32:clamp v_add_nc_u32:clamp", All, [](u32 a, u32 b) { return saturate<u32>(i64{a} + b); }),
    vector("v_sub_u32:clamp v_sub_nc_u32:clamp", All, [](u32 a, u32 b) { return saturate<u32>(i64{a} - b); }),
    vector("v_subrev_u32:clamp v_subrev_nc_u32:clamp", All, [](u32 a, u32 b) { return saturate<u32>(i64{b} - a); }),
    vector("v_add_i32:clamp v_add_nc_i32:clamp", All, [](i32 a, i32 b) { return saturate<i32>(i64{a} + b); }),
    vector("v_sub_i32:clamp v_sub_nc_i32:clamp", All, [](i32 a, i32 b) { return saturate<i32>(i64{a} - b); }),
    vector("v_add_co_u32", Upward, [](u32 a, u32 b) { return add_with_carry(a, b, false); }),
    vector("v_sub_co_u32", Upward, [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); }),
    vector("v_subrev_co_u32", Upward, [](u32 a, u32 b) { return subtract_with_borrow(b, a, false); }),
    vector("v_add_co_u32:clamp", All, [](u32 a, u32 b) { return clamped(i64{a} + b); }),
    vector("v_sub_co_u32:clamp", All, [](u32 a, u32 b) { return clamped(i64{a} - b); }),
    vector("v_addc_co_u32:clamp v_add_co_ci_u32:clamp", All,
           [](u32 a, u32 b, bool c) { return clamped(i64{a} + b + c); }),
    vector("v_subb_co_u32:clamp v_sub_co_ci_u32:clamp", All,
           [](u32 a, u32 b, bool c) { return clamped(i64{a} - b - c); }),
    vector("v_addc_co_u32 v_add_co_ci_u32", Upward, [](u32 a, u32 b, bool c) { return add_with_carry(a, b, c); }),
    vector("v_subb_co_u32 v_sub_co_ci_u32", Upward, [](u32 a, u32 b, bool c) { return subtract_with_borrow(a, b, c); }),
    vector("v_subbrev_co_u32 v_subrev_co_ci_u32", Upward,
           [](u32 a, u32 b, bool c) { return subtract_with_borrow(b, a, c); }),
    vector("v_add3_u32", Upward, [](u32 a, u32 b, u32 c) { return a + b + c; }),
    vector("v_xad_u32", Upward, [](u32 a, u32 b, u32 c) { return (a ^ b) + c; }),
    vector("v_lshl_add_u32", All, [](u32 a, u32 n, u32 c) { return (a << (n & 31)) + c; }),
    vector("v_add_lshl_u32", All, [](u32 a, u32 b, u32 n) { return (a + b) << (n & 31); }),
    // The hardware shifts by at most 4, and takes a greater count as 0.
    vector("v_lshl_add_u64", Upward, [](u64 a, u32 n, u64 c) { return (a << ((n & 7) > 4 ? 0 : n & 7)) + c; }),
    vector("v_sad_u32", All, [](u32 a, u32 b, u32 c) { return std::max(a, b) - std::min(a, b) + c; }),

    // Products.
    vector("v_mul_lo_u32", Upward, [](u32 a, u32 b) { return a * b; }),
    vector("v_mul_hi_u32", All, [](u32 a, u32 b) { return high(u64{a} * b); }),
    vector("v_mul_hi_i32", All, [](i32 a, i32 b) { return high(static_cast<u64>(i64{a} * b)); }),
    vector("v_mul_u32_u24", Upward, [](u32 a, u32 b) { return low(product_u24(a, b)); }),
    vector("v_mul_i32_i24", Upward, [](i32 a, i32 b) { return low(product_i24(a, b)); }),
    vector("v_mul_hi_u32_u24", All, [](u32 a, u32 b) { return high(product_u24(a, b)); }),
    vector("v_mul_hi_i32_i24", All, [](i32 a, i32 b) { return high(product_i24(a, b)); }),
    vector("v_mad_u32_u24", Upward, [](u32 a, u32 b, u32 c) { return low(product_u24(a, b)) + c; }),
    vector("v_mad_i32_i24", Upward, [](i32 a, i32 b, u32 c) { return low(product_i24(a, b)) + c; }),
    vector("v_mad_u32_u16", Upward, [](u16 a, u16 b, u32 c) { return (u32{a} * b) + c; }),
    vector("v_mad_i32_i16", Upward, [](i16 a, i16 b, u32 c) { return static_cast<u32>(a * b) + c; }),
    vector("v_mad_u64_u32 v_mad_co_u64_u32", Upward,
           [](u32 a, u32 b, u64 c) { return multiply_add_unsigned(a, b, c); }),
    vector("v_mad_i64_i32 v_mad_co_i64_i32", Upward, [](i32 a, i32 b, i64 c) { return multiply_add_signed(a, b, c); }),

    // Minima and maxima.
    vector("v_min_u32", All, [](u32 a, u32 b) { return std::min(a, b); }),
    vector("v_min_i32", All, [](i32 a, i32 b) { return std::min(a, b); }),
    vector("v_max_u32", All, [](u32 a, u32 b) { return std::max(a, b); }),
    vector("v_max_i32", All, [](i32 a, i32 b) { return std::max(a, b); }),
    vector("v_min3_u32", All, [](u32 a, u32 b, u32 c) { return std::min(std::min(a, b), c); }),
    vector("v_min3_i32", All, [](i32 a, i32 b, i32 c) { return std::min(std::min(a, b), c); }),
    vector("v_max3_u32", All, [](u32 a, u32 b, u32 c) { return std::max(std::max(a, b), c); }),
    vector("v_max3_i32", All, [](i32 a, i32 b, i32 c) { return std::max(std::max(a, b), c); }),
    vector("v_med3_u32", All, [](u32 a, u32 b, u32 c) { return median(a, b, c); }),
    vector("v_med3_i32", All, [](i32 a, i32 b, i32 c) { return median(a, b, c); }),
    vector("v_minmax_u32", All, [](u32 a, u32 b, u32 c) { return std::max(std::min(a, b), c); }),
    vector("v_minmax_i32", All, [](i32 a, i32 b, i32 c) { return std::max(std::min(a, b), c); }),
    vector("v_maxmin_u32", All, [](u32 a, u32 b, u32 c) { return std::min(std::max(a, b), c); }),
    vector("v_maxmin_i32", All, [](i32 a, i32 b, i32 c) { return std::min(std::max(a, b), c); }),

    // Logic.
    vector("v_not_b32", Bits, [](u32 a) { return ~a; }),
    vector("v_and_b32", Bits, [](u32 a, u32 b) { return a & b; }),
    vector("v_or_b32", Bits, [](u32 a, u32 b) { return a | b; }),
    vector("v_xor_b32", Bits, [](u32 a, u32 b) { return a ^ b; }),
    vector("v_xnor_b32", Bits, [](u32 a, u32 b) { return ~(a ^ b); }),
    vector("v_or3_b32", Bits, [](u32 a, u32 b, u32 c) { return a | b | c; }),
    vector("v_xor3_b32", Bits, [](u32 a, u32 b, u32 c) { return a ^ b ^ c; }),
    vector("v_and_or_b32", Bits, [](u32 a, u32 b, u32 c) { return (a & b) | c; }),
    vector("v_bitop3_b32", Bits, [](u32 a, u32 b, u32 c, u32 truths) { return look_up_bits(a, b, c, truths); }),
    vector("v_bfi_b32", Bits, [](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); }),

    // Shifts and bit fields.
    vector("v_lshlrev_b32", Bits, [](u32 n, u32 a) { return a << (n & 31); }),
    vector("v_lshrrev_b32", Bits, [](u32 n, u32 a) { return a >> (n & 31); }),
    vector("v_ashrrev_i32", Bits, [](u32 n, i32 a) { return a >> (n & 31); }),
    vector("v_lshlrev_b64", Bits, [](u32 n, u64 a) { return a << (n & 63); }),
    vector("v_lshrrev_b64", Bits, [](u32 n, u64 a) { return a >> (n & 63); }),
    vector("v_ashrrev_i64", Bits, [](u32 n, i64 a) { return a >> (n & 63); }),
    vector("v_lshl_or_b32", Bits, [](u32 a, u32 n, u32 c) { return (a << (n & 31)) | c; }),
    vector("v_alignbit_b32", Bits, [](u32 a, u32 b, u32 n) { return low(pair(a, b) >> (n & 31)); }),
    vector("v_alignbyte_b32", Bits, [](u32 a, u32 b, u32 n) { return low(pair(a, b) >> (8 * (n & 3))); }),
    vector("v_perm_b32", Bits, [](u32 a, u32 b, u32 selectors) { return permute(pair(a, b), selectors); }),
    vector("v_bfe_u32", Bits, [](u32 a, u32 at, u32 n) { return bit_field(a, at & 31, n & 31); }),
    vector("v_bfe_i32", Bits, [](i32 a, u32 at, u32 n) { return bit_field(a, at & 31, n & 31); }),
    vector("v_bfm_b32", All, [](u32 n, u32 at) { return ((1U << (n & 31)) - 1) << (at & 31); }),
    vector("v_bfrev_b32", Bits, [](u32 a) { return reverse_bits(a); }),

    // Counts and searches.
    vector("v_bcnt_u32_b32", All, [](u32 a, u32 b) { return static_cast<u32>(std::popcount(a)) + b; }),
    vector("v_ffbh_u32 v_clz_i32_u32", All, [](u32 a) { return leading_zeros(a); }),
    vector("v_ffbl_b32 v_ctz_i32_b32", All, [](u32 a) { return trailing_zeros(a); }),
    vector("v_ffbh_i32 v_cls_i32", All, [](i32 a) { return leading_signs(a); }),

    // 16 bits. `v_pk_NAME` runs the row `v_NAME` on each half.
    vector("v_add_u16 v_add_nc_u16 v_add_i16 v_add_nc_i16", Upward, [](u16 a, u16 b) -> u16 { return a + b; }),
    vector("v_sub_u16 v_sub_nc_u16 v_sub_i16 v_sub_nc_i16", Upward, [](u16 a, u16 b) -> u16 { return a - b; }),
    vector("v_subrev_u16", Upward, [](u16 a, u16 b) -> u16 { return b - a; }),
    vector("v_add_u16:clamp v_add_nc_u16:clamp", All, [](u16 a, u16 b) { return saturate<u16>(a + b); }),
    vector("v_sub_u16:clamp v_sub_nc_u16:clamp", All, [](u16 a, u16 b) { return saturate<u16>(a - b); }),
    vector("v_subrev_u16:clamp", All, [](u16 a, u16 b) { return saturate<u16>(b - a); }),
    vector("v_add_i16:clamp v_add_nc_i16:clamp", All, [](i16 a, i16 b) { return saturate<i16>(a + b); }),
    vector("v_sub_i16:clamp v_sub_nc_i16:clamp", All, [](i16 a, i16 b) { return saturate<i16>(a - b); }),
    vector("v_mul_lo_u16", Upward, [](u16 a, u16 b) -> u16 { return u32{a} * b; }),
    vector("v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16", Upward,
           [](u16 a, u16 b, u16 c) -> u16 { return (u32{a} * b) + c; }),
    vector("v_mad_u16:clamp", All, [](u16 a, u16 b, u16 c) { return saturate<u16>((i64{a} * b) + c); }),
    vector("v_mad_i16:clamp", All, [](i16 a, i16 b, i16 c) { return saturate<i16>((i64{a} * b) + c); }),
    vector("v_min_u16", All, [](u16 a, u16 b) { return std::min(a, b); }),
    vector("v_min_i16", All, [](i16 a, i16 b) { return std::min(a, b); }),
    vector("v_max_u16", All, [](u16 a, u16 b) { return std::max(a, b); }),
    vector("v_max_i16", All, [](i16 a, i16 b) { return std::max(a, b); }),
    vector("v_min3_u16", All, [](u16 a, u16 b, u16 c) { return std::min(std::min(a, b), c); }),
    vector("v_min3_i16", All, [](i16 a, i16 b, i16 c) { return std::min(std::min(a, b), c); }),
    vector("v_max3_u16", All, [](u16 a, u16 b, u16 c) { return std::max(std::max(a, b), c); }),
    vector("v_max3_i16", All, [](i16 a, i16 b, i16 c) { return std::max(std::max(a, b), c); }),
    vector("v_med3_u16", All, [](u16 a, u16 b, u16 c) { return median(a, b, c); }),
    vector("v_med3_i16", All, [](i16 a, i16 b, i16 c) { return median(a, b, c); }),
    vector("v_not_b16", Bits, [](u16 a) -> u16 { return ~a; }),
    vector("v_and_b16", Bits, [](u16 a, u16 b) -> u16 { return a & b; }),
    vector("v_or_b16", Bits, [](u16 a, u16 b) -> u16 { return a | b; }),
    vector("v_xor_b16", Bits, [](u16 a, u16 b) -> u16 { return a ^ b; }),
    vector("v_bitop3_b16", Bits, [](u16 a, u16 b, u16 c, u32 truths) -> u16 { return look_up_bits(a, b, c, truths); }),
    vector("v_lshlrev_b16", Bits, [](u16 n, u16 a) -> u16 { return a << (n & 15); }),
    vector("v_lshrrev_b16", Bits, [](u16 n, u16 a) -> u16 { return a >> (n & 15); }),
    vector("v_ashrrev_i16", Bits, [](u16 n, i16 a) { return static_cast<i16>(a >> (n & 15)); }),
};

} // namespace

std::span<const AluRow> vector_rows() { return table; }

} // namespace ravel::amdgpu

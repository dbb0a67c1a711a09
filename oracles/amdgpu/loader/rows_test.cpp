// Every integer ALU row, under each of its names and on each chip that has it, against a second statement of its
// meaning. The second statement follows the pseudocode in AMD's instruction set references, in integers too wide to
// overflow, and shares nothing with the rows.

#include "oracles/amdgpu/loader/assembler_testing.h"

#include <gtest/gtest.h>

#include <set>

namespace ravel::amdgpu {
namespace {

using testing::Rig;
__extension__ using Wide = __int128;

Wide power(Wide n) { return Wide{1} << static_cast<int>(n); }
/// `count` bits from `first` on, without and with their sign.
Wide bits(Wide x, Wide first, Wide count) {
  return (x >> static_cast<int>(first)) & (power(std::min<Wide>(count, 100)) - 1);
}
Wide signed_bits(Wide x, Wide first, Wide count) {
  const Wide field = bits(x, first, count);
  return count > 0 && count < 100 && field >= power(count - 1) ? field - power(count) : field;
}
Wide ones(Wide x, int width) {
  Wide count = 0;
  for (int n = 0; n < width; ++n)
    count += bits(x, n, 1);
  return count;
}
Wide reversed(Wide x, int width) {
  Wide result = 0;
  for (int n = 0; n < width; ++n)
    result += bits(x, n, 1) * power(width - 1 - n);
  return result;
}
/// The distance from bit `start`, in steps of `step`, to the first bit that equals `wanted`; or -1.
Wide search(Wide x, int width, int start, int step, Wide wanted) {
  for (int n = 0; n < width; ++n)
    if (bits(x, start + (step * n), 1) == wanted)
      return n;
  return -1;
}
Wide least(Wide a, Wide b) { return a < b ? a : b; }
Wide most(Wide a, Wide b) { return a >= b ? a : b; }
Wide middle(Wide a, Wide b, Wide c) { return a + b + c - least(least(a, b), c) - most(most(a, b), c); }
Wide within(Wide x, Wide low, Wide end) { return most(low, least(x, end - 1)); }
Wide permuted(Wide data, Wide selectors) {
  Wide result = 0;
  for (Wide at = 0; at < 32; at += 8) {
    const Wide s = bits(selectors, at, 8);
    result += power(at) * (s >= 13   ? 255
                           : s == 12 ? 0
                           : s >= 8  ? 255 * bits(data, (16 * (s - 7)) - 1, 1)
                                     : bits(data, 8 * s, 8));
  }
  return result;
}
Wide replicated(Wide x) {
  Wide result = 0;
  for (Wide n = 0; n < 64; ++n)
    result += power(n) * bits(x, n / 2, 1);
  return result;
}
/// Each quad that has a bit set becomes `size` ones.
Wide quads(Wide x, Wide size) {
  Wide result = 0;
  for (Wide n = 0; n < 16; ++n)
    result += bits(x, 4 * n, 4) != 0 ? (power(size) - 1) * power(size * n) : 0;
  return result;
}
using Extract = Wide (*)(Wide, Wide, Wide);
/// Adds up `term` of each pair of elements.
Wide over_elements(Wide a, Extract from_a, Wide b, Extract from_b, Wide size, Wide (*term)(Wide, Wide)) {
  Wide sum = 0;
  for (Wide at = 0; at < 32; at += size)
    sum += term(from_a(a, at, size), from_b(b, at, size));
  return sum;
}
Wide dot(Wide a, Extract from_a, Wide b, Extract from_b, Wide size) {
  return over_elements(a, from_a, b, from_b, size, [](Wide x, Wide y) { return x * y; });
}
Wide distance(Wide a, Wide b, Wide size) {
  return over_elements(a, bits, b, bits, size, [](Wide x, Wide y) { return most(x - y, y - x); });
}
Wide averaged(Wide a, Wide b, Wide c, Wide at) {
  return (bits(a, at, 8) + bits(b, at, 8) + bits(c, at, 1)) / 2 * power(at);
}
Wide within_i32(Wide x) { return within(x, -power(31), power(31)); }
Wide float_class(Wide x, Wide exponent_bits, Wide fraction_bits) {
  const Wide fraction = bits(x, 0, fraction_bits);
  const Wide exponent = bits(x, fraction_bits, exponent_bits);
  const bool negative = bits(x, fraction_bits + exponent_bits, 1) == 1;
  if (exponent == power(exponent_bits) - 1)
    return fraction != 0 ? bits(x, fraction_bits - 1, 1) : negative ? 2 : 9;
  if (exponent > 0)
    return negative ? 3 : 8;
  if (fraction > 0)
    return negative ? 4 : 7;
  return negative ? 5 : 6;
}

/// What SCC or the lane's bit of the mask becomes, given the exact result.
enum class Flag : uint8_t { Unchanged, Nonzero, Carry, Overflow, Bit64, Less, NotLess, Result, ClampedCarry };
using enum Flag;

struct Model {
  std::string names;
  /// The result's type, then each source's. `h`, `w` and `q` have 16, 32 and 64 bits, and `k` is a 16-bit immediate;
  /// capitals are signed. `c` is SCC or a mask, `-` is no result, and `=` marks a result that is also the first source.
  std::string types;
  Flag flag;
  Wide (*exact)(Wide, Wide, Wide);
};

#define IS(...)                                                                                                        \
  []([[maybe_unused]] Wide a, [[maybe_unused]] Wide b, [[maybe_unused]] Wide c) -> Wide { return __VA_ARGS__; }

std::vector<Model> scalar_models() {
  return {
      {"s_mov_b32", "ww", Unchanged, IS(a)},
      {"s_mov_b64", "qq", Unchanged, IS(a)},
      {"s_movk_i32", "wK", Unchanged, IS(a)},
      {"s_sext_i32_i16", "ww", Unchanged, IS(signed_bits(a, 0, 16))},
      {"s_sext_i32_i8", "ww", Unchanged, IS(signed_bits(a, 0, 8))},
      {"s_cselect_b32", "wwwc", Unchanged, IS(c ? a : b)},
      {"s_cselect_b64", "qqqc", Unchanged, IS(c ? a : b)},
      {"s_cmov_b32", "=wwc", Unchanged, IS(c ? b : a)},
      {"s_cmovk_i32", "=WKc", Unchanged, IS(c ? b : a)},
      {"s_bitreplicate_b64_b32", "qw", Unchanged, IS(replicated(a))},
      {"v_cmp_class_f16", "-hh", Result, IS(bits(b, float_class(a, 5, 10), 1))},
      {"v_cmp_class_f32", "-ww", Result, IS(bits(b, float_class(a, 8, 23), 1))},
      {"s_cmov_b64", "=qqc", Unchanged, IS(c ? b : a)},
      {"s_pack_ll_b32_b16", "www", Unchanged, IS((bits(b, 0, 16) * 65536) + bits(a, 0, 16))},
      {"s_pack_lh_b32_b16", "www", Unchanged, IS((bits(b, 16, 16) * 65536) + bits(a, 0, 16))},
      {"s_pack_hl_b32_b16", "www", Unchanged, IS((bits(b, 0, 16) * 65536) + bits(a, 16, 16))},
      {"s_pack_hh_b32_b16", "www", Unchanged, IS((bits(b, 16, 16) * 65536) + bits(a, 16, 16))},
      {"s_add_u32 s_add_co_u32", "www", Carry, IS(a + b)},
      {"s_sub_u32 s_sub_co_u32", "www", Carry, IS(a - b)},
      {"s_addc_u32 s_add_co_ci_u32", "wwwc", Carry, IS(a + b + c)},
      {"s_subb_u32 s_sub_co_ci_u32", "wwwc", Carry, IS(a - b - c)},
      {"s_add_i32 s_add_co_i32", "wWW", Overflow, IS(a + b)},
      {"s_sub_i32 s_sub_co_i32", "wWW", Overflow, IS(a - b)},
      {"s_addk_i32 s_addk_co_i32", "=WK", Overflow, IS(a + b)},
      {"s_add_nc_u64", "qqq", Unchanged, IS(a + b)},
      {"s_sub_nc_u64", "qqq", Unchanged, IS(a - b)},
      {"s_lshl1_add_u32", "www", Carry, IS((a * 2) + b)},
      {"s_lshl2_add_u32", "www", Carry, IS((a * 4) + b)},
      {"s_lshl3_add_u32", "www", Carry, IS((a * 8) + b)},
      {"s_lshl4_add_u32", "www", Carry, IS((a * 16) + b)},
      {"s_mul_i32", "wWW", Unchanged, IS(a * b)},
      {"s_mulk_i32", "=WK", Unchanged, IS(a * b)},
      {"s_mul_u64", "qQQ", Unchanged, IS(a * b)},
      {"s_mul_hi_u32 v_mul_hi_u32", "www", Unchanged, IS(bits(a * b, 32, 32))},
      {"s_mul_hi_i32 v_mul_hi_i32", "wWW", Unchanged, IS(bits(a * b, 32, 32))},
      {"s_abs_i32", "wW", Nonzero, IS(most(a, -a))},
      {"s_absdiff_i32", "wWW", Nonzero, IS(most(signed_bits(a - b, 0, 32), -signed_bits(a - b, 0, 32)))},
      {"s_min_i32", "wWW", Less, IS(least(a, b))},
      {"s_min_u32", "www", Less, IS(least(a, b))},
      {"s_max_i32", "wWW", NotLess, IS(most(a, b))},
      {"s_max_u32", "www", NotLess, IS(most(a, b))},
      {"s_not_b32", "ww", Nonzero, IS(~a)},
      {"s_not_b64", "qq", Nonzero, IS(~a)},
      {"s_lshl_b32", "www", Nonzero, IS(a * power(b % 32))},
      {"s_lshl_b64", "qqw", Nonzero, IS(a * power(b % 64))},
      {"s_lshr_b32", "www", Nonzero, IS(a / power(b % 32))},
      {"s_lshr_b64", "qqw", Nonzero, IS(a / power(b % 64))},
      {"s_ashr_i32", "wWw", Nonzero, IS(bits(a, b % 32, 32))},
      {"s_ashr_i64", "qQw", Nonzero, IS(bits(a, b % 64, 64))},
      {"s_bfe_u32", "www", Nonzero, IS(bits(a, b % 32, bits(b, 16, 7)))},
      {"s_bfe_i32", "wWw", Nonzero, IS(signed_bits(a, b % 32, bits(b, 16, 7)))},
      {"s_bfe_u64", "qqw", Nonzero, IS(bits(a, b % 64, bits(b, 16, 7)))},
      {"s_bfe_i64", "qQw", Nonzero, IS(signed_bits(a, b % 64, bits(b, 16, 7)))},
      {"s_bfm_b32 v_bfm_b32", "www", Unchanged, IS((power(a % 32) - 1) * power(b % 32))},
      {"s_bfm_b64", "qww", Unchanged, IS((power(a % 64) - 1) * power(b % 64))},
      {"s_bitset0_b32", "=ww", Unchanged, IS(a & ~power(b % 32))},
      {"s_bitset1_b32", "=ww", Unchanged, IS(a | power(b % 32))},
      {"s_bitset0_b64", "=qw", Unchanged, IS(a & ~power(b % 64))},
      {"s_bitset1_b64", "=qw", Unchanged, IS(a | power(b % 64))},
      {"s_brev_b32 v_bfrev_b32", "ww", Unchanged, IS(reversed(a, 32))},
      {"s_brev_b64", "qq", Unchanged, IS(reversed(a, 64))},
      {"s_wqm_b32", "ww", Nonzero, IS(quads(a, 4))},
      {"s_wqm_b64", "qq", Nonzero, IS(quads(a, 4))},
      {"s_quadmask_b32", "ww", Nonzero, IS(quads(a, 1))},
      {"s_quadmask_b64", "qq", Nonzero, IS(quads(a, 1))},
      {"s_ff0_i32_b32", "ww", Unchanged, IS(search(a, 32, 0, 1, 0))},
      {"s_ff0_i32_b64", "wq", Unchanged, IS(search(a, 64, 0, 1, 0))},
      {"s_bcnt0_i32_b32", "ww", Nonzero, IS(32 - ones(a, 32))},
      {"s_bcnt0_i32_b64", "wq", Nonzero, IS(64 - ones(a, 64))},
      {"s_bcnt1_i32_b32", "ww", Nonzero, IS(ones(a, 32))},
      {"s_bcnt1_i32_b64", "wq", Nonzero, IS(ones(a, 64))},
      {"s_ff1_i32_b32 s_ctz_i32_b32 v_ffbl_b32 v_ctz_i32_b32", "ww", Unchanged, IS(search(a, 32, 0, 1, 1))},
      {"s_ff1_i32_b64 s_ctz_i32_b64", "wq", Unchanged, IS(search(a, 64, 0, 1, 1))},
      {"s_flbit_i32_b32 s_clz_i32_u32 v_ffbh_u32 v_clz_i32_u32", "ww", Unchanged, IS(search(a, 32, 31, -1, 1))},
      {"s_flbit_i32_b64 s_clz_i32_u64", "wq", Unchanged, IS(search(a, 64, 63, -1, 1))},
      {"s_flbit_i32 s_cls_i32 v_ffbh_i32 v_cls_i32", "wW", Unchanged, IS(search(a, 32, 31, -1, a >= 0))},
      {"s_flbit_i32_i64 s_cls_i32_i64", "wQ", Unchanged, IS(search(a, 64, 63, -1, a >= 0))},
      {"s_bitcmp0_b32", "-ww", Result, IS(1 - bits(a, b % 32, 1))},
      {"s_bitcmp1_b32", "-ww", Result, IS(bits(a, b % 32, 1))},
      {"s_bitcmp0_b64", "-qw", Result, IS(1 - bits(a, b % 64, 1))},
      {"s_bitcmp1_b64", "-qw", Result, IS(bits(a, b % 64, 1))},
      {"s_cmp_eq_u64", "-qq", Result, IS(a == b)},
      {"s_cmp_lg_u64", "-qq", Result, IS(a != b)},
  };
}

std::vector<Model> vector_models() {
  return {
      {"v_mov_b32", "ww", Unchanged, IS(a)},
      {"v_mov_b64", "qq", Unchanged, IS(a)},
      {"v_mov_b16", "hh", Unchanged, IS(a)},
      {"v_cndmask_b32", "wwwc", Unchanged, IS(c ? b : a)},
      {"v_cndmask_b16", "hhhc", Unchanged, IS(c ? b : a)},
      {"v_cvt_u32_u16", "wh", Unchanged, IS(a)},
      {"v_cvt_i32_i16", "wH", Unchanged, IS(a)},
      {"v_add_u32 v_add_nc_u32 v_add_i32 v_add_nc_i32", "www", Unchanged, IS(a + b)},
      {"v_sub_u32 v_sub_nc_u32 v_sub_i32 v_sub_nc_i32", "www", Unchanged, IS(a - b)},
      {"v_subrev_u32 v_subrev_nc_u32", "www", Unchanged, IS(b - a)},
      {"v_add_u32:clamp v_add_nc_u32:clamp", "www", Unchanged, IS(within(a + b, 0, power(32)))},
      {"v_sub_u32:clamp v_sub_nc_u32:clamp", "www", Unchanged, IS(most(a - b, 0))},
      {"v_subrev_u32:clamp v_subrev_nc_u32:clamp", "www", Unchanged, IS(most(b - a, 0))},
      {"v_add_i32:clamp v_add_nc_i32:clamp", "wWW", Unchanged, IS(within(a + b, -power(31), power(31)))},
      {"v_sub_i32:clamp v_sub_nc_i32:clamp", "wWW", Unchanged, IS(within(a - b, -power(31), power(31)))},
      {"v_add_co_u32", "www", Carry, IS(a + b)},
      {"v_sub_co_u32", "www", Carry, IS(a - b)},
      {"v_subrev_co_u32", "www", Carry, IS(b - a)},
      {"v_addc_co_u32 v_add_co_ci_u32", "wwwc", Carry, IS(a + b + c)},
      {"v_subb_co_u32 v_sub_co_ci_u32", "wwwc", Carry, IS(a - b - c)},
      {"v_subbrev_co_u32 v_subrev_co_ci_u32", "wwwc", Carry, IS(b - a - c)},
      {"v_add_co_u32:clamp", "www", ClampedCarry, IS(a + b)},
      {"v_sub_co_u32:clamp", "www", ClampedCarry, IS(a - b)},
      {"v_addc_co_u32:clamp v_add_co_ci_u32:clamp", "wwwc", ClampedCarry, IS(a + b + c)},
      {"v_subb_co_u32:clamp v_sub_co_ci_u32:clamp", "wwwc", ClampedCarry, IS(a - b - c)},
      {"v_mad_u16:clamp", "hhhh", Unchanged, IS(least((a * b) + c, 65535))},
      {"v_mad_i16:clamp", "hHHH", Unchanged, IS(within((a * b) + c, -32768, 32768))},
      {"v_add3_u32", "wwww", Unchanged, IS(a + b + c)},
      {"v_xad_u32", "wwww", Unchanged, IS((a ^ b) + c)},
      {"v_lshl_add_u32", "wwww", Unchanged, IS((a * power(b % 32)) + c)},
      {"v_add_lshl_u32", "wwww", Unchanged, IS((a + b) * power(c % 32))},
      {"v_lshl_add_u64", "qqwq", Unchanged, IS((a * power(b % 8 <= 4 ? b % 8 : 0)) + c)},
      {"v_sad_u32", "wwww", Unchanged, IS((a > b ? a - b : b - a) + c)},
      {"v_mul_lo_u32", "www", Unchanged, IS(a * b)},
      {"v_mul_u32_u24", "www", Unchanged, IS(bits(a, 0, 24) * bits(b, 0, 24))},
      {"v_mul_i32_i24", "www", Unchanged, IS(signed_bits(a, 0, 24) * signed_bits(b, 0, 24))},
      {"v_mul_hi_u32_u24", "www", Unchanged, IS(bits(bits(a, 0, 24) * bits(b, 0, 24), 32, 32))},
      {"v_mul_hi_i32_i24", "www", Unchanged, IS(bits(signed_bits(a, 0, 24) * signed_bits(b, 0, 24), 32, 32))},
      {"v_mad_u32_u24", "wwww", Unchanged, IS((bits(a, 0, 24) * bits(b, 0, 24)) + c)},
      {"v_mad_i32_i24", "wwww", Unchanged, IS((signed_bits(a, 0, 24) * signed_bits(b, 0, 24)) + c)},
      {"v_mad_u32_u16", "whhw", Unchanged, IS((a * b) + c)},
      {"v_mad_i32_i16", "wHHw", Unchanged, IS((a * b) + c)},
      {"v_mad_u64_u32 v_mad_co_u64_u32", "qwwq", Bit64, IS((a * b) + c)},
      {"v_mad_i64_i32 v_mad_co_i64_i32", "qWWQ", Bit64, IS((a * b) + c)},
      {"v_minmax_u32", "wwww", Unchanged, IS(most(least(a, b), c))},
      {"v_minmax_i32", "wWWW", Unchanged, IS(most(least(a, b), c))},
      {"v_maxmin_u32", "wwww", Unchanged, IS(least(most(a, b), c))},
      {"v_maxmin_i32", "wWWW", Unchanged, IS(least(most(a, b), c))},
      {"v_not_b32", "ww", Unchanged, IS(~a)},
      {"v_and_b32", "www", Unchanged, IS(a & b)},
      {"v_or_b32", "www", Unchanged, IS(a | b)},
      {"v_xor_b32", "www", Unchanged, IS(a ^ b)},
      {"v_xnor_b32", "www", Unchanged, IS(~(a ^ b))},
      {"v_or3_b32", "wwww", Unchanged, IS(a | b | c)},
      {"v_xor3_b32", "wwww", Unchanged, IS(a ^ b ^ c)},
      {"v_and_or_b32", "wwww", Unchanged, IS((a & b) | c)},
      {"v_bfi_b32", "wwww", Unchanged, IS((a & b) | (~a & c))},
      {"v_lshlrev_b32", "www", Unchanged, IS(b * power(a % 32))},
      {"v_lshrrev_b32", "www", Unchanged, IS(b / power(a % 32))},
      {"v_ashrrev_i32", "wwW", Unchanged, IS(bits(b, a % 32, 32))},
      {"v_lshlrev_b64", "qwq", Unchanged, IS(b * power(a % 64))},
      {"v_lshrrev_b64", "qwq", Unchanged, IS(b / power(a % 64))},
      {"v_ashrrev_i64", "qwQ", Unchanged, IS(bits(b, a % 64, 64))},
      {"v_lshl_or_b32", "wwww", Unchanged, IS((a * power(b % 32)) | c)},
      {"v_alignbit_b32", "wwww", Unchanged, IS(bits((a * power(32)) + b, c % 32, 32))},
      {"v_alignbyte_b32", "wwww", Unchanged, IS(bits((a * power(32)) + b, c % 4 * 8, 32))},
      {"v_perm_b32", "wwww", Unchanged, IS(permuted((a * power(32)) + b, c))},
      {"v_bfe_u32", "wwww", Unchanged, IS(bits(a, b % 32, c % 32))},
      {"v_bfe_i32", "wWww", Unchanged, IS(signed_bits(a, b % 32, c % 32))},
      {"v_bcnt_u32_b32", "www", Unchanged, IS(ones(a, 32) + b)},
      {"v_add_u16 v_add_nc_u16 v_add_i16 v_add_nc_i16", "hhh", Unchanged, IS(a + b)},
      {"v_sub_u16 v_sub_nc_u16 v_sub_i16 v_sub_nc_i16", "hhh", Unchanged, IS(a - b)},
      {"v_subrev_u16", "hhh", Unchanged, IS(b - a)},
      {"v_add_u16:clamp v_add_nc_u16:clamp", "hhh", Unchanged, IS(least(a + b, 65535))},
      {"v_sub_u16:clamp v_sub_nc_u16:clamp", "hhh", Unchanged, IS(most(a - b, 0))},
      {"v_subrev_u16:clamp", "hhh", Unchanged, IS(most(b - a, 0))},
      {"v_add_i16:clamp v_add_nc_i16:clamp", "hHH", Unchanged, IS(within(a + b, -32768, 32768))},
      {"v_sub_i16:clamp v_sub_nc_i16:clamp", "hHH", Unchanged, IS(within(a - b, -32768, 32768))},
      {"v_mul_lo_u16", "hhh", Unchanged, IS(a * b)},
      {"v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16", "hhhh", Unchanged, IS((a * b) + c)},
      {"v_not_b16", "hh", Unchanged, IS(~a)},
      {"v_and_b16", "hhh", Unchanged, IS(a & b)},
      {"v_or_b16", "hhh", Unchanged, IS(a | b)},
      {"v_xor_b16", "hhh", Unchanged, IS(a ^ b)},
      {"v_ashr_pk_i8_i32", "hWWw", Unchanged,
       IS(bits(within(signed_bits(a, c % 32, 32), -128, 128), 0, 8) +
          (256 * within(signed_bits(b, c % 32, 32), -128, 128)))},
      {"v_ashr_pk_u8_i32", "hWWw", Unchanged,
       IS(within(signed_bits(a, c % 32, 32), 0, 256) + (256 * within(signed_bits(b, c % 32, 32), 0, 256)))},
      {"v_lshlrev_b16", "hhh", Unchanged, IS(b * power(a % 16))},
      {"v_lshrrev_b16", "hhh", Unchanged, IS(b / power(a % 16))},
      {"v_ashrrev_i16", "hhH", Unchanged, IS(bits(b, a % 16, 16))},
  };
}

/// A name such as `v_dot4_i32_i8_u8` is that of a row, and is written `v_dot4_i32_iu8` with `neg_lo`.
std::vector<Model> element_models() {
  return {
      {"v_dot2_i32_i16", "wwww", Unchanged, IS(dot(a, signed_bits, b, signed_bits, 16) + c)},
      {"v_dot2_u32_u16", "wwww", Unchanged, IS(dot(a, bits, b, bits, 16) + c)},
      {"v_dot4_i32_i8 v_dot4_i32_i8_i8", "wwww", Unchanged, IS(dot(a, signed_bits, b, signed_bits, 8) + c)},
      {"v_dot4_u32_u8 v_dot4_i32_u8_u8", "wwww", Unchanged, IS(dot(a, bits, b, bits, 8) + c)},
      {"v_dot4_i32_i8_u8", "wwww", Unchanged, IS(dot(a, signed_bits, b, bits, 8) + c)},
      {"v_dot4_i32_u8_i8", "wwww", Unchanged, IS(dot(a, bits, b, signed_bits, 8) + c)},
      {"v_dot8_i32_i4 v_dot8_i32_i4_i4", "wwww", Unchanged, IS(dot(a, signed_bits, b, signed_bits, 4) + c)},
      {"v_dot8_u32_u4 v_dot8_i32_u4_u4", "wwww", Unchanged, IS(dot(a, bits, b, bits, 4) + c)},
      {"v_dot8_i32_i4_u4", "wwww", Unchanged, IS(dot(a, signed_bits, b, bits, 4) + c)},
      {"v_dot8_i32_u4_i4", "wwww", Unchanged, IS(dot(a, bits, b, signed_bits, 4) + c)},
      {"v_dot2_i32_i16:clamp", "wwwW", Unchanged, IS(within_i32(dot(a, signed_bits, b, signed_bits, 16) + c))},
      {"v_dot2_u32_u16:clamp", "wwww", Unchanged, IS(within(dot(a, bits, b, bits, 16) + c, 0, power(32)))},
      {"v_dot4_i32_i8:clamp v_dot4_i32_i8_i8:clamp", "wwwW", Unchanged,
       IS(within_i32(dot(a, signed_bits, b, signed_bits, 8) + c))},
      {"v_dot4_u32_u8:clamp", "wwww", Unchanged, IS(within(dot(a, bits, b, bits, 8) + c, 0, power(32)))},
      {"v_dot4_i32_u8_u8:clamp", "wwwW", Unchanged, IS(within_i32(dot(a, bits, b, bits, 8) + c))},
      {"v_dot4_i32_i8_u8:clamp", "wwwW", Unchanged, IS(within_i32(dot(a, signed_bits, b, bits, 8) + c))},
      {"v_dot4_i32_u8_i8:clamp", "wwwW", Unchanged, IS(within_i32(dot(a, bits, b, signed_bits, 8) + c))},
      {"v_sad_u8", "wwww", Unchanged, IS(distance(a, b, 8) + c)},
      {"v_sad_hi_u8", "wwww", Unchanged, IS((distance(a, b, 8) * 65536) + c)},
      {"v_sad_u16", "wwww", Unchanged, IS(distance(a, b, 16) + c)},
      {"v_msad_u8", "wwww", Unchanged,
       IS(c + over_elements(a, bits, b, bits, 8, [](Wide x, Wide y) { return y == 0 ? 0 : most(x - y, y - x); }))},
      {"v_lerp_u8", "wwww", Unchanged,
       IS(averaged(a, b, c, 0) + averaged(a, b, c, 8) + averaged(a, b, c, 16) + averaged(a, b, c, 24))},
      {"v_cvt_pk_i16_i32", "wWW", Unchanged,
       IS(bits(within(a, -32768, 32768), 0, 16) + (65536 * within(b, -32768, 32768)))},
      {"v_cvt_pk_u16_u32", "www", Unchanged, IS(least(a, 65535) + (65536 * least(b, 65535)))},
      {"v_sat_pk_u8_i16", "hw", Unchanged,
       IS(within(signed_bits(a, 0, 16), 0, 256) + (256 * within(signed_bits(a, 16, 16), 0, 256)))},
  };
}

/// The families that repeat over types. `{}` in a name stands for the type's suffix, and `t` for its letter.
std::vector<Model> typed_models() {
  std::vector<Model> models;
  const auto add = [&](std::string_view suffixes, std::initializer_list<Model> family) {
    for (const std::string& suffix : split(suffixes, ' '))
      for (Model model : family) {
        const char letter = suffix.ends_with("16") ? 'h' : suffix.ends_with("32") ? 'w' : 'q';
        std::ranges::replace(model.types, 't', static_cast<char>(suffix[0] == 'i' ? std::toupper(letter) : letter));
        std::ranges::replace(model.types, 'k', suffix[0] == 'i' ? 'K' : 'k');
        model.names = fmt::format(fmt::runtime(model.names), suffix);
        models.push_back(model);
      }
  };
  add("b32 b64", {{"s_and_{0}", "ttt", Nonzero, IS(a & b)},
                  {"s_or_{0}", "ttt", Nonzero, IS(a | b)},
                  {"s_xor_{0}", "ttt", Nonzero, IS(a ^ b)},
                  {"s_andn2_{0} s_and_not1_{0}", "ttt", Nonzero, IS(a & ~b)},
                  {"s_orn2_{0} s_or_not1_{0}", "ttt", Nonzero, IS(a | ~b)},
                  {"s_nand_{0}", "ttt", Nonzero, IS(~(a & b))},
                  {"s_nor_{0}", "ttt", Nonzero, IS(~(a | b))},
                  {"s_xnor_{0}", "ttt", Nonzero, IS(~(a ^ b))}});
  add("u16 i16 u32 i32", {{"v_min_{0}", "ttt", Unchanged, IS(least(a, b))},
                          {"v_max_{0}", "ttt", Unchanged, IS(most(a, b))},
                          {"v_min3_{0}", "tttt", Unchanged, IS(least(least(a, b), c))},
                          {"v_max3_{0}", "tttt", Unchanged, IS(most(most(a, b), c))},
                          {"v_med3_{0}", "tttt", Unchanged, IS(middle(a, b, c))}});
  const std::pair<std::string, Wide (*)(Wide, Wide, Wide)> relations[] = {{"eq", IS(a == b)}, {"lg", IS(a != b)},
                                                                          {"lt", IS(a < b)},  {"le", IS(a <= b)},
                                                                          {"gt", IS(a > b)},  {"ge", IS(a >= b)}};
  for (const auto& [name, holds] : relations) {
    add("u32 i32",
        {{"s_cmp_" + name + "_{0}", "-tt", Result, holds}, {"s_cmpk_" + name + "_{0}", "-tk", Result, holds}});
    add("u16 i16 u32 i32 u64 i64", {{"v_cmp_" + (name == "lg" ? "ne" : name) + "_{0}", "-tt", Result, holds}});
  }
  return models;
}

/// Values at the edges of signs, carries, shift counts, field widths and byte selectors. A 32-bit source sees the low
/// half.
constexpr uint64_t edges[] = {0,
                              1,
                              0x1f,
                              0x20,
                              0x3f,
                              0x8000,
                              0x7fff,
                              0x0080'0000,
                              0x7fff'ffff,
                              0x8000'0000,
                              0xffff'ffff,
                              0x0008'0004,
                              0x0020'001c,
                              0x0b0a'0908,
                              0x0d0c'0703,
                              0x8000'0000'0000'0000,
                              0x7fff'ffff'ffff'fffe,
                              0xffff'ffff'ffff'ffff,
                              0x9abc'def0'8765'c321};
constexpr uint64_t immediates[] = {0x7fff, 0x8000};

int width_of(char type) {
  return type == 'c' ? 1 : std::tolower(type) == 'q' ? 64 : std::tolower(type) == 'w' ? 32 : 16;
}

/// One name of a model, written out with registers.
struct Trial {
  Trial(const Model& tested, const std::string& name, uint32_t lanes, std::string_view half, uint64_t constant)
      : model(tested), is_vector(name[0] == 'v'), immediate(constant) {
    const bool updates = model.types[0] == '=';
    result_type = model.types[updates ? 1 : 0];
    types = model.types.substr(1);
    const auto named = [&](char type, uint32_t first) {
      const char file = is_vector && type != 'c' ? 'v' : 's';
      return (type == 'c' ? lanes : width_of(type)) == 64
                 ? fmt::format("{}[{}:{}]", file, first, first + 1)
                 : fmt::format("{}{}{}", file, first, width_of(type) == 16 ? half : "");
    };
    std::vector<std::string> written;
    if (result_type != '-')
      result = Rig::operand(written.emplace_back(named(result_type, 2)));
    flag = Rig::operand(is_vector ? named('c', 12) : "scc");
    if (is_vector && model.flag != Unchanged)
      written.push_back(named('c', 12));
    for (uint32_t n = 0; n < types.size(); ++n) {
      if (updates && n == 0)
        sources.push_back(result);
      else if (types[n] == 'c' && !is_vector)
        sources.push_back(flag);
      else
        sources.push_back(Rig::operand(written.emplace_back(
            std::tolower(types[n]) == 'k' ? fmt::format("{:#x}", immediate) : named(types[n], 4 + (2 * n)))));
    }
    std::string mnemonic = name;
    const bool clamps = take_piece(mnemonic, ":clamp");
    std::string signs;
    if (const auto pieces = split(mnemonic, '_'); pieces.size() == 5 && pieces[1].starts_with("dot")) {
      signs = fmt::format(" neg_lo:[{:d},{:d},0]", pieces[3][0] == 'i', pieces[4][0] == 'i');
      mnemonic = fmt::format("v_{}_i32_iu{}", pieces[1], pieces[4][1]);
    }
    text = fmt::format("{} {}{}{}", mnemonic, join(written, ", "), signs, clamps ? " clamp" : "");
  }

  bool expected_flag(const std::array<Wide, 3>& in, Wide exact, bool before) const {
    const int width = width_of(result_type);
    const bool values[] = {before,
                           bits(exact, 0, width) != 0,
                           exact != bits(exact, 0, width),
                           exact != signed_bits(exact, 0, width),
                           bits(exact, 64, 1) != 0,
                           in[0] < in[1],
                           in[0] >= in[1],
                           exact != 0,
                           exact != bits(exact, 0, width)};
    return values[std::to_underlying(model.flag)];
  }

  /// Sets one lane's sources to a combination of edges, and returns them as the pseudocode sees them.
  std::array<Wide, 3> load(Rig& rig, size_t combination, uint32_t lane) const {
    std::array<Wide, 3> in{};
    for (size_t n = 0; n < types.size(); ++n, combination /= std::size(edges)) {
      const uint64_t raw = std::tolower(types[n]) == 'k' ? immediate : edges[combination % std::size(edges)];
      in[n] = (std::isupper(types[n]) ? signed_bits : bits)(raw, 0, width_of(types[n]));
      const uint64_t others = is_vector ? rig.wave.read(sources[n]).bits & ~(uint64_t{1} << lane) : 0;
      rig.set(sources[n], lane, types[n] == 'c' ? others | ((raw & 1) << lane) : raw);
    }
    return in;
  }

  void run(Rig& rig, const Instruction& instruction) const {
    const uint32_t lanes = is_vector ? rig.wave.lanes : 1;
    const size_t count = std::size(edges);
    const size_t combinations = types.size() == 1 ? count : types.size() == 2 ? count * count : count * count * 3;
    std::vector<std::array<Wide, 3>> inputs(lanes);
    for (size_t first = 0; first < combinations; first += lanes) {
      rig.set(flag, 0, first & 1);
      // With three sources, a stride that shares no factor with their combinations samples them evenly.
      for (uint32_t lane = 0; lane < lanes; ++lane)
        inputs[lane] = load(rig, (first + lane) * (types.size() == 3 ? 1013 : 1), lane);
      const uint64_t before = rig.wave.read(flag).bits;
      instruction.execute(rig.wave, instruction);
      for (uint32_t lane = 0; lane < lanes; ++lane) {
        const auto& in = inputs[lane];
        const Wide exact = model.exact(in[0], in[1], in[2]);
        const int width = result_type == '-' ? 0 : width_of(result_type);
        ASSERT_EQ(std::pair(rig.wave.read(result, lane).bits & low_bits(width),
                            ((rig.wave.read(flag).bits >> lane) & 1) != 0),
                  std::pair(static_cast<uint64_t>(model.flag == ClampedCarry ? within(exact, 0, power(width))
                                                                             : bits(exact, 0, width)),
                            expected_flag(in, exact, ((before >> lane) & 1) != 0)))
            << instruction.text << " of " << static_cast<int64_t>(in[0]) << ", " << static_cast<int64_t>(in[1]) << ", "
            << static_cast<int64_t>(in[2]);
      }
    }
  }

  const Model& model;
  bool is_vector;
  uint64_t immediate;
  char result_type;
  std::string types;
  Operand result;
  Operand flag;
  std::vector<Operand> sources;
  std::string text;
};

/// Tests a row under one name, and returns whether the chip has that instruction.
bool try_name(Rig& rig, const Model& model, const std::string& name) {
  const bool has_immediate = model.types.find_first_of("kK") != std::string::npos;
  const bool has_halves = model.types.find_first_of("hH") != std::string::npos;
  bool found = false;
  for (size_t variant = 0; variant < (has_immediate || has_halves ? 2 : 1); ++variant) {
    const Trial trial(model, name, rig.wave.lanes, has_halves && variant == 1 ? ".l" : "", immediates[variant]);
    for (const Instruction* instruction : rig.decode(trial.text)) {
      // From gfx11 on, the assembler takes a signed dot product's name for the mixed one, with both sources unsigned.
      if (instruction->text.contains("_iu") && !trial.text.contains("_iu"))
        continue;
      found = true;
      if (instruction->execute)
        trial.run(rig, *instruction);
      else
        ADD_FAILURE() << "not understood: " << instruction->text;
    }
  }
  return found;
}

TEST(Rows, AgreeWithThePseudocode) {
  // These are tested in `forms_test.cpp`, since their operands are of other kinds.
  std::set<std::string> tested{"s_getreg_b32",      "s_setreg_b32", "v_accvgpr_read_b32", "v_accvgpr_write_b32",
                               "v_accvgpr_mov_b32", "v_bitop3_b32", "v_bitop3_b16"};
  for (const char* chip : {"gfx950", "gfx1030", "gfx1100", "gfx1200"}) {
    SCOPED_TRACE(chip);
    Rig rig({find_chip(chip), find_chip(chip)->generation > 10 ? 32U : 64U});
    for (const auto& models : {scalar_models(), vector_models(), element_models(), typed_models()})
      for (const Model& model : models)
        for (const std::string& name : split(model.names, ' '))
          if (try_name(rig, model, name))
            tested.insert(name);
  }
  for (const AluRow* row : alu_rows())
    for (const std::string& name : split(row->names, ' '))
      EXPECT_TRUE(row->is_float || tested.contains(name)) << name << " has no model, or no chip has it";
}

} // namespace
} // namespace ravel::amdgpu

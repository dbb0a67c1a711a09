// Every float row, under each of its names and on each chip that has it, against a second statement of its meaning. The
// second statement is in `long double`, with its own rounding and encoding, and shares nothing with the rows.

#include "oracles/amdgpu/loader/assembler_testing.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <cmath>
#include <random>
#include <set>

namespace ravel::amdgpu {
namespace {

using testing::Rig;
using Real = long double;

constexpr Real infinity = HUGE_VALL;

/// A type, by its letter. `h`, `f` and `d` are floats. `s` and `w` are integers of 16 and 32 bits, and their capitals
/// are signed.
struct Type {
  char letter;

  bool is_float() const { return letter == 'h' || letter == 'f' || letter == 'd'; }
  int width() const { return letter == 'd' ? 64 : letter == 'h' || std::tolower(letter) == 's' ? 16 : 32; }
  int fraction() const { return letter == 'h' ? 10 : letter == 'f' ? 23 : 52; }
  int bias() const { return (1 << (width() - fraction() - 2)) - 1; }
  int scale(Real x) const { return std::max(x == 0 ? INT_MIN : std::ilogb(x), 1 - bias()); }

  /// The value of this type that `whole` rounds to. An integer saturates.
  Real round(Real x, Real (*whole)(Real) = rintl) const {
    if (!is_float()) {
      const Real low = std::isupper(letter) ? -std::ldexp(1.0L, width() - 1) : 0;
      return std::isnan(x) ? 0 : std::clamp(std::trunc(x), low, low + std::ldexp(1.0L, width()) - 1) + 0;
    }
    if (!std::isfinite(x))
      return x;
    x = std::ldexp(whole(std::ldexp(x, fraction() - scale(x))), scale(x) - fraction());
    return scale(x) > bias() ? std::copysign(infinity, x) : x;
  }

  uint64_t encode(Real x) const {
    x = round(x);
    if (!is_float())
      return static_cast<uint64_t>(static_cast<int64_t>(x)) & low_bits(width());
    const uint64_t top = uint64_t{(2U * bias()) + 1} << fraction();
    if (std::isnan(x))
      return top | (uint64_t{1} << (fraction() - 1));
    const uint64_t size = std::isinf(x) ? top
                                        : (static_cast<uint64_t>(scale(x) + bias() - 1) << fraction()) +
                                              static_cast<uint64_t>(std::ldexp(std::fabs(x), fraction() - scale(x)));
    return size | (uint64_t{std::signbit(x)} << (width() - 1));
  }

  /// The bits of a value, with every NaN made the same.
  uint64_t canonical(uint64_t bits) const {
    return is_float() && (bits & low_bits(width() - 1)) > encode(infinity) ? encode(NAN) : bits & low_bits(width());
  }

  Real smallest_normal() const { return std::ldexp(1.0L, 1 - bias()); }
  Real flush(Real x) const { return std::fabs(x) < smallest_normal() ? std::copysign(0.0L, x) : x; }

  std::vector<Real> edges() const {
    std::vector<Real> values{0, 1, -1, 2, 5, -24, 255, 2049, 0x1234'5678, 0x7fff'ffff, 0xffff'ff7f, -0x1p31};
    if (is_float())
      values = {0,    -0.0,   1,   -1,    0.5,  -0.375, 2.5, -3.5,     1 / 7.0L,  255.75,
                1025, 70'000, 3e9, -3e9L, 1e30, 1e-30,  NAN, infinity, -infinity, -smallest_normal() / 4};
    for (Real& value : values)
      value = round(value);
    return values;
  }
};
constexpr Type half{'h'};
constexpr Type single{'f'};

/// `x + y`, moved off a value that it only seems to equal, so that a second rounding does no harm.
Real sticky_sum(Real x, Real y) {
  const Real sum = x + y;
  const Real lost = std::fabs(x) > std::fabs(y) ? y - (sum - x) : x - (sum - y);
  const bool seems_short = std::isfinite(sum) && sum != 0 && std::fmod(std::ldexp(sum, 55 - std::ilogb(sum)), 1) == 0;
  return seems_short && lost != 0 ? std::nextafter(sum, lost * infinity) : sum;
}
Real mad(Type t, Real a, Real b, Real c) {
  return t.flush(t.round(t.flush(t.round(t.flush(a) * t.flush(b))) + t.flush(c)));
}
Real low(Real a, Real b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }
Real high(Real a, Real b) { return -low(-a, -b); }
Real strict(Real result, Real a, Real b, Real c = 0) {
  return std::isnan(a) || std::isnan(b) || std::isnan(c) ? NAN : result;
}
Real middle(Real a, Real b, Real c) {
  const Real top = high(high(a, b), c);
  return std::isnan(strict(0, a, b, c)) ? low(low(a, b), c)
         : top == a                     ? high(b, c)
         : top == b                     ? high(a, c)
                                        : high(a, b);
}
Real fract(Type t, Real a) {
  return std::isfinite(a) ? std::fmin(a - std::floor(a), 1 - std::ldexp(0.5L, -t.fraction())) : NAN;
}
Real exponent(Real a) { return std::isnormal(a) ? std::floor(std::log2(std::fabs(a))) + 1 : 0; }
Real byte(Real a, Real n) { return std::fmod(std::floor(a / std::pow(256.0L, n)), 256); }
Real pair(Type t, Real a, Real b) { return t.encode(a) + (65536.0L * t.encode(b)); }
Real chopped(Real a) { return half.round(std::isfinite(a) ? std::clamp<Real>(a, -65504, 65504) : a, truncl); }
Real normalized(Real a, Real least, Real factor) { return std::rint(std::clamp<Real>(a, least, 1) * factor); }
Real half_in(Real word, int n) {
  const auto bits = static_cast<uint32_t>(word) >> (16 * n);
  const int field = static_cast<int>((bits >> 10) & 31);
  const Real size = field == 31 ? ((bits & 1023) == 0 ? infinity : NAN)
                                : std::ldexp((bits & 1023) + (field == 0 ? 0.0L : 1024), std::max(field, 1) - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}
Real fixed_up(Type t, Real q, Real d, Real n) {
  if (!std::isnormal(d) || !std::isnormal(n))
    return n / d;
  const auto field = [&](Real x) { return std::max(std::ilogb(x), -t.bias()); };
  const bool underflows = t.letter != 'h' && field(n) - field(d) < -t.bias() - t.fraction();
  return std::copysign(underflows ? 0 : std::isnan(q) ? infinity : q, n / d);
}
Real class_of(Real a) {
  const int rank = std::isinf(a) ? 3 : a == 0 ? 0 : Type{'d'}.flush(a) == 0 ? 1 : 2;
  return std::isnan(a) ? 1 : std::signbit(a) ? 5 - rank : 6 + rank;
}

struct Model {
  /// `{}` stands for each of `f16`, `f32` and `f64` that the chip has.
  std::string names;
  /// The result's type, or `-` for a compare, and then each source's. `t` is the float that `{}` stands for.
  std::string types;
  Real (*exact)(Type, Real, Real, Real);
};

#define IS(...)                                                                                                        \
  []([[maybe_unused]] Type t, [[maybe_unused]] Real a, [[maybe_unused]] Real b, [[maybe_unused]] Real c) -> Real {     \
    return __VA_ARGS__;                                                                                                \
  }

std::vector<Model> models() {
  return {
      {"v_add_{}", "ttt", IS(sticky_sum(a, b))},
      {"v_sub_{}", "ttt", IS(sticky_sum(a, -b))},
      {"v_subrev_{}", "ttt", IS(sticky_sum(b, -a))},
      {"v_mul_{}", "ttt", IS(a * b)},
      {"v_fma_{}", "tttt", IS(std::fma(a, b, -(a * b)) == 0 ? sticky_sum(a * b, c) : std::fma(a, b, c))},
      {"v_fma_legacy_f16", "hhhh", IS(sticky_sum(a * b, c))},
      {"v_fma_mix_f32", "ffff", IS(sticky_sum(a * b, c))},
      {"v_fma_mixlo_f16 v_fma_mixhi_f16", "hfff", IS(single.round(sticky_sum(a * b, c)))},
      {"v_mad_f16 v_mad_legacy_f16", "hhhh", IS(mad(half, a, b, c))},
      {"v_mad_f32 v_mad_mix_f32", "ffff", IS(mad(single, a, b, c))},
      {"v_mad_mixlo_f16 v_mad_mixhi_f16", "hfff", IS(mad(single, a, b, c))},
      {"v_mul_legacy_f32 v_mul_dx9_zero_f32", "fff", IS(a == 0 || b == 0 ? 0 : a * b)},
      {"v_fma_legacy_f32 v_fma_dx9_zero_f32", "ffff", IS(sticky_sum(a == 0 || b == 0 ? 0 : a * b, c))},
      {"v_mad_legacy_f32", "ffff", IS(t.flush(a) == 0 || t.flush(b) == 0 ? mad(t, 0, 0, c) : mad(t, a, b, c))},
      {"v_floor_{}", "tt", IS(std::floor(a))},
      {"v_ceil_{}", "tt", IS(std::ceil(a))},
      {"v_trunc_{}", "tt", IS(std::trunc(a))},
      {"v_rndne_{}", "tt", IS(std::rint(a))},
      {"v_fract_{}", "tt", IS(fract(t, a))},
      {"v_ldexp_f16", "hhS", IS(a * std::exp2(std::clamp<Real>(b, -9000, 9000)))},
      {"v_ldexp_f32", "ffW", IS(a * std::exp2(std::clamp<Real>(b, -9000, 9000)))},
      {"v_ldexp_f64", "ddW", IS(a * std::exp2(std::clamp<Real>(b, -9000, 9000)))},
      {"v_frexp_mant_{}", "tt", IS(a / std::exp2(exponent(a)))},
      {"v_frexp_exp_i16_{}", "St", IS(exponent(a))},
      {"v_frexp_exp_i32_{}", "Wt", IS(exponent(a))},
      {"v_min_{}", "ttt", IS(low(a, b))},
      {"v_max_{}", "ttt", IS(high(a, b))},
      {"v_min3_{}", "tttt", IS(low(low(a, b), c))},
      {"v_max3_{}", "tttt", IS(high(high(a, b), c))},
      {"v_minmax_{}", "tttt", IS(high(low(a, b), c))},
      {"v_maxmin_{}", "tttt", IS(low(high(a, b), c))},
      {"v_med3_{}", "tttt", IS(middle(a, b, c))},
      {"v_minimum_{}", "ttt", IS(strict(low(a, b), a, b))},
      {"v_maximum_{}", "ttt", IS(strict(high(a, b), a, b))},
      {"v_minimum3_{}", "tttt", IS(strict(low(low(a, b), c), a, b, c))},
      {"v_maximum3_{}", "tttt", IS(strict(high(high(a, b), c), a, b, c))},
      {"v_minimummaximum_{}", "tttt", IS(strict(high(low(a, b), c), a, b, c))},
      {"v_maximumminimum_{}", "tttt", IS(strict(low(high(a, b), c), a, b, c))},

      {"v_cvt_f32_{}", "ft", IS(a)},
      {"v_cvt_{}_f32", "tf", IS(a)},
      {"v_cvt_{}_i16", "tS", IS(a)},
      {"v_cvt_{}_u16", "ts", IS(a)},
      {"v_cvt_{}_i32", "tW", IS(a)},
      {"v_cvt_{}_u32", "tw", IS(a)},
      {"v_cvt_i16_{}", "St", IS(a)},
      {"v_cvt_u16_{}", "st", IS(a)},
      {"v_cvt_i32_{}", "Wt", IS(a)},
      {"v_cvt_u32_{}", "wt", IS(a)},
      {"v_cvt_f32_ubyte0", "fw", IS(byte(a, 0))},
      {"v_cvt_f32_ubyte1", "fw", IS(byte(a, 1))},
      {"v_cvt_f32_ubyte2", "fw", IS(byte(a, 2))},
      {"v_cvt_f32_ubyte3", "fw", IS(byte(a, 3))},
      {"v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", "Wf", IS(std::floor(a))},
      {"v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", "Wf", IS(std::floor(a + 0.5))},
      {"v_cvt_pk_u8_f32", "wfww",
       IS(c +
          ((std::fmin(std::fmax(std::rint(a), 0), 255) - byte(c, std::fmod(b, 4))) * std::pow(256, std::fmod(b, 4))))},
      {"v_pack_b32_f16", "whh", IS(pair(half, a, b))},
      {"v_cvt_pk_f16_f32", "wff", IS(pair(half, a, b))},
      {"v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", "wff", IS(pair(half, chopped(a), chopped(b)))},
      {"v_cvt_pk_i16_f32", "wff", IS(pair({'S'}, a, b))},
      {"v_cvt_pk_u16_f32", "wff", IS(pair({'s'}, a, b))},
      {"v_cvt_pknorm_i16_f32 v_cvt_pk_norm_i16_f32", "wff",
       IS(pair({'S'}, normalized(a, -1, 32767), normalized(b, -1, 32767)))},
      {"v_cvt_pknorm_u16_f32 v_cvt_pk_norm_u16_f32", "wff",
       IS(pair({'s'}, normalized(a, 0, 65535), normalized(b, 0, 65535)))},

      {"v_rcp_{} v_rcp_iflag_{}", "tt", IS(1 / (t.letter == 'f' ? t.flush(a) : a))},
      {"v_sqrt_{}", "tt", IS(std::sqrt(t.letter == 'f' ? t.flush(a) : a))},
      {"v_rsq_{}", "tt", IS(1 / std::sqrt(t.letter == 'f' ? t.flush(a) : a))},
      {"v_sin_{}", "tt", IS(std::sin(std::remainder(t.letter == 'f' ? t.flush(a) : a, 1.0L) * 2 * std::acos(-1.0L)))},
      {"v_cos_{}", "tt", IS(std::cos(std::remainder(t.letter == 'f' ? t.flush(a) : a, 1.0L) * 2 * std::acos(-1.0L)))},
      {"v_exp_{}", "tt", IS(std::pow(2.0L, a))},
      {"v_log_{}", "tt", IS(std::log(t.letter == 'f' ? t.flush(a) : a) / std::log(2.0L))},
      {"v_dot2_f32_f16", "fwwf", IS((half_in(a, 0) * half_in(b, 0)) + (half_in(a, 1) * half_in(b, 1)) + t.flush(c))},
      {"v_div_fixup_{} v_div_fixup_legacy_{}", "tttt", IS(fixed_up(t, a, b, c))},

      {"v_cmp_class_f64", "-dw", IS(std::fmod(std::floor(b / std::exp2(class_of(a))), 2))},
      {"v_cmp_f_{}", "-tt", IS(false)},
      {"v_cmp_lt_{}", "-tt", IS(a < b)},
      {"v_cmp_eq_{}", "-tt", IS(a == b)},
      {"v_cmp_le_{}", "-tt", IS(a <= b)},
      {"v_cmp_gt_{}", "-tt", IS(a > b)},
      {"v_cmp_lg_{}", "-tt", IS(std::islessgreater(a, b))},
      {"v_cmp_ge_{}", "-tt", IS(a >= b)},
      {"v_cmp_o_{}", "-tt", IS(!std::isunordered(a, b))},
      {"v_cmp_u_{}", "-tt", IS(std::isunordered(a, b))},
      {"v_cmp_nge_{}", "-tt", IS(!(a >= b))},
      {"v_cmp_nlg_{}", "-tt", IS(!std::islessgreater(a, b))},
      {"v_cmp_ngt_{}", "-tt", IS(!(a > b))},
      {"v_cmp_nle_{}", "-tt", IS(!(a <= b))},
      {"v_cmp_neq_{}", "-tt", IS(a != b)},
      {"v_cmp_nlt_{}", "-tt", IS(!(a < b))},
      {"v_cmp_tru_{} v_cmp_t_{}", "-tt", IS(true)},
  };
}

std::string operand(char type, size_t first, uint32_t lanes, std::string_view part) {
  if (type == '-')
    return lanes == 64 ? "vcc" : "vcc_lo";
  const int width = Type{type}.width();
  return width == 64 ? fmt::format("v[{}:{}]", first, first + 1) : fmt::format("v{}{}", first, width == 16 ? part : "");
}

/// Tests a row under one name, and returns whether the chip has that instruction.
bool try_name(Rig& rig, const Model& model, const std::string& name, const std::string& types, std::string_view part) {
  std::vector<std::string> written;
  std::vector<Operand> places;
  std::vector<std::vector<Real>> edges;
  size_t combinations = 1;
  for (size_t n = 0; n < types.size(); ++n) {
    places.push_back(Rig::operand(written.emplace_back(operand(types[n], 2 * n, rig.wave.lanes, part))));
    edges.push_back(Type{types[n]}.edges());
    combinations *= n == 0 ? 1 : edges[n].size();
  }
  const auto code = rig.decode(fmt::format("{} {}", name, join(written, ", ")));
  if (code.empty())
    return false;
  const Type result{types[0]};
  // With three sources, a stride that shares no factor with their combinations samples them evenly.
  for (size_t first = 0; code[0]->execute && first < combinations; first += types.size() == 4 ? 23 : 1) {
    std::array<Real, 4> in{};
    for (size_t n = 1, rest = first; n < types.size(); rest /= edges[n++].size()) {
      in[n] = edges[n][rest % edges[n].size()];
      rig.set(places[n], 0, Type{types[n]}.encode(in[n]));
    }
    code[0]->execute(rig.wave, *code[0]);
    const uint64_t got = result.canonical(rig.wave.read(places[0], 0).bits >> (name.contains("mixhi") ? 16 : 0));
    if (const uint64_t wanted = result.encode(model.exact(result, in[1], in[2], in[3])); got != wanted) {
      ADD_FAILURE() << fmt::format("{} of {}, {}, {} is {:#x}, not {:#x}", code[0]->text, in[1], in[2], in[3], got,
                                   wanted);
      break;
    }
  }
  EXPECT_TRUE(code[0]->execute) << "not understood: " << code[0]->text;
  return true;
}

TEST(FloatRows, AgreeWithThePseudocode) {
  // These instructions mean something only together, and are tested together below.
  std::set<std::string> tested{"v_div_scale_f32", "v_div_scale_f64", "v_div_fmas_f32", "v_div_fmas_f64"};
  for (const char* chip : {"gfx900", "gfx950", "gfx1030", "gfx1100", "gfx1200"}) {
    SCOPED_TRACE(chip);
    const bool has_halves = find_chip(chip)->generation > 10;
    Rig rig({find_chip(chip), has_halves ? 32U : 64U});
    rig.set(Rig::operand("exec"), 0, 1);
    for (const Model& model : models())
      for (const std::string& pattern : split(model.names, ' '))
        for (const char letter : std::string_view(pattern.contains('{') ? "hfd" : "f")) {
          std::string name = pattern;
          take_piece(name, "{}", fmt::format("f{}", Type{letter}.width()));
          std::string types = model.types;
          std::ranges::replace(types, 't', letter);
          if (find_alu_row(name) &&
              (try_name(rig, model, name, types, "") || (has_halves && try_name(rig, model, name, types, ".l"))))
            tested.insert(name);
        }
  }
  for (const AluRow* row : alu_rows())
    for (const std::string& name : split(row->names, ' '))
      EXPECT_TRUE(!row->is_float || tested.contains(name)) << name << " has no model, or no chip has it";
}

/// Runs the steps by which a compiler divides v0 by v2, on random bits and with exponents near the ends of the range.
template <class Float, class Bits>
void expect_exact_division(char letter, std::string_view refinement) {
  const Type type{letter};
  std::string text = fmt::format("v_div_scale_T D, s0, Y, Y, X\n v_rcp_T R, D\n v_div_scale_T N, vcc_lo, X, Y, X\n"
                                 "v_fma_T E, -D, R, 1.0\n v_fma_T R, E, R, R\n {}\n"
                                 "v_fma_T E, -D, Q, N\n v_div_fmas_T Q, E, R, Q\n v_div_fixup_T Q, Q, Y, X",
                                 refinement);
  while (take_piece(text, "T", fmt::format("f{}", type.width())))
    ;
  const auto place = [&](size_t n) { return operand(letter, 2 * n, 32, ""); };
  constexpr std::string_view names = "XYQDRNE";
  for (size_t at = 0; (at = text.find_first_of(names)) != std::string::npos;)
    text.replace(at, 1, place(names.find(text[at])));
  Rig rig({find_chip("gfx1030"), 32});
  rig.set(Rig::operand("exec"), 0, 1);
  const auto code = rig.decode(text);
  const Operand places[] = {Rig::operand(place(0)), Rig::operand(place(1)), Rig::operand(place(2))};
  std::mt19937_64 random(1); // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed): a failure must repeat.
  const auto draw = [&] {
    const uint64_t fields[] = {random(), random() % 4, ~(random() % 4), type.bias() - 32 + (random() % 64)};
    const uint64_t mask = type.encode(infinity);
    const uint64_t others = random() << (random() % 2 * (random() % type.fraction()));
    return static_cast<Bits>(((fields[random() % 4] << type.fraction()) & mask) | (others & ~mask));
  };
  for (int n = 0; n < 20'000; ++n) {
    const std::array<Bits, 2> in{draw(), draw()};
    rig.set(places[0], 0, in[0]);
    rig.set(places[1], 0, in[1]);
    for (const Instruction* instruction : code)
      instruction->execute(rig.wave, *instruction);
    ASSERT_EQ(type.canonical(rig.wave.read(places[2], 0).bits),
              type.encode(std::bit_cast<Float>(in[0]) / std::bit_cast<Float>(in[1])))
        << std::hex << in[0] << " / " << in[1];
  }
}

TEST(FloatRows, DivideExactly) {
  expect_exact_division<float, uint32_t>('f', "v_mul_T Q, N, R\n v_fma_T E, -D, Q, N\n v_fma_T Q, E, R, Q");
  expect_exact_division<double, uint64_t>('d', "v_fma_T E, -D, R, 1.0\n v_fma_T R, E, R, R\n v_mul_T Q, N, R");
}

} // namespace
} // namespace ravel::amdgpu

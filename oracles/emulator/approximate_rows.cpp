// The approximate instructions, and the three that make an exact quotient of an approximate reciprocal.
//
// AMD's pseudocode for those three does not divide as it is printed: `v_div_fmas` does not undo the factor of
// `v_div_scale`, one case scales a huge denominator up, and `v_div_fixup` looks for overflow in the denominator. These
// rows do what the text beside it describes, under which LLVM's sequence gives the correctly rounded quotient.

#include "oracles/emulator/floats.h"

#include <numbers>

namespace ravel::amdgpu {
namespace {

using namespace rows;

/// The exponent's field, with its bias.
template <class T>
int exponent(T a) {
  constexpr Format format{width<T>};
  return static_cast<int>((std::bit_cast<BitsOf<T>>(a) & format.infinity()) >> format.fraction_bits());
}

/// The power of two by which a division's operands are scaled.
template <class T>
constexpr int scale_step = 2 * width<T>;

/// Scales `a`, which is the denominator or the numerator, so that no step of the division meets a denormal. The flag
/// says that only one of them is scaled, which changes the quotient.
template <class T>
Flagged<T> division_scale(T a, T denominator, T numerator) {
  constexpr int step = scale_step<T>;
  constexpr int widest_gap = std::numeric_limits<T>::max_exponent * 3 / 4;
  constexpr int tiny = width<T> == 32 ? 23 : 53;
  if (numerator == 0 || denominator == 0)
    return {std::numeric_limits<T>::quiet_NaN(), false};
  if (exponent(numerator) - exponent(denominator) >= widest_gap)
    return {std::ldexp(a, a == denominator ? step : 0), true};
  if (exponent(denominator) == 0)
    return {std::ldexp(a, step), false};
  const bool tiny_quotient = exponent(numerator / denominator) == 0;
  if (exponent(1 / denominator) == 0)
    return {std::ldexp(a, !tiny_quotient || a == denominator ? -step : 0), tiny_quotient};
  if (tiny_quotient)
    return {std::ldexp(a, a == numerator ? step : 0), true};
  return {std::ldexp(a, exponent(numerator) <= tiny ? step : 0), false};
}

/// The last step of a division. If scaling has changed the quotient, its size tells in which direction, and the scaling
/// is undone before the result is rounded.
template <class T>
T division_step(T a, T b, T quotient, bool changed) {
  const T sum = std::fma(a, b, quotient);
  if (!changed)
    return sum;
  constexpr int step = scale_step<T>;
  if (std::fabs(quotient) >= 2)
    return std::ldexp(sum, step);
  // A denormal is rounded a second time. Where that is a tie, what the first rounding lost decides it.
  const T result = std::ldexp(sum, -step);
  const T lost = std::fma(a, b, quotient - sum);
  const bool tie =
      std::fabs(sum - std::ldexp(result, step)) == std::ldexp(std::numeric_limits<T>::denorm_min(), step - 1);
  return tie && lost != 0 ? std::ldexp(std::nextafter(sum, std::copysign(std::numeric_limits<T>::max(), lost)), -step)
                          : result;
}

/// Gives the quotient its sign, and replaces it where an operand is special or the steps have left the range.
template <class T>
T division_fixup(T quotient, T denominator, T numerator) {
  if (is_nan(numerator) || is_nan(denominator))
    return quieted(is_nan(numerator) ? numerator : denominator);
  if (!std::isfinite(+numerator) || !std::isfinite(+denominator) || numerator == 0 || denominator == 0)
    return numerator / denominator;
  const bool vanishes = exponent(numerator) - exponent(denominator) < (width<T> == 64 ? -1075 : -150);
  const double size = vanishes ? 0 : is_nan(quotient) ? HUGE_VAL : std::fabs(+quotient);
  return static_cast<T>(std::signbit(+numerator) == std::signbit(+denominator) ? size : -size);
}

long double reciprocal(long double a) { return 1 / a; }
long double root(long double a) { return std::sqrt(a); }
long double reciprocal_root(long double a) { return 1 / std::sqrt(a); }
long double power_of_two(long double a) { return std::exp2(a); }
long double logarithm(long double a) { return std::log2(a); }
/// The operand of the sine and the cosine counts whole turns.
long double sine(long double a) { return std::sin(2 * std::numbers::pi_v<long double> * std::remainder(a, 1.0L)); }
long double cosine(long double a) { return std::cos(2 * std::numbers::pi_v<long double> * std::remainder(a, 1.0L)); }

/// The exactly rounded result of a function. On 32 bits these instructions flush every denormal, whatever the mode.
template <class T, auto Function>
T nearest(T a) {
  if constexpr (width<T> == 32)
    return flushed(static_cast<T>(Function(flushed(a))));
  else
    return static_cast<double>(Function(+a));
}

/// AMD does not say how the two sums are rounded.
float dot_of_halves(u32 a, u32 b, float c) {
  const auto term = [&](u32 shift) { return from_bits<Half>(a >> shift) * from_bits<Half>(b >> shift); };
  return flushed(static_cast<float>(term(0) + term(16) + flushed(c)));
}

/// On 64 bits the approximate instructions have only the precision of 32.
constexpr u32 double_error = 1U << 29;

constexpr AluRow table[] = {
    within(1, real<nearest<Half, reciprocal>>("v_rcp_f16")),
    within(1, real<nearest<float, reciprocal>>("v_rcp_f32 v_rcp_iflag_f32")),
    within(double_error, real("v_rcp_f64", [](double a) { return 1 / a; })),
    within(1, real<nearest<Half, root>>("v_sqrt_f16")),
    within(1, real<nearest<float, root>>("v_sqrt_f32")),
    within(double_error, real("v_sqrt_f64", [](double a) { return std::sqrt(a); })),
    within(1, real<nearest<Half, reciprocal_root>>("v_rsq_f16")),
    within(1, real<nearest<float, reciprocal_root>>("v_rsq_f32")),
    within(double_error, real<nearest<double, reciprocal_root>>("v_rsq_f64")),
    within(1, real<nearest<Half, power_of_two>>("v_exp_f16")),
    within(1, real<nearest<float, power_of_two>>("v_exp_f32")),
    within(1, real<nearest<Half, logarithm>>("v_log_f16")),
    within(1, real<nearest<float, logarithm>>("v_log_f32")),
    // The true error of the sine and the cosine is an absolute one. Only shaders use them, and the judge of shaders
    // allows for it.
    within(1, real<nearest<Half, sine>>("v_sin_f16")),
    within(1, real<nearest<float, sine>>("v_sin_f32")),
    within(1, real<nearest<Half, cosine>>("v_cos_f16")),
    within(1, real<nearest<float, cosine>>("v_cos_f32")),
    within(1, real<dot_of_halves>("v_dot2_f32_f16")),

    real<division_scale<float>>("v_div_scale_f32"),
    real<division_scale<double>>("v_div_scale_f64"),
    unflushed(real<division_step<float>>("v_div_fmas_f32")),
    unflushed(real<division_step<double>>("v_div_fmas_f64")),
    real<division_fixup<Half>>("v_div_fixup_f16 v_div_fixup_legacy_f16"),
    real<division_fixup<float>>("v_div_fixup_f32"),
    real<division_fixup<double>>("v_div_fixup_f64"),
};

} // namespace

std::span<const AluRow> approximate_rows() { return table; }

} // namespace ravel::amdgpu

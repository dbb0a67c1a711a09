// Float arithmetic and order. `s_NAME` and `v_s_NAME` run the row `v_NAME` on the scalar unit. The forms that
// accumulate or hold a constant, such as `v_fmac` and `v_fmaak`, run the plain row, and so do gfx12's names with
// `_num`.

#include "oracles/emulator/floats.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using namespace rows;

template <class T>
T sum(T a, T b) {
  return a + b;
}
template <class T>
T product(T a, T b) {
  return a * b;
}
template <class T>
T fused(T a, T b, T c) {
  return std::fma(+a, +b, +c);
}
/// A multiply-add that rounds the product, and flushes every denormal whatever the mode.
template <class T>
T unfused(T a, T b, T c) {
  return flushed(sum(flushed(product(flushed(a), flushed(b))), flushed(c)));
}

template <class T>
T scaled(T a, i32 exponent) {
  return std::ldexp(+a, std::clamp(exponent, -4096, 4096));
}
/// The fractional part. It is always less than 1, even where the difference rounds to 1.
template <class T>
T fraction(T a) {
  const T part = a - std::floor(+a);
  return part == 1 ? from_bits<T>(std::bit_cast<BitsOf<T>>(part) - 1) : part;
}
template <class T>
T significand_of(T a) {
  int exponent = 0;
  return std::frexp(+a, &exponent);
}
i32 exponent_of(double a) { return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0; }

template <class T>
bool signals(T a) {
  return is_nan(a) && (std::bit_cast<BitsOf<T>>(a) & Format{width<T>}.quiet()) == 0;
}

/// The least or the greatest of two numbers. -0 is less than +0.
template <bool Greatest, class T>
T extreme(T a, T b) {
  const bool less = a < b || (a == b && std::signbit(+a));
  return less == Greatest ? b : a;
}
/// The least or the greatest source. A NaN gives way to the other source, unless it is a signalling NaN in IEEE mode.
template <bool Greatest, class T>
T extreme_number(T a, T b, Ieee ieee) {
  if (ieee == Ieee::On && (signals(a) || signals(b)))
    return quieted(signals(a) ? a : b);
  if (is_nan(a))
    return is_nan(b) ? quieted(a) : b;
  return is_nan(b) ? a : extreme<Greatest>(a, b);
}
template <bool Greatest, class T>
T extreme_or_nan(T a, T b) {
  return is_nan(a) ? quieted(a) : is_nan(b) ? quieted(b) : extreme<Greatest>(a, b);
}
template <bool First, bool Second, class T>
T number_of_three(T a, T b, T c, Ieee ieee) {
  return extreme_number<Second>(extreme_number<First>(a, b, ieee), c, ieee);
}
template <bool First, bool Second, class T>
T nan_of_three(T a, T b, T c) {
  return extreme_or_nan<Second>(extreme_or_nan<First>(a, b), c);
}

constexpr bool least = false;
constexpr bool most = true;

template <class T>
T median(T a, T b, T c, Ieee ieee) {
  if (is_nan(a) || is_nan(b) || is_nan(c))
    return number_of_three<least, least>(a, b, c, ieee);
  const T top = number_of_three<most, most>(a, b, c, ieee);
  return top == a ? extreme<most>(b, c) : extreme<most>(a, top == b ? c : b);
}

constexpr AluRow table[] = {
    // Sums and products.
    real<sum<Half>>("v_add_f16"),
    real<sum<float>>("v_add_f32"),
    real<sum<double>>("v_add_f64"),
    real("v_sub_f16", [](Half a, Half b) -> Half { return a - b; }),
    real("v_sub_f32", [](float a, float b) { return a - b; }),
    real("v_subrev_f16", [](Half a, Half b) -> Half { return b - a; }),
    real("v_subrev_f32", [](float a, float b) { return b - a; }),
    real<product<Half>>("v_mul_f16"),
    real<product<float>>("v_mul_f32"),
    real<product<double>>("v_mul_f64"),
    real<fused<Half>>("v_fma_f16 v_fma_legacy_f16"),
    real<fused<float>>("v_fma_f32 v_fma_mix_f32"),
    real<fused<double>>("v_fma_f64"),
    real<unfused<Half>>("v_mad_f16 v_mad_legacy_f16"),
    real<unfused<float>>("v_mad_f32 v_mad_mix_f32"),
    // In these rows, zero times anything is +0.
    real("v_mul_legacy_f32 v_mul_dx9_zero_f32", [](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }),
    real("v_fma_legacy_f32 v_fma_dx9_zero_f32",
         [](float a, float b, float c) { return a == 0 || b == 0 ? 0 + c : fused(a, b, c); }),
    real("v_mad_legacy_f32",
         [](float a, float b, float c) {
           return flushed(a) == 0 || flushed(b) == 0 ? 0 + flushed(c) : unfused(a, b, c);
         }),
    // These rows round to 32 bits first.
    real("v_fma_mixlo_f16 v_fma_mixhi_f16", [](float a, float b, float c) -> Half { return fused(a, b, c); }),
    real("v_mad_mixlo_f16 v_mad_mixhi_f16", [](float a, float b, float c) -> Half { return unfused(a, b, c); }),

    // Whole numbers, and the parts of a float.
    real("v_floor_f16", [](Half a) -> Half { return std::floor(+a); }),
    real("v_floor_f32", [](float a) { return std::floor(a); }),
    real("v_floor_f64", [](double a) { return std::floor(a); }),
    real("v_ceil_f16", [](Half a) -> Half { return std::ceil(+a); }),
    real("v_ceil_f32", [](float a) { return std::ceil(a); }),
    real("v_ceil_f64", [](double a) { return std::ceil(a); }),
    real("v_trunc_f16", [](Half a) -> Half { return std::trunc(+a); }),
    real("v_trunc_f32", [](float a) { return std::trunc(a); }),
    real("v_trunc_f64", [](double a) { return std::trunc(a); }),
    real("v_rndne_f16", [](Half a) -> Half { return std::nearbyint(+a); }),
    real("v_rndne_f32", [](float a) { return std::nearbyint(a); }),
    real("v_rndne_f64", [](double a) { return std::nearbyint(a); }),
    real<fraction<Half>>("v_fract_f16"),
    real<fraction<float>>("v_fract_f32"),
    real<fraction<double>>("v_fract_f64"),
    real("v_ldexp_f16", [](Half a, i16 exponent) { return scaled(a, exponent); }),
    real<scaled<float>>("v_ldexp_f32"),
    real<scaled<double>>("v_ldexp_f64"),
    real<significand_of<Half>>("v_frexp_mant_f16"),
    real<significand_of<float>>("v_frexp_mant_f32"),
    real<significand_of<double>>("v_frexp_mant_f64"),
    real("v_frexp_exp_i16_f16", [](Half a) { return static_cast<i16>(exponent_of(a)); }),
    real("v_frexp_exp_i32_f32", [](float a) { return exponent_of(a); }),
    real<exponent_of>("v_frexp_exp_i32_f64"),

    // Minima and maxima in which a number beats a NaN.
    real<extreme_number<least, Half>>("v_min_f16"),
    real<extreme_number<least, float>>("v_min_f32"),
    real<extreme_number<least, double>>("v_min_f64"),
    real<extreme_number<most, Half>>("v_max_f16"),
    real<extreme_number<most, float>>("v_max_f32"),
    real<extreme_number<most, double>>("v_max_f64"),
    real<number_of_three<least, least, Half>>("v_min3_f16"),
    real<number_of_three<least, least, float>>("v_min3_f32"),
    real<number_of_three<most, most, Half>>("v_max3_f16"),
    real<number_of_three<most, most, float>>("v_max3_f32"),
    real<number_of_three<least, most, Half>>("v_minmax_f16"),
    real<number_of_three<least, most, float>>("v_minmax_f32"),
    real<number_of_three<most, least, Half>>("v_maxmin_f16"),
    real<number_of_three<most, least, float>>("v_maxmin_f32"),
    real<median<Half>>("v_med3_f16"),
    real<median<float>>("v_med3_f32"),

    // Minima and maxima in which a NaN beats a number.
    real<extreme_or_nan<least, Half>>("v_minimum_f16"),
    real<extreme_or_nan<least, float>>("v_minimum_f32"),
    real<extreme_or_nan<least, double>>("v_minimum_f64"),
    real<extreme_or_nan<most, Half>>("v_maximum_f16"),
    real<extreme_or_nan<most, float>>("v_maximum_f32"),
    real<extreme_or_nan<most, double>>("v_maximum_f64"),
    real<nan_of_three<least, least, Half>>("v_minimum3_f16"),
    real<nan_of_three<least, least, float>>("v_minimum3_f32"),
    real<nan_of_three<most, most, Half>>("v_maximum3_f16"),
    real<nan_of_three<most, most, float>>("v_maximum3_f32"),
    real<nan_of_three<least, most, Half>>("v_minimummaximum_f16"),
    real<nan_of_three<least, most, float>>("v_minimummaximum_f32"),
    real<nan_of_three<most, least, Half>>("v_maximumminimum_f16"),
    real<nan_of_three<most, least, float>>("v_maximumminimum_f32"),
};

} // namespace

std::span<const AluRow> float_rows() { return table; }

} // namespace ravel::amdgpu

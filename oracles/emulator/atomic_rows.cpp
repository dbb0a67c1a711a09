#include "oracles/emulator/atomic_rows.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ravel::amdgpu {
namespace {

using In = AtomicRow::Inputs;
using Out = std::optional<uint64_t>;

bool old_is_less(In in) {
  const uint64_t sign = uint64_t{1} << (in.bits - 1);
  return (in.old ^ sign) < (in.data ^ sign);
}

/// Denormals, NaNs and the order of the two zeros are left out, since each chip and each memory has its own rules.
template <class Float, class Bits, class Function>
Out on_floats(Bits old, Bits data, Function function) {
  const auto a = std::bit_cast<Float>(old);
  const auto b = std::bit_cast<Float>(data);
  const Float result = function(a, b);
  const auto is_plain = [](Float x) { return !std::isnan(x) && std::fpclassify(x) != FP_SUBNORMAL; };
  if (!is_plain(a) || !is_plain(b) || !is_plain(result) || (a == b && old != data))
    return std::nullopt;
  return std::bit_cast<Bits>(result);
}

template <class Function>
Out on_floats(In in, Function function) {
  return in.bits == 64 ? on_floats<double>(in.old, in.data, function)
                       : on_floats<float>(static_cast<uint32_t>(in.old), static_cast<uint32_t>(in.data), function);
}

constexpr AtomicRow table[] = {
    {"add add_u", [](In in) -> Out { return in.old + in.data; }},
    {"sub sub_u", [](In in) -> Out { return in.old - in.data; }},
    {"rsub_u", [](In in) -> Out { return in.data - in.old; }},
    {"csub csub_u sub_clamp_u", [](In in) -> Out { return in.old - std::min(in.old, in.data); }},
    {"cond_sub_u", [](In in) -> Out { return in.old >= in.data ? in.old - in.data : in.old; }},
    {"inc inc_u", [](In in) -> Out { return in.old >= in.data ? 0 : in.old + 1; }},
    {"dec dec_u", [](In in) -> Out { return in.old == 0 || in.old > in.data ? in.data : in.old - 1; }},
    {"and and_b", [](In in) -> Out { return in.old & in.data; }},
    {"or or_b", [](In in) -> Out { return in.old | in.data; }},
    {"xor xor_b", [](In in) -> Out { return in.old ^ in.data; }},
    {"umin min_u", [](In in) -> Out { return std::min(in.old, in.data); }},
    {"umax max_u", [](In in) -> Out { return std::max(in.old, in.data); }},
    {"smin min_i", [](In in) -> Out { return old_is_less(in) ? in.old : in.data; }},
    {"smax max_i", [](In in) -> Out { return old_is_less(in) ? in.data : in.old; }},
    {"swap swap_b wrxchg_b storexchg_b", [](In in) -> Out { return in.data; }},
    {"cmpswap cmpswap_b cmpst_b cmpstore_b", [](In in) -> Out { return in.old == in.expected ? in.data : in.old; },
     true},
    {"add_f", [](In in) { return on_floats(in, [](auto a, auto b) { return a + b; }); }},
    {"fmin min_f min_num_f", [](In in) { return on_floats(in, [](auto a, auto b) { return std::min(a, b); }); }},
    {"fmax max_f max_num_f", [](In in) { return on_floats(in, [](auto a, auto b) { return std::max(a, b); }); }},
};

} // namespace

std::span<const AtomicRow> atomic_rows() { return table; }

} // namespace ravel::amdgpu

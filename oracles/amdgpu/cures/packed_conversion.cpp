#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const auto converts_pair = [](const std::string& line) {
    return line.starts_with("v_cvt_pk_u16_f32") || line.starts_with("v_cvt_pk_i16_f32");
  };
  return std::ranges::any_of(listing(oracle, request), converts_pair) && add_flag(request, no_register_halves);
}

} // namespace

/// The `float` operands of `v_cvt_pk_u16_f32` and `v_cvt_pk_i16_f32` are copied as if they had 16 bits. Where the
/// assembly has one of those, this gives 16-bit values whole registers.
oracles::Cure packed_conversion() { return {.name = "packed-conversion", .adjust = adjust}; }

} // namespace ravel::cures

#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool ors_constant(const std::string& line) {
  if (!line.starts_with("v_or_b16"))
    return false;
  const std::vector<std::string> operands = split(line, ',');
  return operands.size() >= 3 && !trim(operands[2]).starts_with('v');
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  return std::ranges::any_of(listing(oracle, request), ors_constant) && add_flag(request, no_register_halves);
}

} // namespace

/// An `or` of a word with a value in the high half becomes a `v_or_b16`, which gets the low half of a constant word in
/// place of its high half. Where the assembly has a `v_or_b16` with a scalar, this gives 16-bit values whole registers.
oracles::Cure or_into_high_half() { return {.name = "or-into-high-half", .adjust = adjust}; }

} // namespace ravel::cures

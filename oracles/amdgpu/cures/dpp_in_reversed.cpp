#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const auto is_reversed_with_dpp = [](const std::string& line) {
    return line.starts_with("v_subrev_") && line.contains("_dpp ") && !line.starts_with("v_subrev_f");
  };
  return std::ranges::any_of(listing(oracle, request), is_reversed_with_dpp) &&
         add_flag(request, "-amdgpu-dpp-combine=false");
}

} // namespace

/// `gcn-dpp-combine` folds a DPP move into an integer `v_subrev`, where the hardware moves the other operand. Where the
/// assembly has such an instruction, this keeps the moves apart.
oracles::Cure dpp_in_reversed() { return {.name = "dpp-in-reversed", .adjust = adjust}; }

} // namespace ravel::cures

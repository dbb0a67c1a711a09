#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

namespace ravel::cures {
namespace {

bool swaps_before_call(const std::vector<std::string>& lines) {
  bool swapped = false;
  for (const std::string& line : lines) {
    if (line.starts_with(".LBB") || line.starts_with("; %bb."))
      swapped = false;
    swapped |= line.starts_with("v_swap_b");
    if (swapped && line.starts_with("s_swappc"))
      return true;
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  if (request.settings.at("opt") == "0" || !swaps_before_call(listing(oracle, request)))
    return false;
  request.settings["opt"] = "0";
  return true;
}

} // namespace

/// `si-shrink-instructions` joins two moves before a call and one after it into a swap, though the callee overwrites
/// the last one's target. No flag turns that off. So where a block has a swap and then a call, this compiles at O0.
oracles::Cure swap_before_call() { return {.name = "swap-before-call", .adjust = adjust}; }

} // namespace ravel::cures

#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"

namespace ravel::cures {
namespace {

bool spills_with_no_lanes(const std::vector<std::string>& lines) {
  bool no_lanes = false;
  for (const std::string& line : lines) {
    // Each of these ends a stretch with no active lanes, and only `s_cbranch_execnz` starts one. Other branches need no
    // test, since they lead to a label.
    if (line.contains("exec") || line.starts_with(".LBB") || line.starts_with("s_branch") ||
        line.starts_with("s_endpgm") || line.starts_with("s_setpc"))
      no_lanes = line.starts_with("s_cbranch_execnz");
    if (no_lanes && line.ends_with("Folded Spill"))
      return true;
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  if (request.settings.at("registers") == "all" || !spills_with_no_lanes(listing(oracle, request)))
    return false;
  request.settings["registers"] = "all";
  return true;
}

} // namespace

/// No lane is active where `s_cbranch_execnz` falls through, so a VGPR that is spilled there is lost. Where the
/// assembly shows that, this lifts the limit on registers.
oracles::Cure spill_with_no_lanes() { return {.name = "spill-with-no-lanes", .adjust = adjust}; }

} // namespace ravel::cures

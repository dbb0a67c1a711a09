#include "oracles/radv/cures.h"

namespace ravel::cures {
namespace {

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  if (request.settings.at("scheduler") == "off" || !radv_listing(oracle, request).contains("_addtid_b32"))
    return false;
  request.settings["scheduler"] = "off";
  return true;
}

} // namespace

/// ACO's scheduler moves a spill to LDS above a reload from the same slot. Where the code has such spills, this turns
/// the scheduler off.
oracles::Cure unscheduled_spills() { return {.name = "unscheduled-spills", .adjust = adjust}; }

} // namespace ravel::cures

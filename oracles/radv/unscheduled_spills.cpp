#include "oracles/radv/unscheduled_spills.h"

#include "oracles/check.h"

namespace ravel::cures {
namespace {

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const auto plan = make_plan(oracle, request);
  const auto listing = plan ? run_until(*plan, request.input, "radv") : std::unexpected(plan.error());
  if (request.settings.at("scheduler") == "off" || !listing || !(*listing)->bytes().contains("_addtid_b32"))
    return false;
  request.settings["scheduler"] = "off";
  return true;
}

} // namespace

oracles::Cure unscheduled_spills() { return {.name = "unscheduled-spills", .adjust = adjust}; }

} // namespace ravel::cures

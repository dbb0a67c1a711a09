#include "oracles/radv/cures.h"

#include "oracles/check.h"

namespace ravel::cures {

std::string radv_listing(oracles::Oracle& oracle, const oracles::Request& request) {
  const auto plan = make_plan(oracle, request);
  const auto listing = plan ? run_until(*plan, request.input, "radv") : std::unexpected(plan.error());
  return listing ? (*listing)->bytes() : "";
}

} // namespace ravel::cures

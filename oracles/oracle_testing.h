#pragma once

#include "ir/case_testing.h"
#include "oracles/check.h"

#include <algorithm>
#include <ostream>
#include <stdexcept>

namespace ravel::oracles {

inline std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  out << name(outcome.verdict);
  if (outcome.failed())
    out << ' ' << name(outcome.kind);
  return out << " [" << outcome.blame << "] " << outcome.message << '\n' << outcome.detail;
}

namespace testing {

/// The value of a result that the test needs in order to go on.
template <class T, class E>
T must(std::expected<T, E> result) {
  if (!result)
    throw std::invalid_argument(result.error().message);
  return *std::move(result);
}

inline Request request(const OracleInfo& info, ir::Case subject, Settings settings = {}) {
  return {must(Input::from_case(std::move(subject))), with_fallbacks(std::move(settings), info.settings)};
}

using Fault = std::function<ArtifactPtr(ArtifactPtr)>;

/// Plants a fault: the stage's output is altered before anything else sees it.
inline void plant(Plan& plan, std::string_view stage_name, Fault fault) {
  const auto stage = std::ranges::find(plan.stages, stage_name, &Stage::name);
  if (stage == plan.stages.end())
    throw std::invalid_argument(fmt::format("no stage is called {}", stage_name));
  stage->transform = [sound = stage->transform, fault = std::move(fault)](ArtifactPtr input) -> OrOutcome<ArtifactPtr> {
    RAVEL_LET(output, sound(std::move(input)));
    return fault(std::move(output));
  };
}

inline Outcome check_with_fault(Oracle& oracle, const Request& request, std::string_view stage, Fault fault) {
  Plan plan = must(make_plan(oracle, request));
  plant(plan, stage, std::move(fault));
  return run_plan(plan, request.input);
}

} // namespace testing
} // namespace ravel::oracles

#pragma once

#include "oracles/chain/programs.h"

namespace ravel::chain {

/// A route through the builds that were found, for one request. It holds references to the route, the builds and the
/// request.
struct RouteRun {
  const Chain& chain;
  std::span<const Program> programs;
  const Route& route;
  const oracles::Request& request;
  oracles::Subject subject;

  bool gives_form(const Step& step) const { return step.extension == extension(chain.form->format); }
  /// The placeholders whose values are the same here and in a reproducer.
  std::map<std::string, std::string> fixed_placeholders() const;
};

/// Each step's latest run, with all that it was given. The search for a blame repeats every run, and a reduction
/// repeats many.
using LatestRuns = std::map<const Step*, std::pair<std::string, Finished>>;

/// One stage for each step. The output of a step is judged if it is in the chain's form again.
std::vector<oracles::Stage> step_stages(const RouteRun& run, LatestRuns& latest);

/// What a runner is given as `{data}`: the words of the input buffer, as decimal numbers.
std::string runner_data(const oracles::Input& input);
/// Compares the trace buffer that a runner gives with a case's.
oracles::Outcome judge_runner(const oracles::Artifact& output, const oracles::Input& input);

} // namespace ravel::chain

#include "harness/findings/confirm.h"

#include "oracles/triage/signature.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

constexpr double confirming_time_factor = 3;
constexpr size_t firm_runs = 2;
constexpr size_t flaky_runs = 4;

} // namespace

Job replay(const Failure& failure) {
  return {.selection = failure.selection, .input = failure.input, .cures = failure.cures, .cures_optional = true};
}

void confirm(Workers& workers, Failure& failure) {
  Job job = replay(failure);
  job.fresh = true;
  job.time_factor = confirming_time_factor;
  if (failure.outcome.timed_out && !failure.outcome.stalled) {
    failure.outcome = workers.run(job).outcome;
    return;
  }

  // A stall that repeats is run again only once, since each run of it costs its whole limit.
  std::vector<Reply> replies = workers.run_all(std::vector(failure.outcome.stalled ? 1 : firm_runs, job));
  const auto faulty = [](const Reply& reply) { return reply.outcome.is_fault(); };
  if (std::ranges::none_of(replies, faulty))
    for (Reply& reply : workers.run_all(std::vector(flaky_runs, job)))
      replies.push_back(std::move(reply));
  const auto seen = std::ranges::find_if(replies, faulty);
  if (seen == replies.end()) {
    failure.outcome =
        oracles::undecided("a failure did not repeat in a fresh worker", triage::symptom(failure.outcome));
    return;
  }
  failure.outcome = seen->outcome;
  failure.flaky = !std::ranges::all_of(replies, faulty);
}

OnBaseline compare_outcomes(const oracles::Outcome& failure, const oracles::Outcome& on_baseline) {
  if (on_baseline.passed())
    return OnBaseline::Passes;
  return on_baseline.is_fault() && triage::symptom(on_baseline) == triage::symptom(failure) ? OnBaseline::FailsAlike
                                                                                            : OnBaseline::Differs;
}

Result<oracles::Tools> with_baseline(oracles::Tools tools, const Path& baseline, Registry registry) {
  const Path folder = std::filesystem::absolute(baseline);
  bool found = false;
  std::vector<std::string> programs;
  for (const oracles::ToolSpec& tool : all_tools(registry)) {
    const Path place = tool.is_folder() ? Path(tool.place) / tool.program : Path(tool.place);
    if (place.parent_path() != "bin")
      continue;
    const Path program = folder / programs.emplace_back(place.filename());
    if (std::error_code status; exists(program, status)) {
      tools.paths[tool.name] = tool.is_folder() ? folder : program;
      found = true;
    }
  }
  if (!found)
    return error("{}: the baseline has none of {}; name a build's bin folder", baseline.string(), join(programs, ", "));
  return tools;
}

} // namespace ravel::harness

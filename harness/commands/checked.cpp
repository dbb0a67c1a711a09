#include "harness/commands/checked.h"

#include "harness/commands/terminal.h"
#include "harness/findings/confirm.h"
#include "harness/findings/finding_json.h"
#include "ir/oracle_choice.h"

namespace ravel::harness {

std::string change_of(OnBaseline failure) {
  if (failure == OnBaseline::Differs)
    return "fails differently on the baseline";
  return failure == OnBaseline::Passes ? "regressed" : "already there";
}

std::string change_since(const oracles::Outcome& baseline, const oracles::Outcome& now) {
  if (!now.failed())
    return now.passed() && baseline.failed() ? "fixed" : "";
  const OnBaseline there = compare_outcomes(now, baseline);
  return there == OnBaseline::Differs && !baseline.failed() ? "not decided on the baseline" : change_of(there);
}

Json json_of(const Checked& checked) {
  Json out = checked.run.outcome;
  out.update({{"file", checked.file},
              {"oracle", checked.run.selection.choice.name},
              {"settings", checked.run.selection.choice.settings},
              {"version", checked.run.version},
              {"flaky", checked.run.flaky},
              {"known_issue", checked.known_issue},
              {"resembles", checked.resembles},
              {"against", checked.change},
              {"found_on", checked.found_on}});
  return out;
}

Json json_of(const LeftOut& oracle) {
  return {{"file", oracle.file}, {"oracle", oracle.oracle}, {"reason", oracle.reason}, {"applies", oracle.applies}};
}

std::string text_of(const Checked& checked) {
  const Failure& run = checked.run;
  std::string text =
      fmt::format("{}: {}: {}\n", printable(checked.file), run.selection.choice.name, describe(run.outcome));
  text += indented(explanation(run.outcome));
  if (const auto& coverage = run.outcome.facts.coverage)
    text += fmt::format("  {} of {} blocks ran\n", coverage->blocks_run, coverage->blocks);
  if (run.outcome.is_fault())
    text += indented(fmt::format("with {} on {}", to_string(run.selection.choice), run.version));
  if (run.flaky)
    text += "  flaky: it failed in only some runs\n";
  if (!checked.known_issue.empty())
    text += indented("it is the known issue " + checked.known_issue);
  for (const std::string& issue : checked.resembles)
    text += indented("it resembles the known issue " + issue + ", but was not shown to be that");
  if (!checked.found_on.empty())
    text += indented(fmt::format("it was found on another build, {}; this is {}", checked.found_on, run.version));
  return text + indented(checked.change);
}

std::string text_of(const LeftOut& oracle) {
  std::string_view reason = oracle.reason;
  if (const std::string own_name = oracle.file + ": "; reason.starts_with(own_name))
    reason.remove_prefix(own_name.size());
  return printable(
      fmt::format("{}: {}: {}: {}\n", oracle.file, oracle.oracle, oracle.applies ? "not checked" : "left out", reason));
}

} // namespace ravel::harness

#include "harness/commands/file_check.h"

#include "harness/commands/file_settings.h"
#include "harness/findings/confirm.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Verdict;

/// The build that a finding came from, if this run used another.
std::string other_build(const Finding& finding, const Failure& run, Builds& builds) {
  if (finding.selection.choice.name != run.selection.choice.name)
    return {};
  const std::vector<std::string> named = tool_options(finding.selection.tools);
  if (finding.version == run.version && (finding.build.empty() ? named == tool_options(run.selection.tools)
                                                               : finding.build == builds.digest(run.selection)))
    return {};
  return finding.version + (named.empty() ? "" : " with " + shell_command(named));
}

class FileCheck {
public:
  FileCheck(Workers& workers, const Builds& builds, const CheckTerms& terms)
      : workers_(workers), builds_(workers, builds), terms_(terms) {}

  Result<FileResults> check(const std::string& file, const Loaded& loaded) {
    RAVEL_LET(selections, select_for(loaded, terms_.oracles, workers_.registry()));
    const Opening opening = open_oracles(workers_, with_file_settings(selections, loaded, workers_.registry()));
    FileResults results;
    for (const Missing& oracle : opening.missing)
      results.left_out.push_back(oracle.broken ? LeftOut{file, oracle.name, oracle.reason}
                                               : left_out(loaded, {file, oracle.name, oracle.reason}));
    std::vector<Job> jobs;
    jobs.reserve(opening.present.size());
    for (const Opened& oracle : opening.present)
      jobs.push_back({.selection = oracle.selection, .input = *loaded.for_oracle(*oracle.info), .admit = true});
    const std::vector<Reply> replies = workers_.run_all(jobs);

    // Among all the oracles, one may refuse a file that another takes. If none takes it, it is bad input.
    const auto refused = [](const Reply& reply) { return reply.refusal.has_value(); };
    if (const auto first = std::ranges::find_if(replies, refused);
        first != replies.end() && (terms_.oracles.named() || std::ranges::all_of(replies, refused)))
      return std::unexpected(*first->refusal);

    for (size_t n = 0; n < jobs.size(); ++n) {
      const Opened& oracle = opening.present[n];
      if (const auto& refusal = replies[n].refusal) {
        const LeftOut refusing{file, oracle.selection.choice.name, refusal->message};
        results.left_out.push_back(loaded.subject || replies[n].broken ? refusing : left_out(loaded, refusing));
        continue;
      }
      Checked& checked = results.checks.emplace_back(file, oracle.failure(jobs[n].input, replies[n].outcome));
      RAVEL_TRY(settle(checked));
      if (loaded.finding)
        checked.found_on = other_build(*loaded.finding, checked.run, builds_);
      results.complete &= is_settled(checked, loaded);
    }
    results.complete &=
        std::ranges::none_of(results.left_out, &LeftOut::applies) &&
        std::ranges::any_of(results.checks, [](const Checked& one) { return one.run.outcome.passed(); });
    return results;
  }

private:
  /// Whether the user or the file has chosen the oracle.
  bool is_chosen(const Loaded& loaded, std::string_view oracle) const {
    return loaded.oracle || terms_.oracles.asks_for(oracle);
  }

  /// Finds out whether an oracle that is absent, or has refused a file, applies to it. A case is meant for whichever
  /// oracles are present, so for a case only a chosen oracle applies.
  LeftOut left_out(const Loaded& loaded, LeftOut oracle) const {
    if (is_chosen(loaded, oracle.oracle))
      return oracle;
    if (loaded.subject) {
      oracle.applies = false;
    } else if (const Reply reply =
                   workers_.run({.task = Job::Task::Applies, .selection = {{oracle.oracle}}, .input = loaded.input});
               reply.refusal && !reply.broken) {
      oracle.reason = reply.refusal->message;
      oracle.applies = false;
    }
    return oracle;
  }

  /// Whether the verdict leaves nothing open.
  bool is_settled(const Checked& checked, const Loaded& loaded) {
    const Failure& run = checked.run;
    if (run.outcome.verdict == Verdict::Skipped)
      return loaded.subject && !is_chosen(loaded, run.selection.choice.name);
    // If the finding came from the user's own build, a pass on the default build says nothing about it.
    const bool build_left_out = !checked.found_on.empty() && !tool_options(loaded.finding->selection.tools).empty() &&
                                !builds_.changes_with(run.selection, run.selection.tools.defaults());
    return run.outcome.passed() && !build_left_out;
  }

  Result<> settle(Checked& checked) {
    Failure& run = checked.run;
    if (run.outcome.is_fault())
      confirm(workers_, run);
    if (run.outcome.failed() && !terms_.symptom.empty() && triage::symptom(run.outcome) != terms_.symptom)
      run.outcome = oracles::undecided("a failure with another symptom: " + triage::symptom(run.outcome));

    if (terms_.baseline && builds_.changes_with(run.selection, *terms_.baseline)) {
      Job job = replay(run);
      job.selection.tools = *terms_.baseline;
      const Reply reply = workers_.run(std::move(job));
      if (reply.refusal)
        return error("--against: {}", reply.refusal->message);
      checked.change = change_since(reply.outcome, run.outcome);
      run.on_baseline = compare_outcomes(run.outcome, reply.outcome);
    }
    return {};
  }

  Workers& workers_;
  Builds builds_;
  const CheckTerms& terms_;
};

} // namespace

Result<FileResults> check_file(Workers& workers, const Builds& builds, const CheckTerms& terms, const std::string& file,
                               const Loaded& loaded) {
  return FileCheck(workers, builds, terms).check(file, loaded);
}

} // namespace ravel::harness

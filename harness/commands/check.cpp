#include "harness/commands/fuzzer_input.h"
#include "harness/commands/oracle_options.h"
#include "harness/commands/run_line.h"
#include "harness/commands/terminal.h"
#include "harness/findings/confirm.h"
#include "harness/findings/examiner.h"
#include "harness/findings/finding_json.h"
#include "harness/findings/known_replay.h"
#include "ir/oracle_choice.h"
#include "oracles/triage/signature.h"

#include <algorithm>
#include <set>

namespace ravel::harness {
namespace {

using oracles::Verdict;

struct Checked {
  std::string file;
  Failure run;
  /// The id of a known issue that it looks like. Only a reduced case can show that it is that issue.
  std::string known_issue;
  /// `regressed`, `fixed`, `already there`, or empty.
  std::string change;
};

std::string change_since(const oracles::Outcome& baseline, const oracles::Outcome& now) {
  if (now.failed())
    return baseline.passed() ? "regressed" : baseline.failed() ? "already there" : "not decided on the baseline";
  return now.passed() && baseline.failed() ? "fixed" : "";
}

Json json_of(const Checked& checked) {
  Json out = outcome_json(checked.run.outcome);
  out.update({{"file", checked.file},
              {"oracle", checked.run.selection.choice.name},
              {"settings", checked.run.selection.choice.settings},
              {"version", checked.run.version},
              {"flaky", checked.run.flaky},
              {"known_issue", checked.known_issue},
              {"against", checked.change}});
  return out;
}

std::string text_of(const Checked& checked) {
  const Failure& run = checked.run;
  std::string text = fmt::format("{}: {}: {}\n", checked.file, run.selection.choice.name, describe(run.outcome));
  text += indented(run.outcome.detail);
  if (is_fault(run.outcome))
    text += indented(fmt::format("with {} on {}", to_string(run.selection.choice), run.version));
  if (run.flaky)
    text += "  flaky: it failed in only some runs\n";
  if (!checked.known_issue.empty())
    text += indented("it looks like the known issue " + checked.known_issue);
  return text + indented(checked.change);
}

class Check final : public Subcommand {
public:
  std::string name() const override { return "check"; }
  std::string summary() const override {
    return "Check cases, findings, bytecode, fuzzer inputs, or your own .ll, .bc, .spv or .spvasm";
  }

  std::vector<Option> options() override {
    return triage_.after(oracles_.after({
        {"files", "FILE", "What to check", &files_},
        {"--bisect", "", "Exit as 'git bisect run' expects: 125 for a build that cannot be judged", &bisect_},
        {"--symptom", "TEXT", "Count only a failure with this symptom, as in 'wrong code in structurizecfg'",
         &symptom_},
        oracles_.fuzzer_option(),
    }));
  }

  Result<Exit> run(const Invocation& invocation) override {
    Result<Exit> status = check_files(invocation);
    if (!bisect_ || status == Exit::Success || status == Exit::FailedCheck)
      return status;
    // Any other status would tell git that the build is bad.
    if (!status)
      fmt::print(stderr, "{}\n", printable(status.error().message));
    return Exit::BisectSkip;
  }

private:
  Result<Exit> check_files(const Invocation& invocation) {
    RAVEL_LET(pool_options, oracles_.pool());
    RAVEL_LET(tools, oracles_.tools());
    RAVEL_LET(known, triage_.known_issues());
    RAVEL_LET(baseline, triage_.baseline(tools));
    RAVEL_TRY(oracles_.selections(invocation.registry));
    known_ = std::move(known);
    baseline_ = baseline;

    Pool pool(invocation.registry, pool_options);
    Json results = Json::array();
    Json errors = Json::array();
    for (const std::string& file : files_) {
      const auto checks = check_file(pool, file);
      if (!checks) {
        errors.push_back(checks.error().message);
        fmt::print(stderr, "{}\n", printable(checks.error().message));
        continue;
      }
      for (const Checked& checked : *checks) {
        verdicts_.insert(checked.run.outcome.verdict);
        results.push_back(json_of(checked));
        if (!invocation.json)
          fmt::print("{}", text_of(checked));
      }
    }
    if (invocation.json)
      fmt::print("{}", json_text({{"format", results_format_version}, {"results", results}, {"errors", errors}}));
    return errors.empty() ? verdict_status() : Exit::BadInput;
  }

  Exit verdict_status() const {
    if (verdicts_.contains(Verdict::Fail))
      return Exit::FailedCheck;
    const bool trusted = !verdicts_.contains(Verdict::Internal) && !lacks_oracle_;
    return trusted && verdicts_.contains(Verdict::Pass) ? Exit::Success : Exit::NothingDecided;
  }

  Result<std::vector<Checked>> check_file(Pool& pool, const std::string& file) {
    RAVEL_LET(loaded, load_with_fuzzer_inputs(file, oracles_, pool.registry()));
    RAVEL_LET(selections, select_for(loaded, oracles_, pool.registry()));
    Opening opening = open_oracles(pool, with_run_line(std::move(selections), loaded, pool.registry()));
    if (!loaded.oracle && !opening.present.empty())
      std::erase_if(opening.missing, [&](const Missing& oracle) { return !oracles_.asks_for(oracle.name); });
    report_missing(opening.missing);
    lacks_oracle_ |= !opening.missing.empty();
    std::vector<Job> jobs;
    jobs.reserve(opening.present.size());
    for (const Opened& oracle : opening.present)
      jobs.push_back({.selection = oracle.selection, .specimen = *loaded.for_oracle(*oracle.info), .admit = true});
    const std::vector<Reply> replies = pool.run(jobs);

    std::vector<Checked> checks;
    std::optional<Error> refusal;
    for (size_t n = 0; n < jobs.size(); ++n) {
      if (replies[n].refusal) {
        refusal = refusal.value_or(*replies[n].refusal);
        continue;
      }
      Checked& checked = checks.emplace_back(
          file, Failure{jobs[n].selection, opening.present[n].version, jobs[n].specimen, replies[n].outcome});
      ir::OracleChoice& choice = checked.run.selection.choice;
      choice.settings =
          replies[n].settings.value_or(with_fallbacks(choice.settings, opening.present[n].info->settings));
      std::erase_if(choice.settings, [](const auto& setting) { return setting.second.empty(); });
      RAVEL_TRY(settle(pool, checked, triage::traits_of(loaded.subject, choice.settings)));
    }
    // Among all the oracles, one may refuse a file that another takes, as `amdgpu` does a module with no kernel.
    if (refusal && (oracles_.named() || checks.empty()))
      return std::unexpected(*refusal);
    return checks;
  }

  /// An issue that this build does not have explains nothing. A fuzzer is too slow to ask.
  static bool shows_here(Pool& pool, const triage::KnownIssue& issue, const Failure& failure) {
    if (!failure.selection.tools.fuzzer.empty())
      return true;
    const auto replayed = replay_known_issues(pool, {&issue, 1}, {&failure.selection, 1});
    return !replayed || replayed->dropped.empty();
  }

  Result<> settle(Pool& pool, Checked& checked, const triage::Traits& traits) const {
    Failure& run = checked.run;
    if (is_fault(run.outcome))
      confirm(pool, run);
    if (run.outcome.failed() && !symptom_.empty() && triage::symptom(run.outcome) != symptom_)
      run.outcome = oracles::undecided("a failure with another symptom: " + triage::symptom(run.outcome));
    const std::string signature = run.outcome.failed() ? signature_of(run, pool.registry()) : "";
    for (const triage::KnownIssue& issue : known_)
      if (checked.known_issue.empty() && issue.matches(run.selection.choice, run.outcome, traits, signature) &&
          shows_here(pool, issue, run))
        checked.known_issue = issue.id;
    if (baseline_) {
      Job job = replay(run);
      job.selection.tools = *baseline_;
      const Reply reply = pool.run(std::move(job));
      if (reply.refusal)
        return error("--against: {}", reply.refusal->message);
      checked.change = change_since(reply.outcome, run.outcome);
    }
    return {};
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  std::vector<std::string> files_;
  bool bisect_ = false;
  std::string symptom_;

  std::vector<triage::KnownIssue> known_;
  std::optional<oracles::Tools> baseline_;
  std::set<Verdict> verdicts_;
  bool lacks_oracle_ = false;
};

} // namespace

std::unique_ptr<Subcommand> check_command() { return std::make_unique<Check>(); }

} // namespace ravel::harness

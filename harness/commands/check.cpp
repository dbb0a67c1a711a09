#include "harness/commands/checked.h"
#include "harness/commands/file_settings.h"
#include "harness/commands/fuzzer_input.h"
#include "harness/commands/oracle_options.h"
#include "harness/commands/terminal.h"
#include "harness/findings/confirm.h"
#include "harness/workers/builds.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Verdict;

struct FileResults {
  std::vector<Checked> checks;
  std::vector<LeftOut> left_out;
  /// Whether every oracle that applies has decided, and on the build that was meant.
  bool complete = true;
};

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

class Check final : public Subcommand {
public:
  std::string name() const override { return "check"; }
  std::string summary() const override {
    return "Check cases, findings, reproducers, bytecode, fuzzer inputs, or your own .ll, .bc, .spv or .spvasm";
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

  Exit give_up(const Error& /*reason*/) override { return for_bisect(Exit::BadInput); }

  Result<Exit> run(const Invocation& invocation) override {
    RAVEL_LET(pool_options, oracles_.pool());
    RAVEL_LET(tools, oracles_.tools(invocation.registry));
    RAVEL_LET(known, triage_.known_issues());
    RAVEL_LET(baseline, triage_.baseline(tools, invocation.registry));
    RAVEL_TRY(oracles_.selections(invocation.registry));
    known_.emplace(std::move(known.issues));
    baseline_ = baseline;

    Pool pool(invocation.registry, pool_options);
    Builds builds(pool);
    Json out{{"format", results_format_version},
             {"results", Json::array()},
             {"left_out", Json::array()},
             {"errors", Json::array()}};
    bool failed = false;
    bool complete = true;
    for (const std::string& file : files_) {
      const Result<FileResults> results = check_file(pool, builds, file);
      if (!results) {
        out["errors"].push_back(results.error().message);
        fmt::print(stderr, "{}\n", printable(results.error().message));
        continue;
      }
      complete &= results->complete;
      for (const Checked& checked : results->checks) {
        failed |= checked.run.outcome.failed();
        out["results"].push_back(json_of(checked));
        if (!invocation.json)
          fmt::print("{}", text_of(checked));
      }
      for (const LeftOut& oracle : results->left_out) {
        out["left_out"].push_back(json_of(oracle));
        fmt::print(stderr, "{}", text_of(oracle));
      }
    }
    if (failed)
      triage_.report_inert_issues(pool, *known_);
    if (invocation.json)
      fmt::print("{}", json_text(out));
    if (!out["errors"].empty())
      return for_bisect(Exit::BadInput);
    return failed ? Exit::FailedCheck : complete ? Exit::Success : for_bisect(Exit::NothingDecided);
  }

private:
  /// Any other status would tell git that the build is bad.
  Exit for_bisect(Exit status) const { return bisect_ ? Exit::BisectSkip : status; }

  Result<FileResults> check_file(Pool& pool, Builds& builds, const std::string& file) {
    RAVEL_LET(loaded, load_with_fuzzer_inputs(file, oracles_, pool.registry()));
    RAVEL_LET(selections, select_for(loaded, oracles_, pool.registry()));
    const Opening opening = open_oracles(pool, with_file_settings(selections, loaded, pool.registry()));
    FileResults results;
    for (const Missing& oracle : opening.missing)
      results.left_out.push_back(oracle.broken ? LeftOut{file, oracle.name, oracle.reason}
                                               : left_out(pool, loaded, {file, oracle.name, oracle.reason}));
    std::vector<Job> jobs;
    jobs.reserve(opening.present.size());
    for (const Opened& oracle : opening.present)
      jobs.push_back({.selection = oracle.selection, .input = *loaded.for_oracle(*oracle.info), .admit = true});
    const std::vector<Reply> replies = pool.run_all(jobs);

    // Among all the oracles, one may refuse a file that another takes. If none takes it, it is bad input.
    const auto refused = [](const Reply& reply) { return reply.refusal.has_value(); };
    if (const auto first = std::ranges::find_if(replies, refused);
        first != replies.end() && (oracles_.named() || std::ranges::all_of(replies, refused)))
      return std::unexpected(*first->refusal);

    for (size_t n = 0; n < jobs.size(); ++n) {
      const Opened& oracle = opening.present[n];
      if (const auto& refusal = replies[n].refusal) {
        const LeftOut refusing{file, oracle.selection.choice.name, refusal->message};
        results.left_out.push_back(loaded.subject || replies[n].broken ? refusing : left_out(pool, loaded, refusing));
        continue;
      }
      Checked& checked = results.checks.emplace_back(file, oracle.failure(jobs[n].input, replies[n].outcome));
      RAVEL_TRY(settle(pool, builds, checked));
      if (loaded.finding)
        checked.found_on = other_build(*loaded.finding, checked.run, builds);
      results.complete &= is_settled(checked, loaded, builds);
    }
    results.complete &=
        std::ranges::none_of(results.left_out, &LeftOut::applies) &&
        std::ranges::any_of(results.checks, [](const Checked& one) { return one.run.outcome.passed(); });
    return results;
  }

  /// Whether the user or the file has chosen the oracle.
  bool is_chosen(const Loaded& loaded, std::string_view oracle) const {
    return loaded.oracle || oracles_.asks_for(oracle);
  }

  /// Finds out whether an oracle that is absent, or has refused a file, applies to it. A case is for whichever oracles
  /// there are.
  LeftOut left_out(Pool& pool, const Loaded& loaded, LeftOut oracle) const {
    if (is_chosen(loaded, oracle.oracle))
      return oracle;
    if (loaded.subject) {
      oracle.applies = false;
    } else if (const Reply reply =
                   pool.run({.task = Job::Task::Applies, .selection = {{oracle.oracle}}, .input = loaded.input});
               reply.refusal && !reply.broken) {
      oracle.reason = reply.refusal->message;
      oracle.applies = false;
    }
    return oracle;
  }

  /// Whether the verdict leaves nothing open.
  bool is_settled(const Checked& checked, const Loaded& loaded, Builds& builds) const {
    const Failure& run = checked.run;
    if (run.outcome.verdict == Verdict::Skipped)
      return loaded.subject && !is_chosen(loaded, run.selection.choice.name);
    // A finding from the user's own build says nothing about the default one.
    const bool build_left_out = !checked.found_on.empty() && !tool_options(loaded.finding->selection.tools).empty() &&
                                !builds.changes_with(run.selection, run.selection.tools.defaults());
    return run.outcome.passed() && !build_left_out;
  }

  Result<> settle(Pool& pool, Builds& builds, Checked& checked) {
    Failure& run = checked.run;
    if (run.outcome.is_fault())
      confirm(pool, run);
    if (run.outcome.failed() && !symptom_.empty() && triage::symptom(run.outcome) != symptom_)
      run.outcome = oracles::undecided("a failure with another symptom: " + triage::symptom(run.outcome));

    if (baseline_ && builds.changes_with(run.selection, *baseline_)) {
      Job job = replay(run);
      job.selection.tools = *baseline_;
      const Reply reply = pool.run(std::move(job));
      if (reply.refusal)
        return error("--against: {}", reply.refusal->message);
      checked.change = change_since(reply.outcome, run.outcome);
      run.on_baseline = compare_outcomes(run.outcome, reply.outcome);
    }
    if (run.outcome.failed()) {
      RAVEL_LET(classified, known_->classify(pool, run));
      checked.known_issue = classified.known != nullptr ? classified.known->issue->id : "";
      checked.resembles = std::move(classified.resembles);
    }
    return {};
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  std::vector<std::string> files_;
  bool bisect_ = false;
  std::string symptom_;

  std::optional<KnownOnBuilds> known_;
  std::optional<oracles::Tools> baseline_;
};

} // namespace

std::unique_ptr<Subcommand> check_command() { return std::make_unique<Check>(); }

} // namespace ravel::harness

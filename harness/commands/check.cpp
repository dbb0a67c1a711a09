#include "harness/commands/check_totals.h"
#include "harness/commands/file_check.h"
#include "harness/commands/fuzzer_input.h"
#include "harness/commands/named_files.h"
#include "harness/commands/terminal.h"
#include "harness/findings/examiner.h"
#include "harness/workers/task.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

/// A file on its way through the command.
struct Pending {
  Result<FileResults> results;
  std::optional<Task> task;
  bool classified = false;

  bool is_busy() const { return task && !task->done(); }
};

class Check final : public Subcommand {
public:
  std::string name() const override { return "check"; }
  std::string summary() const override {
    return "Check cases, findings, reproducers, fuzzer inputs, or your own .ll, .bc, .cl, .spv, .spvasm or .comp";
  }

  std::vector<Option> options() override {
    return triage_.after(oracles_.after({
        {"files", "FILE", "What to check: files, or folders to search", &files_},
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
    prints_text_ = !invocation.json;

    const NamedFiles named = find_named_files(files_);
    for (const Error& reason : named.errors)
      report(std::unexpected(reason));
    Pool pool(invocation.registry, pool_options);
    check_all(pool, named.files, {oracles_, baseline, symptom_});
    if (totals_.any_failed())
      triage_.report_inert_issues(pool, *known_);
    close(named);
    if (totals_.any_bad_input())
      return for_bisect(Exit::BadInput);
    return totals_.any_failed() ? Exit::FailedCheck
           : totals_.any_open() ? for_bisect(Exit::NothingDecided)
                                : Exit::Success;
  }

private:
  /// The exit status for a build that cannot be tested. Under `git bisect`, any status but 125 would mark the build as
  /// bad.
  Exit for_bisect(Exit status) const { return bisect_ ? Exit::BisectSkip : status; }

  /// Files are checked side by side. They are classified one at a time, since that may replay known issues, and are
  /// reported in order.
  void check_all(Pool& pool, std::span<const std::string> files, const CheckTerms& terms) {
    const Builds builds(pool);
    StatusLine status;
    std::list<Pending> pending;
    for (size_t started = 0; started < files.size() || !pending.empty(); pool.wait()) {
      for (Pending& file : pending)
        if (file.task)
          file.task->advance();
      const auto busy = [&] { return static_cast<size_t>(std::ranges::count_if(pending, &Pending::is_busy)); };
      for (; started < files.size() && busy() < pool.jobs(); ++started)
        start(pool, builds, terms, files[started], pending.emplace_back());
      while (!pending.empty() && !pending.front().is_busy()) {
        Pending& first = pending.front();
        if (first.results && !std::exchange(first.classified, true)) {
          first.task.emplace(
              pool, [&](Workers& workers) { first.results = classify(workers, terms, *std::move(first.results)); });
          continue;
        }
        status.clear();
        report(first.results);
        pending.pop_front();
      }
      if (files.size() > 1 && status.due())
        status.show(fmt::format("{} of {} files are checked", started - busy(), files.size()));
    }
  }

  void start(Pool& pool, const Builds& builds, const CheckTerms& terms, const std::string& name, Pending& file) const {
    // The file is loaded outside the task, since loading a fuzzer's input may start a worker, which no task may do.
    Result<Loaded> loaded = load_with_fuzzer_inputs(name, oracles_, pool.registry());
    if (!loaded)
      file.results = std::unexpected(loaded.error());
    else
      file.task.emplace(pool, [&, input = *std::move(loaded)](Workers& workers) {
        file.results = check_file(workers, builds, terms, name, input);
      });
  }

  Result<FileResults> classify(Workers& workers, const CheckTerms& terms, FileResults results) {
    Examiner examiner(workers, *known_, terms.baseline);
    for (Checked& checked : results.checks)
      if (checked.run.outcome.failed()) {
        // A failure that was already there may yet hide one that was not.
        const bool was_there = checked.run.on_baseline == OnBaseline::FailsAlike;
        RAVEL_LET(classified, was_there ? examiner.compare_and_classify(checked.run) : examiner.classify(checked.run));
        if (was_there)
          checked.change = change_of(checked.run.on_baseline);
        checked.known_issue = classified.known != nullptr ? classified.known->issue->id : "";
        checked.resembles = std::move(classified.resembles);
      }
    return results;
  }

  void report(const Result<FileResults>& results) {
    if (!results) {
      totals_.add_bad_input();
      out_["errors"].push_back(results.error().message);
      fmt::print(stderr, "{}\n", printable(results.error().message));
      return;
    }
    totals_.add(*results);
    for (const Checked& checked : results->checks) {
      out_["results"].push_back(json_of(checked));
      if (prints_text_)
        fmt::print("{}", text_of(checked));
    }
    std::fflush(stdout);
    for (const LeftOut& oracle : results->left_out) {
      out_["left_out"].push_back(json_of(oracle));
      fmt::print(stderr, "{}", text_of(oracle));
    }
  }

  void close(const NamedFiles& named) {
    out_["totals"] = totals_.json();
    out_["passed_over"] = named.passed_over;
    if (!prints_text_) {
      fmt::print("{}", json_text(out_));
      return;
    }
    if (named.files.size() > 1)
      fmt::print("\n{}", totals_.closing_table());
    std::vector<std::string> counts;
    counts.reserve(named.passed_over.size());
    for (const auto& [extension, count] : named.passed_over)
      counts.push_back(fmt::format("{} {}", count, extension.empty() ? "with no extension" : extension));
    if (!counts.empty())
      fmt::print("Passed over, as links or other formats: {}\n", printable(join(counts, ", ")));
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  std::vector<std::string> files_;
  bool bisect_ = false;
  std::string symptom_;

  bool prints_text_ = true;
  std::optional<KnownOnBuilds> known_;
  CheckTotals totals_;
  Json out_{{"format", results_format_version},
            {"results", Json::array()},
            {"left_out", Json::array()},
            {"errors", Json::array()}};
};

} // namespace

std::unique_ptr<Subcommand> check_command() { return std::make_unique<Check>(); }

} // namespace ravel::harness

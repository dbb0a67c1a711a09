#include "harness/campaign/shortfalls.h"
#include "harness/commands/conform_text.h"
#include "harness/commands/installation.h"
#include "harness/commands/oracle_options.h"
#include "harness/commands/terminal.h"
#include "harness/conformance/baseline.h"
#include "harness/conformance/expectations.h"
#include "harness/conformance/junit.h"
#include "harness/conformance/out_folder.h"
#include "harness/conformance/run.h"
#include "harness/workers/interrupt.h"
#include "ir/oracle_choice.h"
#include "oracles/triage/known_file.h"
#include "support/json.h"
#include "support/user_files.h"

#include <algorithm>
#include <set>

namespace ravel::harness {
namespace {

using conformance::NamedCase;
using conformance::Results;
using conformance::Suite;

/// The least percentage of an oracle's tests that must be decided, with skipped tests counted. An oracle may rightly
/// skip many tests, but not most of them.
constexpr uint32_t least_decided_with_skips = 50;

/// What an earlier run's folder holds: conformance results, findings, or both.
struct Baseline {
  std::optional<Results> results;
  std::vector<conformance::EarlierFinding> findings;
};

void list_tests(const Suite& suite, bool json) {
  std::vector<std::string> names;
  for (const auto& [name, configuration] : suite)
    for (const auto& [case_name, named] : configuration.cases)
      names.push_back(conformance::test_name(case_name, name));
  if (json)
    return fmt::print("{}", json_text({{"format", results_format_version}, {"tests", names}}));
  for (const std::string& name : names)
    fmt::print("{}\n", printable(name));
}

bool holds_other_than_junit(const Path& file) {
  return holds_other_bytes(file, {}) && !read_file(file).value_or("").contains("<testsuite");
}

Exit exit_status(const Results& results) {
  if (!results.completed)
    return Exit::Interrupted;
  if (results.counts()[conformance::Status::NewFailure] > 0)
    return Exit::FailedCheck;
  return results.green() ? Exit::Success : Exit::NothingDecided;
}

class Conform final : public Subcommand {
public:
  std::string name() const override { return "conform"; }
  std::string summary() const override { return "Run the conformance corpus over a matrix of oracles and settings"; }

  std::vector<Option> options() override {
    std::vector<Option> all = triage_.after(oracles_.after({
        {"--filter", "PATTERN", "Run only these: a part of a case's name, a glob, or a glob with @ for tests",
         &filters_},
        {"--list", "", "Print the names of the tests, and run none", &list_},
        {"--shard", "I/N", "Take part I of N, counting from 1", &shard_},
        {"--junit", "FILE", "Write JUnit XML", &junit_},
        {"--out", "DIR", "Keep the results there, and reduce new failures into findings", &out_},
        {"--baseline", "DIR", "Show what changed since the run in this folder", &baseline_},
        {"--update-known", "FILE", "Write the failures into this list of known issues", &update_known_},
        {"--min-decided", "PERCENT", "Exit with 3 if fewer tests are decided (default: 90, or 50 counting skips)",
         &min_decided_},
        {"--cases", "DIR", "Run the cases in this folder, in place of the shipped ones", &cases_},
        {"--matrix", "FILE", "Use these configurations, in place of the shipped ones", &matrix_},
        {"--graphs", "N", "In each row that has small graphs, take those of up to N blocks", &graphs_},
    }));
    std::erase_if(all, [](const Option& option) { return option.name == "--against"; });
    return all;
  }

  /// Whatever reads this run's files next must not find an earlier run's green ones there.
  Exit give_up(const Error& reason) override {
    if (list_)
      return Exit::BadInput;
    const std::string problem = "the latest run stopped with an error: " + reason.message;
    if (!out_.empty())
      std::ignore = conformance::mark_as_superseded(out_, problem);
    if (!junit_.empty() && !holds_other_than_junit(junit_))
      std::ignore = write_junit({.problems = {problem}});
    return Exit::BadInput;
  }

  Result<Exit> run(const Invocation& invocation) override {
    RAVEL_LET(selections, oracles_.selections(invocation.registry));
    RAVEL_LET(pool_options, oracles_.pool());
    RAVEL_LET(shard, parse_shard(shard_));
    RAVEL_LET(known, known_issues());
    RAVEL_LET(baseline, read_baseline());
    if (min_decided_ > 100)
      return error("--min-decided takes 0 to 100");
    RAVEL_LET(suite, make_suite({selections, filters_, shard}, invocation.registry));
    if (list_) {
      list_tests(suite, invocation.json);
      return Exit::Success;
    }

    if (holds_other_than_junit(junit_))
      return error("{}: already exists and is not JUnit XML; choose another --junit", junit_);
    std::optional<Descriptor> lock;
    if (!out_.empty()) {
      RAVEL_LET(claimed, conformance::claim_folder(out_));
      lock.emplace(std::move(claimed));
    }
    Results results{.shards = {shard.index},
                    .shard_count = shard.count,
                    .filters = filters_,
                    .tools = selections.at(0).tools,
                    .suite_options = suite_options()};
    // A run that is killed must not leave an earlier one's green results behind.
    RAVEL_TRY(save(results));

    const double began = wall_seconds();
    Pool pool(invocation.registry, pool_options);
    catch_interrupts();
    drop_missing(pool, selections, suite, results);
    KnownOnBuilds issues(known.issues);
    RAVEL_TRY(run_tests(pool, suite, known, issues, results));
    triage_.report_inert_issues(pool, issues);
    compare(pool, baseline, selections, results);
    report_missing(results.missing);
    if (results.completed && !update_known_.empty())
      RAVEL_TRY(conformance::update_expectations(update_known_, results));
    results.seconds = wall_seconds() - began;
    results.sort();
    fmt::print("{}", invocation.json ? results_json(results) : describe(results, out_, invocation.program));
    RAVEL_TRY(save(results));
    return exit_status(results);
  }

private:
  Result<triage::KnownList> known_issues() const {
    RAVEL_LET(known, triage_.known_issues());
    if (update_known_.empty())
      return std::move(known);
    std::error_code status;
    if (!std::filesystem::is_directory(std::filesystem::absolute(update_known_).parent_path(), status))
      return error("{}: its folder does not exist", update_known_);
    if (std::filesystem::exists(update_known_, status)) {
      RAVEL_LET(earlier, triage::read_known_list(update_known_));
      earlier.add(std::move(known));
      return std::move(earlier);
    }
    return std::move(known);
  }

  std::vector<std::string> suite_options() const {
    std::vector<std::string> words = triage_.list_options();
    for (const auto& [option, path] : {std::pair("--cases", cases_), {"--matrix", matrix_}})
      if (!path.empty())
        words.insert(words.end(), {option, std::filesystem::absolute(path)});
    if (graphs_)
      words.insert(words.end(), {"--graphs", std::to_string(*graphs_)});
    return words;
  }

  Result<Baseline> read_baseline() const {
    Baseline baseline;
    if (baseline_.empty())
      return baseline;
    std::error_code status;
    if (std::filesystem::equivalent(baseline_, out_, status))
      return error("{}: the run would replace its own baseline; choose another --out", out_);
    if (conformance::holds_results(baseline_)) {
      RAVEL_LET(results, conformance::read(baseline_));
      baseline.results = std::move(results);
    } else if (!std::filesystem::exists(Path(baseline_) / "summary.json", status)) {
      return error("{}: the baseline is not a run's folder", baseline_);
    }
    RAVEL_LET(findings, conformance::read_findings(baseline_));
    baseline.findings = std::move(findings);
    return baseline;
  }

  Result<std::vector<NamedCase>> read_cases() const {
    if (!cases_.empty())
      return conformance::read_cases(cases_);
    RAVEL_LET(cases, conformance::read_cases(home_folder() / "corpus/conformance"));
    RAVEL_LET(regressions, conformance::read_cases(home_folder() / "corpus/regressions", "regressions/"));
    cases.insert(cases.end(), regressions.begin(), regressions.end());
    return std::move(cases);
  }

  Result<Suite> make_suite(const conformance::Scope& scope, Registry registry) const {
    if (graphs_ > conformance::max_graph_blocks)
      return error("--graphs takes 0 to {} blocks; 'ravel fuzz --exhaustive' goes further",
                   conformance::max_graph_blocks);
    RAVEL_LET(cases, read_cases());
    RAVEL_LET(rows, conformance::read_matrix(
                        matrix_.empty() ? home_folder() / "corpus/conformance/matrix.toml" : Path(matrix_), registry));
    for (conformance::Row& row : rows)
      for (uint32_t* blocks : {&row.graphs, &row.yield_graphs})
        if (graphs_ && *blocks > 0)
          *blocks = static_cast<uint32_t>(*graphs_);
    return conformance::make_suite(cases, rows, scope, registry);
  }

  void drop_missing(Pool& pool, std::span<const Selection> selections, Suite& suite, Results& results) const {
    for (const Selection& selection : selections) {
      const auto is_its = [&](const auto& entry) {
        const ir::OracleChoice& choice = entry.second.selection.choice;
        return choice.name == selection.choice.name &&
               std::ranges::includes(choice.settings, selection.choice.settings);
      };
      const bool requested = oracles_.asks_for(selection.choice.name);
      const bool has_tests = std::ranges::any_of(suite, is_its);
      const auto opened = requested || has_tests ? probe(pool, selection) : Reply();
      if (pool.stopping())
        return;
      const std::string label = to_string(selection.choice);
      if (!opened) {
        std::erase_if(suite, is_its);
        results.missing.push_back({label, opened.error().message, opened.error().broken});
      }
      if (requested && (!opened || !has_tests))
        results.problems.push_back(label + " was asked for, but " + (opened ? "has no test" : "is missing"));
      else if (!opened && opened.error().broken)
        results.problems.push_back(label + " does not work");
    }
  }

  Result<> run_tests(Pool& pool, const Suite& suite, const triage::KnownList& list, KnownOnBuilds& known,
                     Results& results) const {
    StatusLine status;
    RAVEL_TRY(run_suite(pool, suite,
                        {list, known, out_.empty() ? std::nullopt : std::optional<Path>(out_),
                         [&](std::string_view progress) { status.show(progress); }},
                        results));
    const auto has_cases = [](const auto& entry) { return !entry.second.cases.empty(); };
    if (!suite.empty() && std::ranges::none_of(suite, has_cases))
      return {}; // The tests all lie in other shards.
    std::set<std::string> asked_in_vain;
    for (const auto& [name, configuration] : suite)
      if (oracles_.asks_for(configuration.selection.choice.name))
        asked_in_vain.insert(configuration.selection.choice.name);
    for (const auto& [name, version] : results.versions)
      asked_in_vain.erase(suite.at(name).selection.choice.name);
    for (const std::string& oracle : asked_in_vain)
      if (results.completed)
        results.problems.push_back(oracle + " was asked for, but each of its configurations is missing");
    // A filter may well select only cases that an oracle skips, which is no fault unless that oracle was asked for.
    const bool skips_count = oracles_.named() || filters_.empty();
    const conformance::LeastDecided least{
        static_cast<uint32_t>(min_decided_.value_or(least_decided_percent)),
        skips_count ? static_cast<uint32_t>(min_decided_.value_or(least_decided_with_skips)) : 0};
    for (std::string& problem : shortfalls(results, least))
      results.problems.push_back(std::move(problem));
    return {};
  }

  static void compare(Pool& pool, const Baseline& baseline, std::span<const Selection> selections, Results& results) {
    if (baseline.results)
      results.changes = compare_tests(*baseline.results, results);
    count_losses(results);
    for (const conformance::EarlierFinding& earlier : baseline.findings)
      if (conformance::shard_of(earlier.finding.id, results.shard_count) == results.shards.front())
        results.changes.push_back(replay_finding(pool, earlier, selections));
    results.completed &= !pool.stopping();
  }

  Result<> save(const Results& results) const {
    if (!out_.empty())
      RAVEL_TRY(write(results, out_));
    // A stream has no earlier results to replace, and must get only one document, so it is written only at the end of
    // the run.
    return junit_.empty() || (is_stream(junit_) && results.seconds == 0) ? Result<>() : write_junit(results);
  }

  Result<> write_junit(const Results& results) const {
    RAVEL_TRY(make_folders(std::filesystem::absolute(junit_).parent_path()));
    return write_file(junit_, junit_xml(results));
  }

  OracleOptions oracles_;
  TriageOptions triage_;
  std::vector<std::string> filters_;
  bool list_ = false;
  std::string shard_ = "1/1";
  std::string junit_;
  std::string out_;
  std::string baseline_;
  std::string update_known_;
  std::optional<uint64_t> min_decided_;
  std::string cases_;
  std::string matrix_;
  std::optional<uint64_t> graphs_;
};

} // namespace

std::unique_ptr<Subcommand> conform_command() { return std::make_unique<Conform>(); }

} // namespace ravel::harness

#pragma once

#include "harness/campaign/ledger.h"
#include "harness/campaign/opened.h"

namespace ravel::harness::conformance {

/// The file that makes a folder a conformance run's. docs/conformance.md describes it.
constexpr const char* results_file = "conformance.json";

/// A test's verdict, set against the known issues.
enum class Status : uint8_t { Pass, NewFailure, KnownFailure, UnexpectedPass, Skipped, Undecided, Internal };
constexpr std::array<std::string_view, 7> status_names{"pass",    "new-failure", "known-failure", "unexpected-pass",
                                                       "skipped", "undecided",   "internal"};
inline std::string_view name(Status status) { return status_names[static_cast<size_t>(status)]; }

/// One case, checked in one configuration.
struct TestResult {
  /// As in `loops/self-loop`.
  std::string case_name;
  /// An oracle with some of its settings, as in `amdgpu:cpu=gfx900,opt=0`.
  std::string configuration;
  /// A hash of the case, which tells an edited case from a fixed tool.
  std::string digest;
  Status status = Status::Pass;
  oracles::Outcome outcome;
  /// Whether it failed in only some of its runs.
  bool flaky = false;
  /// The issue that it matches or, for an unexpected pass, that said it would fail.
  std::string known_issue;
  /// The id of the finding that shows a failure like it, if one was filed.
  std::string finding;
  /// CPU time of its first run.
  double seconds = 0;

  /// `CASE@CONFIGURATION`.
  std::string name() const { return case_name + "@" + configuration; }
  std::string oracle() const { return configuration.substr(0, configuration.find(':')); }
};

/// How a test or a finding differs from the baseline's.
struct Change {
  enum class Kind : uint8_t {
    /// It fails, and passed there.
    Broke,
    /// It fails, and was absent or not decided there.
    Appeared,
    FailsDifferently,
    /// It failed there, and the same input has now been run and has passed.
    Fixed,
    /// It failed there, and nothing can be said of it now.
    NotReplayed,
    /// It passed there, and is now skipped or undecided.
    NoLongerDecided,
    /// For findings only.
    StillFails,
  };

  Kind kind = Kind::Broke;
  /// A test's name, or a finding's folder within the baseline.
  std::string name;
  std::string detail;
};
constexpr std::array<std::string_view, 7> change_names{
    "broke", "appeared", "fails-differently", "fixed", "not-replayed", "no-longer-decided", "still-fails"};
inline std::string_view name(Change::Kind kind) { return change_names[static_cast<size_t>(kind)]; }

/// A number of tests for each status.
struct Counts {
  std::array<uint64_t, status_names.size()> of{};

  uint64_t& operator[](Status status) { return of[static_cast<size_t>(status)]; }
  uint64_t operator[](Status status) const { return of[static_cast<size_t>(status)]; }
  uint64_t total() const;
  uint64_t decided() const;
};

/// What `conformance.json` holds: one run, or several shards of one.
struct Results {
  std::string ravel = std::string(ravel_version());
  /// The parts that these results cover, out of `shard_count`, rising from 1.
  std::vector<uint32_t> shards{1};
  uint32_t shard_count = 1;
  std::vector<std::string> filters;
  /// The builds that the user named.
  oracles::Tools tools;
  /// False while the run goes on, and so after it was interrupted or killed.
  bool completed = false;
  /// On the wall clock, summed over shards.
  double seconds = 0;
  /// The exact version of the system under test, by configuration.
  std::map<std::string, std::string> versions;
  /// Oracles and configurations that are not present, whether or not they were asked for.
  std::vector<Missing> missing;
  /// Why the run cannot be green even if nothing failed.
  std::vector<std::string> problems;
  /// By configuration, then by case.
  std::vector<TestResult> tests;
  /// New failures and Ravel's own faults, by id. Each has a folder as in a campaign.
  std::map<std::string, Finding> findings;
  /// Empty without a baseline.
  std::vector<Change> changes;
  /// The digest of the build under test, by configuration. Release 0.1.0 stored none.
  std::map<std::string, std::string> builds;
  /// The words of the command line that chose other cases, rows or known issues than the shipped ones.
  std::vector<std::string> suite_options;

  Counts counts() const;
  std::map<std::string, Counts> counts_by_configuration() const;
  /// Whether the run was completed with no new failure, fault of Ravel's own or problem. Shards may be absent.
  bool green() const;
  /// Puts `tests` and `changes` in their order.
  void sort();
};

/// The text of `conformance.json`.
std::string results_json(const Results& results);
/// These take the run's folder.
bool holds_results(const Path& folder);
Result<> write(const Results& results, const Path& folder);
Result<Results> read(const Path& folder);

/// Joins shards of one run, of which there is at least one. Refuses a shard that is given twice, and those that differ
/// in their number, filters or builds. Of two findings with one id, the first stays.
Result<Results> merge(std::span<const Results> parts);

/// The shell command that runs one test again.
std::string replay_command(const Results& results, const TestResult& test, std::string_view program = "ravel");

} // namespace ravel::harness::conformance

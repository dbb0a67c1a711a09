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
  /// The case's name, as in `loops/self-loop`.
  std::string case_name;
  /// An oracle with some of its settings, as in `amdgpu:cpu=gfx900,opt=0`.
  std::string configuration;
  /// A hash of the case, which tells an edited case from a fixed tool.
  std::string digest;
  Status status = Status::Pass;
  oracles::Outcome outcome;
  /// Whether the test failed in only some of its runs.
  bool flaky = false;
  /// The known issue that the failure matches or, for an unexpected pass, the one that said that the test would fail.
  std::string known_issue;
  /// The id of the finding that shows a failure like it, if one was filed.
  std::string finding;
  /// The CPU time of the test's first run.
  double seconds = 0;

  /// The test's name, which is `CASE@CONFIGURATION`.
  std::string name() const { return case_name + "@" + configuration; }
  std::string oracle() const { return configuration.substr(0, configuration.find(':')); }
};

/// How a test or a finding differs from the baseline's.
struct Change {
  enum class Kind : uint8_t {
    /// It fails now, and passed in the baseline.
    Broke,
    /// It fails now, and was absent or not decided in the baseline.
    Appeared,
    FailsDifferently,
    /// It failed in the baseline, and the same input has now been run and has passed.
    Fixed,
    /// It failed in the baseline, and nothing can be said of it now.
    NotReplayed,
    /// It passed in the baseline, and is now skipped or undecided.
    NoLongerDecided,
    /// It failed in the baseline, and still does. Only findings are listed with this kind.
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
  /// The numbers of the shards that these results cover, in rising order. Shards are numbered from 1 to `shard_count`.
  std::vector<uint32_t> shards{1};
  uint32_t shard_count = 1;
  std::vector<std::string> filters;
  /// The builds that the user named.
  oracles::Tools tools;
  /// This is false while the run goes on, and so after it was interrupted or killed.
  bool completed = false;
  /// The run's time on the wall clock, summed over shards.
  double seconds = 0;
  /// The exact version of the system under test, by configuration.
  std::map<std::string, std::string> versions;
  /// Oracles and configurations that are not present, whether or not they were asked for.
  std::vector<Missing> missing;
  /// Why the run cannot be green even if nothing failed.
  std::vector<std::string> problems;
  /// The tests, sorted by configuration and then by case.
  std::vector<TestResult> tests;
  /// New failures and Ravel's own faults, by id. Each has a folder as in a campaign.
  std::map<std::string, Finding> findings;
  /// The differences from the baseline. There are none without a baseline.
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
/// These three take the run's folder, and not its file.
bool holds_results(const Path& folder);
Result<> write(const Results& results, const Path& folder);
Result<Results> read(const Path& folder);

/// Joins shards of one run, of which there is at least one. Refuses a shard that is given twice, and those that differ
/// in their number, filters or builds. Of two findings with one id, the first stays.
Result<Results> merge(std::span<const Results> parts);

/// The shell command that runs one test again.
std::string replay_command(const Results& results, const TestResult& test, std::string_view program = "ravel");

} // namespace ravel::harness::conformance

#pragma once

#include "harness/conformance/corpus.h"
#include "harness/conformance/results.h"
#include "harness/findings/examiner.h"

namespace ravel::harness::conformance {

/// Gives a test its status: it retries a failure, and sets the outcome against the known issues. A status depends on
/// that test alone, so it is the same in any shard and under any filter.
class Judge {
public:
  /// With a folder, the first new failure of each kind is reduced and filed there, and added to `findings`.
  Judge(Pool& pool, std::span<const triage::KnownIssue> known, std::optional<Path> folder,
        std::map<std::string, Finding>& findings);

  /// `run` is the test's first run, whether or not it failed. The result means nothing once the pool is stopping.
  Result<> settle(TestResult& test, const NamedCase& named, Failure run);

private:
  using Issues = std::vector<const triage::KnownIssue*>;

  /// The entries that say that this very test fails: by its name, or by having its case as their reproducer.
  Issues expecting(const TestResult& test, const NamedCase& named, const ir::OracleChoice& choice) const;
  /// The general entries that have the failure's symptom, and whose reproducers still fail on its tools.
  Result<std::vector<triage::KnownIssue>> suspects(const TestResult& test, const Failure& failure);
  Result<> explain(TestResult& test, const NamedCase& named, const Failure& failure);
  Result<> file(TestResult& test, const Failure& failure, std::optional<Dossier> dossier);

  Pool& pool_;
  std::span<const triage::KnownIssue> known_;
  std::optional<Path> folder_;
  std::map<std::string, Finding>& findings_;
  /// Knows no issue, since it sees only failures that are new.
  Examiner examiner_;
  std::map<std::string, Issues> by_test_;
  std::map<Path, Issues> by_reproducer_;
  /// By configuration and issue.
  std::map<std::pair<std::string, std::string>, bool> still_shows_;
  /// The finding of each oracle and bucket.
  std::map<std::pair<std::string, std::string>, std::string> filed_;
};

} // namespace ravel::harness::conformance

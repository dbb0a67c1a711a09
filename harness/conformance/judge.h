#pragma once

#include "harness/conformance/corpus.h"
#include "harness/conformance/results.h"
#include "harness/findings/examiner.h"
#include "harness/workers/pool.h"

namespace ravel::harness::conformance {

/// Gives a test its status: it retries a failure, and sets the outcome against the known issues. A status depends on
/// that test alone, so it is the same in any shard and under any filter.
class Judge {
public:
  /// With a folder, the first new failure of each kind is reduced and filed there, and added to `findings`.
  Judge(Pool& pool, const triage::KnownList& list, KnownOnBuilds& known, std::optional<Path> folder,
        std::map<std::string, Finding>& findings);

  /// Sets the test's status. `run` is the test's first run, whether or not it failed. The result means nothing once the
  /// pool is stopping.
  Result<> settle(TestResult& test, const NamedCase& named, Failure run);

private:
  struct Reproduced {
    std::string issue;
    /// The only project that has the bug. It is empty if any may.
    std::string project;
  };

  /// The expectation that covers this failure of the test, or null.
  const triage::Expectation* expected(const TestResult& test, const Failure& failure) const;
  /// The id of an entry that says that this very test fails: by its name, or by having its case as a reproducer for
  /// the project that `run` is on.
  std::string foretold_by(const TestResult& test, const NamedCase& named, const Failure& run) const;
  Result<> explain(TestResult& test, const Failure& failure);
  Result<> file(TestResult& test, FindingFiles files);

  Pool& pool_;
  std::optional<Path> folder_;
  std::map<std::string, Finding>& findings_;
  Examiner examiner_;
  std::multimap<std::string, const triage::Expectation*> by_test_;
  std::multimap<Path, Reproduced> by_reproducer_;
  /// The finding of each oracle and symptom.
  std::map<std::pair<std::string, std::string>, std::string> filed_;
};

} // namespace ravel::harness::conformance

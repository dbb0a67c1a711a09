#include "harness/conformance/judge.h"

#include "harness/findings/confirm.h"
#include "harness/findings/grouping.h"

#include <algorithm>

namespace ravel::harness::conformance {
namespace {

using oracles::Verdict;

Path real_path(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(path, unreadable);
}

/// Whether a check differs from a case's own only in text settings, which say what it runs on.
bool as_written(const ir::OracleChoice& own, const ir::OracleChoice& used, Registry registry) {
  const auto& specs = find_oracle(registry, used.name).value()->settings;
  const ir::Settings first = with_fallbacks(own.settings, specs);
  const ir::Settings second = with_fallbacks(used.settings, specs);
  return own.name == used.name && std::ranges::all_of(specs, [&](const oracles::SettingSpec& spec) {
           return spec.type == oracles::SettingSpec::Type::Text || first.at(spec.name) == second.at(spec.name);
         });
}

} // namespace

Judge::Judge(Pool& pool, const triage::KnownList& list, KnownOnBuilds& known, std::optional<Path> folder,
             std::map<std::string, Finding>& findings)
    : pool_(pool), folder_(std::move(folder)), findings_(findings), examiner_(pool, known) {
  for (const triage::Expectation& expectation : list.expectations)
    for (const auto& [test, output] : expectation.tests)
      by_test_.emplace(test, &expectation);
  for (const triage::KnownIssue& issue : list.issues)
    for (const triage::Symptom& symptom : issue.symptoms)
      for (const Path& reproducer : symptom.reproducers)
        by_reproducer_.emplace(real_path(reproducer), Reproduced{issue.id, symptom.project});
}

const triage::Expectation* Judge::expected(const TestResult& test, const Failure& failure) const {
  for (auto [it, end] = by_test_.equal_range(test.name()); it != end; ++it)
    if (it->second->covers(test.name(), failure.selection.choice, failure.outcome))
      return it->second;
  return nullptr;
}

std::string Judge::foretold_by(const TestResult& test, const NamedCase& named, const Failure& run) const {
  if (named.subject.oracle && as_written(*named.subject.oracle, run.selection.choice, pool_.registry()))
    for (auto [it, end] = by_reproducer_.equal_range(real_path(named.file)); it != end; ++it)
      if (it->second.project.empty() || it->second.project == run.release.project)
        return it->second.issue;
  const auto found = by_test_.find(test.name());
  return found == by_test_.end() ? "" : found->second->id;
}

Result<> Judge::settle(TestResult& test, const NamedCase& named, Failure run) {
  const oracles::Outcome first = run.outcome;
  // Each run of a hang costs its whole limit, and there is nothing to learn from one that was foretold.
  if (first.is_fault() && !(first.timed_out && !foretold_by(test, named, run).empty()))
    confirm(pool_, run);
  test.outcome = run.outcome;
  // A case that ran out of time and then finished with more was only slow.
  test.flaky = run.flaky || (first.is_fault() && (!first.timed_out || first.stalled) && !run.outcome.is_fault());

  switch (run.outcome.verdict) {
  case Verdict::Pass:
    test.known_issue = foretold_by(test, named, run);
    test.status = test.known_issue.empty() ? Status::Pass : Status::UnexpectedPass;
    return {};
  case Verdict::Skipped:
    test.status = Status::Skipped;
    return {};
  case Verdict::Undecided:
    test.status = Status::Undecided;
    return {};
  case Verdict::Internal:
    test.status = Status::Internal;
    return explain(test, run);
  case Verdict::Fail:
    RAVEL_TRY(explain(test, run));
    test.status = test.known_issue.empty() ? Status::NewFailure : Status::KnownFailure;
    return {};
  }
  std::unreachable();
}

Result<> Judge::explain(TestResult& test, const Failure& failure) {
  const oracles::Outcome& outcome = failure.outcome;
  const triage::Expectation* expectation = expected(test, failure);
  // An expectation does not record a crash's stack frame, so it cannot tell apart crashes whose message lacks their
  // place. Such a crash is classified first, and a known issue's reproducer that crashes elsewhere overrules the
  // expectation.
  if (expectation != nullptr && outcome.message.contains(outcome.facts.frame)) {
    test.known_issue = expectation->id;
    return {};
  }
  RAVEL_LET(classified, examiner_.classify(failure));
  if (classified.known != nullptr || (expectation != nullptr && classified.resembles.empty())) {
    test.known_issue = expectation != nullptr ? expectation->id : classified.known->issue->id;
    return {};
  }
  // A test that fails otherwise than expected has met a second bug, and reducing it may well lead to the first.
  const bool has_changed = by_test_.contains(test.name());
  classified.reduction_may_tell &= !has_changed;
  std::string& first_of_symptom =
      filed_[{test.oracle(), symptom_key(outcome, failure.on_baseline) + outcome.facts.frame}];
  test.finding = first_of_symptom;
  if (!classified.reduction_may_tell && (!folder_ || !test.finding.empty()))
    return {};
  RAVEL_LET(files,
            examiner_.reduce(failure, classified, {.width = reducers::fixed_width(pool_.jobs()), .limit_work = true}));
  test.known_issue = has_changed ? "" : files.finding.known_issue;
  test.finding.clear();
  if (!folder_ || !files.finding.is_new() || pool_.stopping())
    return {};
  RAVEL_TRY(file(test, std::move(files)));
  first_of_symptom = test.finding;
  return {};
}

Result<> Judge::file(TestResult& test, FindingFiles files) {
  const Finding& finding = files.finding;
  auto home = findings_.find(finding.id);
  if (home == findings_.end()) {
    examiner_.complete(files);
    home = std::ranges::find_if(findings_, [&](const auto& entry) { return have_one_cause(entry.second, finding); });
  }
  if (home != findings_.end()) {
    test.finding = home->first;
    return add_variant(*folder_ / home->second.folder(), files);
  }
  test.finding = finding.id;
  RAVEL_TRY(write_finding(files, *folder_ / finding.folder()));
  findings_[finding.id] = finding;
  return {};
}

} // namespace ravel::harness::conformance

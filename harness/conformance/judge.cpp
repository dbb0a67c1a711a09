#include "harness/conformance/judge.h"

#include "harness/findings/confirm.h"
#include "harness/findings/known_replay.h"
#include "oracles/triage/signature.h"

#include <algorithm>

namespace ravel::harness::conformance {
namespace {

using oracles::Verdict;
using triage::KnownIssue;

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

const KnownIssue* first_that_describes(std::span<const KnownIssue* const> issues, const Failure& failure) {
  for (const KnownIssue* issue : issues)
    if (issue->has_symptom(failure.selection.choice, failure.outcome) &&
        (issue->tests.empty() || issue->signature.empty() || issue->signature == triage::symptom(failure.outcome)))
      return issue;
  return nullptr;
}

} // namespace

Judge::Judge(Pool& pool, std::span<const KnownIssue> known, std::optional<Path> folder,
             std::map<std::string, Finding>& findings)
    : pool_(pool), known_(known), folder_(std::move(folder)), findings_(findings), examiner_(pool, {}) {
  for (const KnownIssue& issue : known) {
    for (const std::string& test : issue.tests)
      by_test_[test].push_back(&issue);
    if (issue.tests.empty())
      by_reproducer_[real_path(issue.reproducer)].push_back(&issue);
  }
}

Judge::Issues Judge::expecting(const TestResult& test, const NamedCase& named, const ir::OracleChoice& choice) const {
  Issues issues;
  if (named.subject.oracle && as_written(*named.subject.oracle, choice, pool_.registry()))
    if (const auto found = by_reproducer_.find(real_path(named.file)); found != by_reproducer_.end())
      issues = found->second;
  if (const auto found = by_test_.find(test.name()); found != by_test_.end())
    issues.insert(issues.end(), found->second.begin(), found->second.end());
  return issues;
}

Result<> Judge::settle(TestResult& test, const NamedCase& named, Failure run) {
  const Issues expected = expecting(test, named, run.selection.choice);
  const oracles::Outcome first = run.outcome;
  // Each run of a hang costs its whole limit, and there is nothing to learn from one that is expected.
  if (is_fault(first) && !(first.timed_out && first_that_describes(expected, run) != nullptr))
    confirm(pool_, run);
  test.outcome = run.outcome;
  // A case that ran out of time and then finished with more was only slow.
  test.flaky = run.flaky || (is_fault(first) && (!first.timed_out || first.stalled) && !is_fault(run.outcome));

  switch (run.outcome.verdict) {
  case Verdict::Pass:
    test.status = expected.empty() ? Status::Pass : Status::UnexpectedPass;
    test.known_issue = expected.empty() ? "" : expected.front()->id;
    return {};
  case Verdict::Skipped:
    test.status = Status::Skipped;
    return {};
  case Verdict::Undecided:
    test.status = Status::Undecided;
    return {};
  case Verdict::Internal:
    test.status = Status::Internal;
    return file(test, run, std::nullopt);
  case Verdict::Fail:
    if (const KnownIssue* issue = first_that_describes(expected, run))
      test.known_issue = issue->id;
    else
      RAVEL_TRY(explain(test, named, run));
    test.status = test.known_issue.empty() ? Status::NewFailure : Status::KnownFailure;
    return {};
  }
  std::unreachable();
}

Result<std::vector<KnownIssue>> Judge::suspects(const TestResult& test, const Failure& failure) {
  std::vector<KnownIssue> issues;
  for (const KnownIssue& issue : known_) {
    if (!issue.tests.empty() || !issue.has_symptom(failure.selection.choice, failure.outcome))
      continue;
    const auto [shows, fresh] = still_shows_.try_emplace({test.configuration, issue.id});
    if (fresh) {
      RAVEL_LET(replayed, replay_known_issues(pool_, {&issue, 1}, {&failure.selection, 1}));
      shows->second = !replayed.active.empty();
    }
    if (shows->second)
      issues.push_back(issue);
  }
  return issues;
}

Result<> Judge::explain(TestResult& test, const NamedCase& named, const Failure& failure) {
  RAVEL_LET(issues, suspects(test, failure));
  if (issues.empty())
    return file(test, failure, std::nullopt);
  // Wrong code has no message to name its cause, so only the reduced case can.
  if (!triage::is_wrong_code(failure.outcome)) {
    const std::string signature = signature_of(failure, pool_.registry());
    const triage::Traits traits = triage::traits_of(named.subject, failure.selection.choice.settings);
    for (const KnownIssue& issue : issues)
      if (issue.matches(failure.selection.choice, failure.outcome, traits, signature)) {
        test.known_issue = issue.id;
        return {};
      }
  }
  Dossier dossier = Examiner(pool_, {std::move(issues)}).examine(failure);
  test.known_issue = dossier.finding.known_issue;
  return test.known_issue.empty() ? file(test, failure, std::move(dossier)) : Result<>();
}

Result<> Judge::file(TestResult& test, const Failure& failure, std::optional<Dossier> dossier) {
  if (!folder_)
    return {};
  std::string& id = filed_[{test.oracle(), examiner_.bucket(failure).key}];
  if (id.empty() && !dossier)
    dossier = examiner_.examine(failure);
  if (dossier && !pool_.stopping()) {
    id = dossier->finding.id;
    if (!findings_.contains(id)) {
      examiner_.complete(*dossier);
      RAVEL_TRY(write_dossier(*dossier, *folder_ / dossier->finding.folder()));
      findings_[id] = dossier->finding;
    }
  }
  test.finding = id;
  return {};
}

} // namespace ravel::harness::conformance

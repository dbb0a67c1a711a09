#include "harness/findings/known_replay.h"

#include "harness/findings/finding.h"
#include "ir/parse.h"

#include <algorithm>

namespace ravel::harness {
namespace {

constexpr double hang_patience = 0.2;

Result<ir::Case> read_reproducer(const triage::KnownIssue& issue, Registry registry) {
  const std::string file = issue.reproducer.string();
  RAVEL_LET(text, read_file(issue.reproducer));
  RAVEL_LET(subject, ir::parse_valid_case(text, file));
  if (!subject.oracle || std::ranges::count(issue.oracles, subject.oracle->name) == 0)
    return error("{}: the reproducer of '{}' needs an 'oracle' line that names one of its oracles", file, issue.id);
  for (const std::string& name : issue.oracles)
    if (const auto info = find_oracle(registry, name); !info)
      return error("known issue '{}': {}", issue.id, info.error().message);
  return std::move(subject);
}

/// Text settings, such as a device, name what is under test, so the selection's take the place of the reproducer's. So
/// do its settings in the place of those that are not taken from a file.
Selection on_selected_build(ir::OracleChoice choice, const Selection& selection, const oracles::OracleInfo& info) {
  const bool same_oracle = choice.name == selection.choice.name;
  const ir::Settings unsafe = unsafe_settings(choice.settings, info.settings);
  for (const oracles::SettingSpec& spec : info.settings) {
    if (!unsafe.contains(spec.name) && (!same_oracle || spec.type != oracles::SettingSpec::Type::Text))
      continue;
    choice.settings.erase(spec.name);
    if (const auto given = selection.choice.settings.find(spec.name);
        same_oracle && given != selection.choice.settings.end())
      choice.settings.insert(*given);
  }
  return {std::move(choice), selection.tools};
}

} // namespace

Result<Job> reproducer_job(const triage::KnownIssue& issue, const Selection& selection, Registry registry) {
  RAVEL_LET(subject, read_reproducer(issue, registry));
  RAVEL_LET(info, find_oracle(registry, subject.oracle->name));
  if (const auto valid = info->summary.empty() ? Result<>() : validate(*subject.oracle, info->settings); !valid)
    return error("{}: {}", issue.reproducer.string(), valid.error().message);
  // A reproducer is small, and every campaign would wait out the whole limit.
  const bool times_out = issue.kinds == std::vector{oracles::Kind::Hang} && issue.message.contains("did not finish");
  return Job{.selection = on_selected_build(*subject.oracle, selection, *info),
             .specimen = specimen_of(subject),
             .patience = times_out ? hang_patience : 1};
}

Result<ReplayedIssues> replay_known_issues(Pool& pool, std::span<const triage::KnownIssue> issues,
                                           std::span<const Selection> selections) {
  std::vector<Job> jobs;
  std::vector<const triage::KnownIssue*> owners;
  for (const triage::KnownIssue& issue : issues)
    for (const Selection& selection : selections) {
      if (!issue.tests.empty() || std::ranges::count(issue.oracles, selection.choice.name) == 0)
        continue;
      RAVEL_LET(job, reproducer_job(issue, selection, pool.registry()));
      if (owners.empty() || owners.back() != &issue || jobs.back().selection != job.selection) {
        jobs.push_back(std::move(job));
        owners.push_back(&issue);
      }
    }

  const std::vector<Reply> replies = pool.run(jobs);
  ReplayedIssues replayed;
  for (const triage::KnownIssue& issue : issues) {
    bool tried = false;
    bool shows = false;
    const oracles::Outcome* other_failure = nullptr;
    for (size_t n = 0; n < jobs.size(); ++n)
      if (owners[n] == &issue) {
        ir::OracleChoice choice = jobs[n].selection.choice;
        choice.settings = replies[n].settings.value_or(choice.settings);
        tried = true;
        shows |= replies[n].refusal || issue.has_symptom(choice, replies[n].outcome);
        if (replies[n].outcome.failed())
          other_failure = &replies[n].outcome;
      }
    if (shows)
      replayed.active.push_back(issue);
    else if (tried)
      replayed.dropped.push_back(issue.id);
    if (!shows && other_failure != nullptr)
      replayed.failing_otherwise.push_back(*other_failure);
  }
  return replayed;
}

} // namespace ravel::harness

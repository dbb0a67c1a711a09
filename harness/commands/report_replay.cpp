#include "harness/commands/report_replay.h"

#include "harness/commands/loaded.h"
#include "harness/conformance/baseline.h"
#include "harness/findings/known_replay.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

namespace ravel::harness {

namespace {

using Kind = report::Change::Kind;

std::string first_word(const std::string& text) { return text.substr(0, text.find_first_of(": ")); }

} // namespace

FindingReplay::FindingReplay(Pool& pool, const report::Report& report, std::vector<Selection> selections,
                             std::vector<triage::KnownIssue> known)
    : pool_(pool), here_(pool), selections_(std::move(selections)), known_(std::move(known)) {
  const auto add = [&](const std::string& label, const std::string& version) {
    versions_.insert(version);
    tested_.emplace(first_word(label), first_word(version));
  };
  if (report.campaign) {
    builds_ = report.campaign->builds;
    for (const auto& [label, oracle] : report.campaign->oracles)
      add(label, oracle.version);
  }
  if (report.conformance) {
    for (const auto& [configuration, version] : report.conformance->versions)
      add(configuration, version);
    for (const auto& [configuration, build] : report.conformance->builds)
      builds_.insert(build);
  }
}

void FindingReplay::operator()(report::Entry& entry) {
  const Result<> replayed = replay(entry);
  if (replayed)
    return;
  entry.change = Kind::NotReplayed;
  entry.note = "No verdict: " + replayed.error().message;
  // Nothing can be tried here, so only an entry that was written for this very finding may cover it.
  for (const triage::KnownIssue& issue : known_)
    if (entry.finding.is_new() && issue.id == entry.finding.id)
      entry.finding.known_issue = issue.id;
  if (entry.finding.needs_attention() && was_tested(entry.finding))
    gaps_.push_back(
        fmt::format("The earlier finding {} could not be replayed: {}", entry.finding.id, replayed.error().message));
}

bool FindingReplay::was_tested(const Finding& finding) const {
  return tested_.contains({finding.selection.choice.name, first_word(finding.version)}) &&
         (!finding.has_unsafe_setting || versions_.contains(finding.version));
}

void FindingReplay::match_known_issues(Finding& finding, const std::optional<ir::Case>& subject) const {
  const triage::Traits traits = triage::traits_of(subject, finding.selection.choice.settings);
  const Selection here{finding.selection.choice, selections_.at(0).tools};
  for (const triage::KnownIssue& issue : known_) {
    if (!finding.is_new() || finding.on_baseline == OnBaseline::Passes ||
        !issue.matches(finding.selection.choice, finding.outcome, traits, finding.signature))
      continue;
    // As in a campaign, an issue that this build does not have explains nothing.
    if (const auto replayed = replay_known_issues(pool_, {&issue, 1}, {&here, 1});
        replayed && !replayed->active.empty())
      finding.known_issue = issue.id;
  }
}

Result<> FindingReplay::replay(report::Entry& entry) {
  Finding& finding = entry.finding;
  RAVEL_LET(loaded, load(entry.source));
  const report::Change change = conformance::replay_finding(pool_, {finding, loaded.specimen}, selections_);
  if (change.kind == Kind::NotReplayed)
    return error("{}", change.detail);
  // Only now are the finding's settings known to be safe to open an oracle with.
  RAVEL_LET(version, version_under_test(finding, loaded.specimen));
  if (change.kind == Kind::Fixed) {
    entry.change = Kind::Fixed;
    entry.note = fmt::format("Replayed on {}, and it passes.", version);
    return {};
  }
  entry.change = Kind::StillFails;
  entry.note = fmt::format("These runs did not meet it. Replayed on {}, it gives: {}", version, change.detail);
  if (change.kind == Kind::StillFails)
    match_known_issues(finding, loaded.subject);
  return {};
}

Result<std::string> FindingReplay::version_under_test(const Finding& finding, const Specimen& reduced) {
  const Selection here{finding.selection.choice, selections_.at(0).tools};
  std::string version =
      pool_.run({.task = Job::Task::Probe, .selection = here, .specimen = reduced, .admit = true}).text;
  if (!versions_.contains(version))
    return error("{} has {} here, which the runs did not test; name their build, as with --llvm or --icd",
                 here.choice.name, version);
  // A patched build has the version of the release that it is based on.
  RAVEL_LET(build, here_.digest(here));
  if (!builds_.empty() && !builds_.contains(build))
    return error("{} has another build of {} here than the runs tested; name theirs, as with --llvm or --icd",
                 here.choice.name, version);
  // Runs of release 0.1.0 do not say which build they tested.
  const std::vector<std::string> found_with = tool_options(finding.selection.tools);
  if (builds_.empty() && version == finding.version && tool_options(here.tools).size() < found_with.size())
    return error("it was found with {}; name the build under test", shell_command(found_with));
  return version;
}

} // namespace ravel::harness

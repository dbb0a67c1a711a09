#include "harness/commands/report_replay.h"

#include "harness/commands/loaded.h"
#include "harness/conformance/baseline.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

namespace ravel::harness {

using Kind = report::Change::Kind;

FindingReplay::FindingReplay(Pool& pool, const report::Report& report, std::vector<Selection> selections,
                             std::vector<triage::KnownIssue> known)
    : pool_(pool), selections_(std::move(selections)), known_(std::move(known)) {
  if (report.campaign)
    for (const auto& [label, oracle] : report.campaign->oracles)
      versions_.insert(oracle.version);
  if (report.conformance)
    for (const auto& [configuration, version] : report.conformance->versions)
      versions_.insert(version);
}

void FindingReplay::operator()(report::Entry& entry) const {
  if (const Result<> replayed = replay(entry); !replayed) {
    entry.change = Kind::NotReplayed;
    entry.note = "No verdict: " + replayed.error().message;
  }
}

Result<> FindingReplay::replay(report::Entry& entry) const {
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
  const triage::Traits traits = triage::traits_of(loaded.subject, finding.selection.choice.settings);
  for (const triage::KnownIssue& issue : known_)
    if (change.kind == Kind::StillFails && finding.is_new() &&
        issue.matches(finding.selection.choice, finding.outcome, traits, finding.signature))
      finding.known_issue = issue.id;
  return {};
}

Result<std::string> FindingReplay::version_under_test(const Finding& finding, const Specimen& reduced) const {
  const Selection here{finding.selection.choice, selections_.at(0).tools};
  std::string version =
      pool_.run({.task = Job::Task::Probe, .selection = here, .specimen = reduced, .admit = true}).text;
  if (!versions_.contains(version))
    return error("{} has {} here, which the runs did not test; name their build, as with --llvm or --icd",
                 here.choice.name, version);
  // A patched build has the version of the release that it is based on.
  const std::vector<std::string> found_with = tool_options(finding.selection.tools);
  if (version == finding.version && tool_options(here.tools).size() < found_with.size())
    return error("it was found with {}; name the build under test", shell_command(found_with));
  return version;
}

} // namespace ravel::harness

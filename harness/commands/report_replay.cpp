#include "harness/commands/report_replay.h"

#include "harness/findings/known_entry.h"
#include "support/text.h"

namespace ravel::harness {

namespace {

using Kind = report::Change::Kind;

std::string first_word(const std::string& text) { return text.substr(0, text.find_first_of(": ")); }

} // namespace

FindingReplay::FindingReplay(Pool& pool, const report::Report& report, std::vector<Selection> selections,
                             const std::vector<triage::KnownIssue>& known)
    : pool_(pool), here_(pool), selections_(std::move(selections)), known_(known), issues_(known) {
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
  if (entry.finding.is_new() && lists_each_case(issues_, entry.finding, entry.source))
    entry.finding.known_issue = entry.finding.id;
  if (entry.finding.needs_attention() && was_tested(entry.finding))
    gaps_.push_back(
        fmt::format("The earlier finding {} could not be replayed: {}", entry.finding.id, replayed.error().message));
}

bool FindingReplay::was_tested(const Finding& finding) const {
  return tested_.contains({finding.selection.choice.name, first_word(finding.version)}) &&
         (!finding.has_unsafe_setting || versions_.contains(finding.version));
}

Result<> FindingReplay::classify(Finding& finding, conformance::EarlierFinding earlier) {
  std::vector<conformance::EarlierFinding> cases = std::exchange(earlier.variants, {});
  cases.push_back(std::move(earlier));
  std::string claimant;
  for (const conformance::EarlierFinding& one : cases) {
    const Kind fate = conformance::replay_finding(pool_, one, selections_).kind;
    if (fate == Kind::Fixed || fate == Kind::NotReplayed)
      continue;
    if (fate != Kind::StillFails)
      return {};
    RAVEL_LET(build, build_under_test(one.finding, one.reduced));
    Failure failure{.selection = {one.finding.selection.choice, selections_.at(0).tools},
                    .input = one.reduced,
                    .flaky = finding.flaky,
                    .on_baseline = finding.on_baseline,
                    .release = build.release};
    // A stored outcome may be from another build, whose frames differ.
    failure.outcome = pool_.run({.selection = failure.selection, .input = one.reduced}).outcome;
    RAVEL_LET(classified, known_.classify(pool_, failure));
    if (classified.known == nullptr)
      return {};
    claimant = classified.known->issue->id;
  }
  finding.known_issue = claimant;
  return {};
}

Result<> FindingReplay::replay(report::Entry& entry) {
  Finding& finding = entry.finding;
  RAVEL_LET(earlier, conformance::read_earlier_finding(entry.source));
  const report::Change change = conformance::replay_finding(pool_, earlier, selections_);
  if (change.kind == Kind::NotReplayed)
    return error("{}", change.detail);
  // Only now are the finding's settings known to be safe to open an oracle with.
  RAVEL_LET(build, build_under_test(finding, earlier.reduced));
  const std::string& version = build.text;
  if (change.kind == Kind::Fixed) {
    entry.change = Kind::Fixed;
    entry.note = fmt::format("Replayed on {}, and it passes.", version);
    return {};
  }
  entry.change = Kind::StillFails;
  entry.note = fmt::format("These runs did not meet it. Replayed on {}, it gives: {}", version, change.detail);
  return finding.is_new() ? classify(finding, std::move(earlier)) : Result<>();
}

Result<Reply> FindingReplay::build_under_test(const Finding& finding, const InputFile& reduced) {
  const Selection here{finding.selection.choice, selections_.at(0).tools};
  Reply probed = pool_.run({.task = Job::Task::Probe, .selection = here, .input = reduced, .admit = true});
  const std::string& version = probed.text;
  if (!versions_.contains(version))
    return error("{} has {} here, which the runs did not test; name their build, as with --tool", here.choice.name,
                 version);
  // A patched build has the version of the release that it is based on.
  RAVEL_LET(build, here_.digest(here));
  if (!builds_.empty() && !builds_.contains(build))
    return error("{} has another build of {} here than the runs tested; name theirs, as with --tool", here.choice.name,
                 version);
  // Runs of release 0.1.0 do not say which build they tested.
  const std::vector<std::string> found_with = tool_options(finding.selection.tools);
  if (builds_.empty() && version == finding.version && tool_options(here.tools).size() < found_with.size())
    return error("it was found with {}; name the build under test", shell_command(found_with));
  return probed;
}

} // namespace ravel::harness

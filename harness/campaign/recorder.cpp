#include "harness/campaign/recorder.h"

#include "harness/findings/grouping.h"
#include "oracles/triage/known_issues.h"
#include "oracles/triage/signature.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Verdict;

/// Wrong code has no message to tell causes apart, so more of it is reduced.
constexpr uint32_t wrong_code_quota = 3;
constexpr size_t max_reasons = 50;

void count_reason(std::map<std::string, uint64_t>& reasons, const std::string& reason) {
  ++reasons[reasons.size() < max_reasons || reasons.contains(reason) ? reason : "other reasons"];
}

} // namespace

void Recorder::count_verdict(const Opened& oracle, const ir::Settings& settings, const oracles::Outcome& outcome) {
  OracleLedger& counts = ledger_.oracles[oracle.label];
  const Verdict verdict = outcome.verdict;
  ++counts.tally[verdict];
  if (verdict == Verdict::Skipped || verdict == Verdict::Undecided)
    count_reason(verdict == Verdict::Skipped ? counts.skip_reasons : counts.undecided_reasons, outcome.message);
  for (const oracles::SettingSpec& spec : oracle.info->settings)
    if (const auto used = settings.find(spec.name); used != settings.end() && !spec.values.empty())
      ++counts.by_setting[spec.name + "=" + used->second][verdict];
}

void Recorder::count(CaseId id, const Reply& reply) {
  OracleLedger& counts = ledger_.oracles[id.oracle->label];
  counts.unfinished.erase(id.number);
  counts.target_seconds += reply.target_seconds;
  counts.harness_seconds += reply.harness_seconds;
  counts.blame_seconds += reply.blame_seconds;
  if (!reply.outcome.is_fault())
    return count_verdict(*id.oracle, reply.settings.value_or(id.oracle->selection.choice.settings), reply.outcome);
  ++counts.tally[Verdict::Fail];
  counts.unexamined.insert(id.number);
}

Result<> Recorder::settle(CaseId id, const Failure& failure) {
  OracleLedger& counts = ledger_.oracles[id.oracle->label];
  counts.unexamined.erase(id.number);
  counts.unfinished.erase(id.number);
  --counts.tally[Verdict::Fail];
  count_verdict(*id.oracle, failure.selection.choice.settings, failure.outcome);

  const auto found = std::ranges::find_if(ledger_.findings, [&](const auto& entry) {
    return entry.second.provisional && entry.second.label == id.oracle->label && entry.second.number == id.number;
  });
  if (found == ledger_.findings.end())
    return {};
  const Path folder = folder_ / found->second.finding.folder();
  ledger_.findings.erase(found);
  // The summary on disk must never list a folder that is gone.
  RAVEL_TRY(write_ledger(ledger_, folder_));
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  return {};
}

bool Recorder::has(const std::string& finding) const {
  const auto found = ledger_.findings.find(finding);
  return found != ledger_.findings.end() && !found->second.provisional;
}

void Recorder::note_failure(const std::string& finding, const Failure& failure) {
  if (!triage::has_telling_message(failure.outcome))
    unsaved_failures_[finding].insert(triage::failure_digest(failure.input.bytes, failure.outcome));
}

Result<> Recorder::save_failures() {
  for (auto& [id, digests] : std::exchange(unsaved_failures_, {}))
    RAVEL_TRY(add_failures(folder_ / ledger_.findings.at(id).finding.folder(), std::move(digests)));
  return {};
}

bool Recorder::count_as_hit(CaseId id, const Failure& failure, const std::string& symptom,
                            const std::set<std::string>& ingredients) {
  Bucket* home = nullptr;
  Bucket whole_symptom;
  for (auto& [signature, bucket] : ledger_.oracles[id.oracle->label].buckets) {
    if (bucket.symptom != symptom)
      continue;
    whole_symptom.quota = bucket.quota;
    whole_symptom.samples.insert(whole_symptom.samples.end(), bucket.samples.begin(), bucket.samples.end());
    if (home == nullptr && std::ranges::includes(ingredients, bucket.needs))
      home = &bucket;
  }
  if (home == nullptr || whole_symptom.wants(id.number))
    return false;
  ++home->hits;
  note_failure(home->samples.front().finding, failure);
  return true;
}

Result<> Recorder::write(CaseId id, const FindingFiles& files, double seen_seconds, bool provisional) {
  const Finding& finding = files.finding;
  RAVEL_TRY(write_finding(files, folder_ / finding.folder()));
  if (const auto earlier = ledger_.findings.find(finding.id); earlier != ledger_.findings.end())
    seen_seconds = std::min(seen_seconds, earlier->second.first_seen_seconds);
  else
    fresh_.push_back(finding);
  ledger_.findings[finding.id] = {finding, id.number, id.oracle->label, seen_seconds, provisional};
  return {};
}

Result<> Recorder::file(CaseId id, const FindingFiles& files, double seen_seconds) {
  const Finding& finding = files.finding;
  auto home = has(finding.id) ? ledger_.findings.find(finding.id)
                              : std::ranges::find_if(ledger_.findings, [&](const auto& entry) {
                                  return !entry.second.provisional && have_one_cause(entry.second.finding, finding);
                                });
  if (home == ledger_.findings.end()) {
    RAVEL_TRY(write(id, files, seen_seconds, false));
    home = ledger_.findings.find(finding.id);
  } else if (finding.is_new() && (home->first != finding.id || !triage::has_telling_message(finding.outcome))) {
    RAVEL_TRY(add_variant(folder_ / home->second.finding.folder(), files));
  }
  home->second.first_seen_seconds = std::min(home->second.first_seen_seconds, seen_seconds);

  Bucket& bucket = ledger_.oracles[id.oracle->label].buckets[finding.signature];
  ++bucket.hits;
  if (finding.is_new() || bucket.samples.empty())
    bucket.samples.push_back({id.number, home->first});
  if (finding.is_new()) {
    bucket.quota = triage::is_wrong_code(finding.outcome) ? wrong_code_quota : 1;
    bucket.symptom = symptom_key(finding.outcome, finding.on_baseline);
    bucket.needs = finding.needs;
    note_failure(home->first, files.original);
  }
  return {};
}

Result<> Recorder::file_provisionally(CaseId id, const FindingFiles& files, double seen_seconds) {
  const std::string symptom = symptom_key(files.finding.outcome, files.finding.on_baseline);
  const bool is_shown = std::ranges::any_of(ledger_.findings, [&](const auto& entry) {
    const Finding& other = entry.second.finding;
    return other.id == files.finding.id || (other.is_new() && symptom_key(other.outcome, other.on_baseline) == symptom);
  });
  return is_shown ? Result<>() : write(id, files, seen_seconds, true);
}

} // namespace ravel::harness

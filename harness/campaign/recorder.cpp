#include "harness/campaign/recorder.h"

#include "harness/findings/confirm.h"
#include "oracles/triage/signature.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Verdict;

/// Wrong code has no message to tell causes apart, so more of it is reduced.
constexpr uint32_t wrong_code_quota = 3;
constexpr size_t max_reasons = 50;
/// Of a case's text, at about 30 bytes a line. A larger one that runs out of time more likely met a slow algorithm than
/// an endless loop, and finding out would cost minutes. A real hang shows on small cases too.
constexpr size_t max_timed_out_bytes = 20'000;

void count_reason(std::map<std::string, uint64_t>& reasons, const std::string& reason) {
  ++reasons[reasons.size() < max_reasons || reasons.contains(reason) ? reason : "other reasons"];
}

} // namespace

Failure Recorder::failure_of(const Opened& oracle, uint64_t number, Reply reply) {
  if (!reply.specimen) {
    // The worker died with the case, so another makes it again.
    Reply again = pool_.finish({.task = Job::Task::Generate, .selection = oracle.selection, .first = number});
    reply.specimen = std::move(again.specimen);
    reply.settings = std::move(again.settings);
  }
  Failure failure{oracle.selection, oracle.version, reply.specimen.value_or(Specimen()), std::move(reply.outcome)};
  failure.selection.choice.settings = reply.settings.value_or(oracle.selection.choice.settings);
  if (failure.outcome.failed() && failure.outcome.timed_out && !failure.outcome.stalled &&
      failure.specimen.bytes.size() > max_timed_out_bytes)
    failure.outcome = oracles::undecided("a large case ran out of time in " + failure.outcome.blame);
  return failure;
}

void Recorder::leave(const Opened& oracle, uint64_t number, Reply reply) {
  if (is_fault(reply.outcome))
    if (const Failure failure = failure_of(oracle, number, std::move(reply)); is_fault(failure.outcome))
      note_unexamined(oracle, number, failure);
}

void Recorder::note_unexamined(const Opened& oracle, uint64_t number, const Failure& failure) {
  OracleLedger& counts = ledger_.oracles[oracle.label];
  const Examiner::Bucket placed = examiner_.bucket(failure);
  // With a baseline, any failure may be a regression.
  if (examiner_.has_baseline() || (!placed.looks_known && !counts.buckets.contains(placed.key)))
    counts.unexamined.insert(number);
}

Result<bool> Recorder::record(const Opened& oracle, uint64_t number, Reply reply, double seen_seconds) {
  if (reply.refusal)
    return error("{}: {}", oracle.label, reply.refusal->message);
  OracleLedger& counts = ledger_.oracles[oracle.label];
  ir::Settings settings = reply.settings.value_or(oracle.selection.choice.settings);
  if (is_fault(reply.outcome)) {
    const Failure seen = failure_of(oracle, number, reply);
    Failure failure = seen;
    const double began = wall_seconds();
    RAVEL_LET(settled, is_fault(seen.outcome) ? triage(oracle, number, failure, seen_seconds) : true);
    counts.triage_seconds += wall_seconds() - began;
    if (!settled) {
      note_unexamined(oracle, number, seen);
      return false;
    }
    settings = std::move(failure.selection.choice.settings);
    reply.outcome = std::move(failure.outcome);
  }

  counts.unexamined.erase(number);
  counts.unfinished.erase(number);
  const Verdict verdict = reply.outcome.verdict;
  ++counts.tally[verdict];
  counts.target_seconds += reply.target_seconds;
  counts.harness_seconds += reply.harness_seconds;
  if (verdict == Verdict::Skipped || verdict == Verdict::Undecided)
    count_reason(verdict == Verdict::Skipped ? counts.skip_reasons : counts.undecided_reasons, reply.outcome.message);
  for (const oracles::SettingSpec& spec : oracle.info->settings)
    if (const auto used = settings.find(spec.name); used != settings.end() && !spec.values.empty())
      ++counts.by_setting[spec.name + "=" + used->second][verdict];
  if (is_fault(reply.outcome))
    RAVEL_TRY(drop_provisional(oracle.label, number));
  return true;
}

Result<> Recorder::drop_provisional(const std::string& label, uint64_t number) {
  const auto found = std::ranges::find_if(ledger_.findings, [&](const auto& entry) {
    return entry.second.provisional && entry.second.label == label && entry.second.number == number;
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

Result<bool> Recorder::triage(const Opened& oracle, uint64_t number, Failure& failure, double seen_seconds) {
  auto& buckets = ledger_.oracles[oracle.label].buckets;
  const auto wanted = [&](const Examiner::Bucket& bucket) {
    return !buckets.contains(bucket.key) || buckets[bucket.key].wants(number);
  };
  examiner_.compare_with_baseline(failure);
  Examiner::Bucket placed = examiner_.bucket(failure);
  // With no case, it is the generator that died, and there is nothing to check again.
  if ((wanted(placed) || failure.outcome.timed_out) && !failure.specimen.bytes.empty()) {
    const std::string first_symptom = triage::symptom(failure.outcome);
    confirm(pool_, failure);
    if (is_fault(failure.outcome) && triage::symptom(failure.outcome) != first_symptom)
      examiner_.compare_with_baseline(failure);
    placed = examiner_.bucket(failure);
  }
  if (pool_.stopping())
    return false;
  if (!is_fault(failure.outcome))
    return true;

  if (wanted(placed)) {
    Dossier dossier = examiner_.examine(failure);
    // A case that is cut short is not counted, so the next command takes it up again. Until then, only what may be a
    // new bug is worth a finding.
    if (pool_.stopping() && (placed.looks_known || buckets.contains(placed.key)))
      return false;
    const std::string id = dossier.finding.id;
    RAVEL_TRY(file(std::move(dossier), {{}, number, oracle.label, seen_seconds}));
    if (pool_.stopping())
      return false;
    Bucket& bucket = buckets[placed.key];
    if (bucket.samples.empty() && triage::is_wrong_code(failure.outcome) && !placed.looks_known)
      bucket.quota = wrong_code_quota;
    bucket.samples.push_back({number, id});
  }
  ++buckets[placed.key].hits;
  return true;
}

Result<> Recorder::file(Dossier dossier, FiledFinding filed) {
  const auto earlier = ledger_.findings.find(dossier.finding.id);
  const bool first_time = earlier == ledger_.findings.end();
  if (!first_time) {
    const FiledFinding& shown = earlier->second;
    if (!shown.provisional && std::tie(shown.number, shown.label) < std::tie(filed.number, filed.label))
      return {};
    filed.first_seen_seconds = std::min(filed.first_seen_seconds, shown.first_seen_seconds);
  }
  examiner_.complete(dossier);
  filed.provisional = pool_.stopping();
  if (filed.provisional && !first_time)
    return {};
  RAVEL_TRY(write_dossier(dossier, folder_ / dossier.finding.folder()));
  filed.finding = std::move(dossier.finding);
  const Finding& finding = (ledger_.findings[filed.finding.id] = filed).finding;
  if (first_time && on_finding)
    on_finding(finding);
  return {};
}

} // namespace ravel::harness

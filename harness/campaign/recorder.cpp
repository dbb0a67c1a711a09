#include "harness/campaign/recorder.h"

#include "harness/findings/confirm.h"
#include "oracles/triage/signature.h"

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

Result<bool> Recorder::record(const Opened& oracle, uint64_t number, Reply reply, double seen_seconds) {
  if (reply.refusal)
    return error("{}: {}", oracle.label, reply.refusal->message);
  if (is_fault(reply.outcome) && !reply.specimen) {
    // The worker died with the case, so another makes it again.
    const Reply again = pool_.run({.task = Job::Task::Generate, .selection = oracle.selection, .first = number});
    if (pool_.stopping())
      return false;
    reply.specimen = again.specimen;
    reply.settings = again.settings;
  }

  if (reply.outcome.failed() && reply.outcome.timed_out && reply.specimen &&
      reply.specimen->bytes.size() > max_timed_out_bytes)
    reply.outcome = oracles::undecided("a large case ran out of time in " + reply.outcome.blame);

  OracleLedger& counts = ledger_.oracles[oracle.label];
  const ir::Settings settings = reply.settings.value_or(oracle.selection.choice.settings);
  if (is_fault(reply.outcome)) {
    Failure failure{oracle.selection, oracle.version, reply.specimen.value_or(Specimen()), reply.outcome};
    failure.selection.choice.settings = settings;
    const double began = wall_seconds();
    RAVEL_LET(settled, triage(oracle, number, failure, seen_seconds));
    counts.triage_seconds += wall_seconds() - began;
    if (!settled)
      return false;
    reply.outcome = std::move(failure.outcome);
  }

  const Verdict verdict = reply.outcome.verdict;
  ++counts.tally[verdict];
  counts.target_seconds += reply.target_seconds;
  counts.harness_seconds += reply.harness_seconds;
  if (verdict == Verdict::Skipped || verdict == Verdict::Undecided)
    count_reason(verdict == Verdict::Skipped ? counts.skip_reasons : counts.undecided_reasons, reply.outcome.message);
  for (const oracles::SettingSpec& spec : oracle.info->settings)
    if (const auto used = settings.find(spec.name); used != settings.end() && !spec.values.empty())
      ++counts.by_setting[spec.name + "=" + used->second][verdict];
  return true;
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
    confirm(pool_, failure);
    placed = examiner_.bucket(failure);
  }
  if (pool_.stopping())
    return false;
  if (!is_fault(failure.outcome))
    return true;

  if (wanted(placed)) {
    Dossier dossier = examiner_.examine(failure);
    // A repeat that was cut short would only add a poorer signature. The next command takes it up again.
    if (pool_.stopping() && buckets.contains(placed.key))
      return false;
    const std::string id = dossier.finding.id;
    RAVEL_TRY(file(std::move(dossier), {{}, number, oracle.label, seen_seconds}));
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
    if (pool_.stopping() || std::tie(shown.number, shown.label) < std::tie(filed.number, filed.label))
      return {};
    filed.first_seen_seconds = std::min(filed.first_seen_seconds, shown.first_seen_seconds);
  }
  examiner_.complete(dossier);
  RAVEL_TRY(write_dossier(dossier, folder_ / dossier.finding.folder()));
  filed.finding = std::move(dossier.finding);
  const Finding& finding = (ledger_.findings[filed.finding.id] = filed).finding;
  if (first_time && on_finding)
    on_finding(finding);
  return {};
}

} // namespace ravel::harness

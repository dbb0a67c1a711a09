#include "harness/campaign/ledger.h"
#include "harness/findings/finding_json.h"

#include <cmath>

namespace ravel::harness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bucket::Sample, number, finding)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Bucket, hits, quota, samples, symptom, needs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)

namespace {

std::string verdict_key(size_t verdict) { return std::string(name(static_cast<oracles::Verdict>(verdict))); }

double rounded(double seconds) { return std::round(seconds * 1000) / 1000; }

Json tally_json(const Tally& tally) {
  Json out;
  for (size_t verdict = 0; verdict < tally.counts.size(); ++verdict)
    out[verdict_key(verdict)] = tally.counts[verdict];
  return out;
}

Tally read_tally(const Json& in) {
  Tally tally;
  for (size_t verdict = 0; verdict < tally.counts.size(); ++verdict)
    tally.counts[verdict] = in.at(verdict_key(verdict));
  return tally;
}

Json oracle_json(const OracleLedger& oracle) {
  Json out = tally_json(oracle.tally);
  out.update({{"version", oracle.version},
              {"target_seconds", rounded(oracle.target_seconds)},
              {"harness_seconds", rounded(oracle.harness_seconds)},
              {"triage_seconds", rounded(oracle.triage_seconds)},
              {"blame_seconds", rounded(oracle.blame_seconds)},
              {"skip_reasons", oracle.skip_reasons},
              {"undecided_reasons", oracle.undecided_reasons},
              {"by_setting", Json::object()},
              {"buckets", oracle.buckets},
              {"unexamined_cases", oracle.unexamined},
              {"unfinished_cases", oracle.unfinished},
              {"idle", oracle.idle}});
  for (const auto& [setting, tally] : oracle.by_setting)
    out["by_setting"][setting] = tally_json(tally);
  return out;
}

OracleLedger read_oracle(const Json& in) {
  OracleLedger oracle{.version = in.at("version"),
                      .tally = read_tally(in),
                      .target_seconds = in.at("target_seconds"),
                      .harness_seconds = in.at("harness_seconds"),
                      .triage_seconds = in.at("triage_seconds"),
                      .blame_seconds = in.value("blame_seconds", 0.0),
                      .skip_reasons = in.at("skip_reasons"),
                      .undecided_reasons = in.at("undecided_reasons"),
                      .buckets = in.at("buckets"),
                      .unexamined = in.value("unexamined_cases", std::set<uint64_t>()),
                      .unfinished = in.value("unfinished_cases", std::set<uint64_t>()),
                      .idle = in.value("idle", read_tally(in).total() == 0)};
  for (const auto& [setting, tally] : in.at("by_setting").items())
    oracle.by_setting[setting] = read_tally(tally);
  return oracle;
}

Ledger read_summary(const Json& in) {
  Ledger ledger{.seed = in.at("seed"),
                .shard = in.at("shard"),
                .configuration = in.at("configuration"),
                .builds = in.value("builds", std::set<std::string>()),
                .seconds = in.at("seconds"),
                .earlier_seconds = in.at("earlier_seconds"),
                .completed = in.at("completed"),
                .dropped_known_issues = in.at("dropped_known_issues"),
                .fixed_known_issues = in.at("fixed_known_issues")};
  for (const auto& [label, oracle] : in.at("oracles").items())
    ledger.oracles[label] = read_oracle(oracle);
  for (const char* list : {"findings", "internal"})
    for (const Json& entry : in.at(list))
      ledger.findings[entry.at("id")] = {entry, entry.at("case"), entry.at("label"), entry.at("first_seen_seconds"),
                                         entry.value("provisional", false)};
  return ledger;
}

} // namespace

std::string summary_json(const Ledger& ledger) {
  Json out{{"format", results_format_version},
           {"ravel", ravel_version()},
           {"programs", ledger.programs()},
           {"seconds", rounded(ledger.seconds)},
           {"earlier_seconds", rounded(ledger.earlier_seconds)},
           {"seed", ledger.seed},
           {"shard", ledger.shard},
           {"configuration", ledger.configuration},
           {"builds", ledger.builds},
           {"completed", ledger.completed},
           {"dropped_known_issues", ledger.dropped_known_issues},
           {"fixed_known_issues", ledger.fixed_known_issues},
           {"oracles", Json::object()},
           {"findings", Json::array()},
           {"internal", Json::array()}};
  size_t unexamined = 0;
  size_t unfinished = 0;
  for (const auto& [label, oracle] : ledger.oracles) {
    out["oracles"][label] = oracle_json(oracle);
    unexamined += oracle.unexamined.size();
    unfinished += oracle.unfinished.size();
  }
  out.update({{"unexamined", unexamined}, {"unfinished", unfinished}});
  std::map<std::string, uint64_t> hits = ledger.hits();
  for (const auto& [id, filed] : ledger.findings) {
    Json entry = filed.finding;
    // These keys are left out, since they can be long and the finding's own file has them.
    for (const char* key : {"detail", "facts", "variants", "failures"})
      entry.erase(key);
    entry.update({{"hits", hits[id]},
                  {"case", filed.number},
                  {"label", filed.label},
                  {"provisional", filed.provisional},
                  {"first_seen_seconds", rounded(filed.first_seen_seconds)},
                  {"path", filed.finding.folder().string()}});
    out[filed.finding.internal() ? "internal" : "findings"].push_back(std::move(entry));
  }
  return json_text(out);
}

Result<> write_ledger(const Ledger& ledger, const Path& folder) {
  return write_file(folder / "summary.json", summary_json(ledger));
}

Result<Ledger> read_ledger(const Path& folder) {
  Ledger ledger;
  RAVEL_TRY(read_results(folder / "summary.json", [&](const Json& in) { ledger = read_summary(in); }));
  return ledger;
}

} // namespace ravel::harness

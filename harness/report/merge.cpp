#include "harness/report/merge.h"

#include "harness/campaign/shortfalls.h"
#include "support/assert.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace ravel::harness::report {
namespace {

/// A line that is added to a merged ledger's configuration, so that `ravel fuzz` does not resume it. It must not, since
/// timed shards leave holes among the case numbers.
constexpr const char* merged_mark = "merged by ravel report";

/// The runs of one campaign, in the order of their shards.
using Shards = std::vector<const CampaignRun*>;
/// What makes runs parts of one campaign: the seed and the configuration.
using Identity = std::pair<uint64_t, std::set<std::string>>;

Identity identity(const Ledger& ledger) {
  Identity found{ledger.seed, {ledger.configuration.begin(), ledger.configuration.end()}};
  found.second.erase(merged_mark);
  return found;
}

std::string label(const CampaignRun& run) {
  const Shard shard = run.ledger.shard;
  return run.folder.string() + (shard.count > 1 ? fmt::format(" (shard {}/{})", shard.index, shard.count) : "");
}

Result<> check_disjoint(const Shards& shards) {
  for (size_t n = 1; n < shards.size(); ++n) {
    const Shard one = shards[n - 1]->ledger.shard;
    const Shard other = shards[n]->ledger.shard;
    if (one.count != other.count || one.index == other.index)
      return error("{} and {} {} one campaign, so their cases would count twice; leave one out", label(*shards[n - 1]),
                   label(*shards[n]), one == other ? "are the same part of" : "are different divisions of");
  }
  return {};
}

/// Whether each set of shards would fill gaps of the other, which suggests that the user meant them to be one campaign.
bool complement(const Shards& one, const Shards& other) {
  const auto shard = [](const CampaignRun* run) { return run->ledger.shard; };
  return shard(one[0]).count == shard(other[0]).count &&
         std::ranges::find_first_of(one, other, {}, shard, shard) == one.end();
}

std::unexpected<Error> mismatch(const CampaignRun& one, const CampaignRun& other) {
  std::vector<std::string> differences;
  if (one.ledger.seed != other.ledger.seed)
    differences.push_back(fmt::format("their seeds are {} and {}", one.ledger.seed, other.ledger.seed));
  for (const auto& [has, lacks] : {std::pair(&one, &other), {&other, &one}})
    for (const std::string& line : has->ledger.configuration)
      if (std::ranges::count(lacks->ledger.configuration, line) == 0)
        differences.push_back(fmt::format("only {} has '{}'", has->folder.string(), line));
  return error("{} and {} are shards of different campaigns: {}", label(one), label(other), join(differences, "; "));
}

void add(Tally& sum, const Tally& part) {
  std::ranges::transform(sum.counts, part.counts, sum.counts.begin(), std::plus());
}

void unite(std::vector<std::string>& all, const std::vector<std::string>& more) {
  for (const std::string& line : more)
    if (std::ranges::count(all, line) == 0)
      all.push_back(line);
}

void add(OracleLedger& sum, const OracleLedger& part, const std::string& bucket_prefix = {}) {
  sum.version = part.version;
  add(sum.tally, part.tally);
  sum.target_seconds += part.target_seconds;
  sum.harness_seconds += part.harness_seconds;
  sum.triage_seconds += part.triage_seconds;
  sum.blame_seconds += part.blame_seconds;
  sum.unexamined.insert(part.unexamined.begin(), part.unexamined.end());
  sum.unfinished.insert(part.unfinished.begin(), part.unfinished.end());
  for (const auto reasons : {&OracleLedger::skip_reasons, &OracleLedger::undecided_reasons})
    for (const auto& [reason, count] : part.*reasons)
      (sum.*reasons)[reason] += count;
  for (const auto& [setting, tally] : part.by_setting)
    add(sum.by_setting[setting], tally);
  for (const auto& [key, bucket] : part.buckets) {
    Bucket& whole = sum.buckets[bucket_prefix + key];
    whole.hits += bucket.hits;
    whole.quota = bucket.quota;
    whole.samples.insert(whole.samples.end(), bucket.samples.begin(), bucket.samples.end());
  }
}

/// Adds all of a ledger to the sum, apart from its oracles and its findings. The runs are assumed to have gone on side
/// by side, so their times are not added.
void add_header(Ledger& sum, const Ledger& part) {
  sum.seconds = std::max(sum.seconds, part.seconds);
  sum.completed &= part.completed;
  unite(sum.configuration, part.configuration);
  sum.builds.insert(part.builds.begin(), part.builds.end());
  unite(sum.dropped_known_issues, part.dropped_known_issues);
  unite(sum.fixed_known_issues, part.fixed_known_issues);
}

/// Takes the finding if it is the first with its id, or `better` than the one that is there.
void offer(MergedCampaigns& merged, FiledFinding filed, const Path& folder, const auto& better) {
  const auto [entry, fresh] = merged.ledger.findings.try_emplace(filed.finding.id, filed);
  FiledFinding& shown = entry->second;
  shown.first_seen_seconds = filed.first_seen_seconds = std::min(shown.first_seen_seconds, filed.first_seen_seconds);
  if (fresh || better(filed, shown)) {
    merged.folders[entry->first] = folder;
    shown = std::move(filed);
  }
}

MergedCampaigns merge_shards(const Shards& shards) {
  MergedCampaigns merged{{.seed = shards[0]->ledger.seed, .completed = true}};
  Ledger& whole = merged.ledger;
  std::vector<uint32_t> present;
  for (const CampaignRun* run : shards) {
    present.push_back(run->ledger.shard.index);
    add_header(whole, run->ledger);
    for (const auto& [name, oracle] : run->ledger.oracles)
      add(whole.oracles[name], oracle);
  }
  if (const std::string missing = missing_shards(present, shards[0]->ledger.shard.count); !missing.empty()) {
    merged.gaps.push_back(fmt::format("The campaign with seed {}: {}", whole.seed, missing));
    whole.completed = false;
  }

  // Each shard is judged alone, since one good shard must not make up for a bad one. Only the whole can show that no
  // shard had a case for an oracle.
  for (const CampaignRun* run : shards)
    for (const auto& sentences : {shortfalls(run->ledger), loose_ends(run->ledger)})
      for (const std::string& sentence : sentences)
        merged.gaps.push_back(fmt::format("{}: {}", label(*run), sentence));
  if (merged.gaps.empty())
    for (const std::string& sentence : shortfalls(whole))
      merged.gaps.push_back(fmt::format("The campaign with seed {}: {}", whole.seed, sentence));

  const auto rank = [](const FiledFinding& filed) { return std::tuple(filed.provisional, filed.number, filed.label); };
  for (const CampaignRun* run : shards)
    for (const auto& [id, filed] : run->ledger.findings)
      offer(merged, filed, run->folder / filed.finding.folder(),
            [&](const FiledFinding& one, const FiledFinding& other) { return rank(one) < rank(other); });
  return merged;
}

MergedCampaigns add_up(std::span<const MergedCampaigns> campaigns) {
  std::map<std::string, std::set<std::string>> versions;
  for (const MergedCampaigns& campaign : campaigns)
    for (const auto& [name, oracle] : campaign.ledger.oracles)
      versions[name].insert(oracle.version);

  MergedCampaigns sum{{.seed = campaigns[0].ledger.seed, .completed = true}};
  for (size_t n = 0; n < campaigns.size(); ++n) {
    const Ledger& part = campaigns[n].ledger;
    add_header(sum.ledger, part);
    unite(sum.ledger.configuration, {fmt::format("campaign {} has seed {}", n + 1, part.seed)});
    unite(sum.gaps, campaigns[n].gaps);
    std::map<std::string, std::string> labels;
    for (const auto& [name, oracle] : part.oracles) {
      labels[name] = versions[name].size() > 1 ? fmt::format("{} on {}", name, oracle.version) : name;
      // Each campaign numbers its own cases, so its buckets stay its own.
      add(sum.ledger.oracles[labels[name]], oracle, fmt::format("campaign {}: ", n + 1));
    }
    for (auto [id, filed] : part.findings) {
      filed.label = labels[filed.label];
      offer(sum, filed, campaigns[n].folders.at(id), [](const FiledFinding& one, const FiledFinding& other) {
        return std::pair(!one.finding.fully_reduced, one.finding.instructions) <
               std::pair(!other.finding.fully_reduced, other.finding.instructions);
      });
    }
  }
  return sum;
}

} // namespace

std::string missing_shards(std::vector<uint32_t> present, uint32_t count) {
  std::ranges::sort(present);
  const bool several = present.size() + 1 < count;
  present.push_back(count + 1);
  std::vector<std::string> ranges;
  for (uint32_t next = 1; const uint32_t shard : present) {
    if (shard > next)
      ranges.push_back(shard == next + 1 ? std::to_string(next) : fmt::format("{}-{}", next, shard - 1));
    next = shard + 1;
  }
  if (ranges.empty())
    return {};
  return fmt::format("{} {} of {} {} missing", several ? "shards" : "shard", join(ranges, ", "), count,
                     several ? "are" : "is");
}

Result<MergedCampaigns> merge_campaigns(std::span<const CampaignRun> runs) {
  RAVEL_ASSERT(!runs.empty());
  std::map<Identity, Shards> campaigns;
  for (const CampaignRun& run : runs)
    campaigns[identity(run.ledger)].push_back(&run);

  std::vector<MergedCampaigns> merged;
  for (auto& [key, shards] : campaigns) {
    std::ranges::stable_sort(
        shards, {}, [](const CampaignRun* run) { return std::pair(run->ledger.shard.count, run->ledger.shard.index); });
    RAVEL_TRY(check_disjoint(shards));
    for (const auto& [other_key, other] : campaigns)
      if (other_key < key && complement(other, shards))
        return mismatch(*other[0], *shards[0]);
    merged.push_back(merge_shards(shards));
  }
  MergedCampaigns all = merged.size() == 1 ? std::move(merged[0]) : add_up(merged);
  unite(all.ledger.configuration, {merged_mark});
  return all;
}

} // namespace ravel::harness::report

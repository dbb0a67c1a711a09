#include "harness/campaign/shortfalls.h"

#include <algorithm>

namespace ravel::harness {

std::string main_reasons(const std::map<std::string, uint64_t>& reasons) {
  constexpr size_t most_listed = 3;
  std::vector<std::pair<std::string, uint64_t>> ranked(reasons.begin(), reasons.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& reason) { return reason.second; });
  ranked.resize(std::min(ranked.size(), most_listed));
  std::string text;
  for (const auto& [reason, count] : ranked)
    text += fmt::format("{} {} ({})", text.empty() ? ":" : ";", reason, count);
  return text;
}

std::vector<std::string> shortfalls(const Ledger& ledger) {
  std::vector<std::string> found;
  for (const auto& [label, oracle] : ledger.oracles) {
    const Tally& tally = oracle.tally;
    const uint64_t tried = tally.total() - tally[oracles::Verdict::Skipped];
    // A shard may lie beyond the last case. The whole campaign is judged again once it is merged.
    if (oracle.idle && ledger.shard.count > 1)
      continue;
    if (tried == 0)
      found.push_back(fmt::format("{} checked no case{}", label, main_reasons(oracle.skip_reasons)));
    else if (tally.decided() * 100 < tried * least_decided_percent)
      found.push_back(fmt::format("{} decided {} of {} cases, under {}%{}", label, tally.decided(), tried,
                                  least_decided_percent, main_reasons(oracle.undecided_reasons)));
  }
  return found;
}

std::vector<std::string> loose_ends(const Ledger& ledger) {
  std::vector<std::string> found;
  for (const auto& [label, oracle] : ledger.oracles) {
    const auto is_excused = [&, &its_label = label](const auto& entry) {
      return entry.second.label == its_label && entry.second.finding.on_baseline == OnBaseline::FailsAlike;
    };
    if (oracle.tally[oracles::Verdict::Pass] == 0 && std::ranges::any_of(ledger.findings, is_excused))
      found.push_back(label + " passed no case, so the baseline may only be broken in the same way");
    if (!oracle.unexamined.empty())
      found.push_back(fmt::format("{} left {} failure(s) unexamined; run the same command again to go on", label,
                                  oracle.unexamined.size()));
    if (!oracle.unfinished.empty())
      found.push_back(fmt::format("{} was still stuck on {} case(s) at the end, such as number {}", label,
                                  oracle.unfinished.size(), *oracle.unfinished.begin()));
  }
  return found;
}

} // namespace ravel::harness

#include "harness/campaign/ledger.h"

#include "support/hash.h"

#include <algorithm>
#include <numeric>

namespace ravel::harness {

uint64_t Tally::total() const { return std::accumulate(counts.begin(), counts.end(), uint64_t{0}); }

bool Bucket::wants(uint64_t number) const {
  constexpr uint64_t rare = ~uint64_t{0} / 16;
  const auto lot = [](uint64_t drawn) { return hash_combine(0, drawn); };
  return samples.size() < quota ||
         (lot(number) < rare &&
          std::ranges::all_of(samples, [&](const Sample& sample) { return lot(number) < lot(sample.number); }));
}

uint64_t Ledger::programs() const {
  uint64_t most = 0;
  for (const auto& [label, oracle] : oracles)
    most = std::max(most, oracle.tally.total());
  return most;
}

Tally Ledger::tally() const {
  Tally all;
  for (const auto& [label, oracle] : oracles)
    std::ranges::transform(all.counts, oracle.tally.counts, all.counts.begin(), std::plus());
  return all;
}

std::map<std::string, uint64_t> Ledger::hits() const {
  std::map<std::string, uint64_t> counted;
  for (const auto& [label, oracle] : oracles)
    for (const auto& [key, bucket] : oracle.buckets)
      for (const Bucket::Sample& sample : bucket.samples)
        counted[sample.finding] += &sample == bucket.samples.data() ? bucket.hits - bucket.samples.size() + 1 : 1;
  for (const auto& [id, filed] : findings)
    if (filed.provisional)
      ++counted[id];
  return counted;
}

} // namespace ravel::harness

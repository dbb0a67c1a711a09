#pragma once

#include "harness/findings/finding.h"

#include <set>

namespace ravel::harness {

/// A count for each verdict.
struct Tally {
  std::array<uint64_t, 5> counts{};

  uint64_t& operator[](oracles::Verdict verdict) { return counts[static_cast<size_t>(verdict)]; }
  uint64_t operator[](oracles::Verdict verdict) const { return counts[static_cast<size_t>(verdict)]; }
  uint64_t total() const;
  uint64_t decided() const { return (*this)[oracles::Verdict::Pass] + (*this)[oracles::Verdict::Fail]; }
};

/// The failures of one known issue, or those that reduce to one signature. Only a few failures of a new finding are
/// reduced, and they are called its samples.
///
/// A case is sampled if it is among the first `quota`, or if the hash of its number is in the lowest sixteenth and
/// lower than that of every sample so far. So n failures cost about log n reductions.
struct Bucket {
  struct Sample {
    uint64_t number = 0;
    std::string finding;
  };

  uint64_t hits = 0;
  uint32_t quota = 1;
  std::vector<Sample> samples;
  /// These two are set for a new finding. A failure may count as a hit if its `symptom_key` is `symptom`, and its
  /// `ingredients` include all the `needs`.
  std::string symptom;
  std::set<std::string> needs;

  bool wants(uint64_t number) const;
};

struct OracleLedger {
  std::string version;
  Tally tally;
  double target_seconds = 0;
  double harness_seconds = 0;
  double triage_seconds = 0;
  /// The part of `target_seconds` and `harness_seconds` that went into finding which pass to blame.
  double blame_seconds = 0;
  /// How many cases were skipped, or left undecided, for each reason.
  std::map<std::string, uint64_t> skip_reasons;
  std::map<std::string, uint64_t> undecided_reasons;
  /// A tally for each value of each setting that is a choice, under a key such as `cpu=gfx900`.
  std::map<std::string, Tally> by_setting;
  std::map<std::string, Bucket> buckets;
  /// The case numbers of the failures that wait in the queue. The tally counts them as `fail` until they are examined.
  std::set<uint64_t> unexamined;
  /// The numbers of the cases that a worker was stuck on at the end, and of the failures that came after a case with no
  /// verdict. None is in the tally, and a later command checks each.
  std::set<uint64_t> unfinished;
  /// Whether `--count` leaves this shard no case for the oracle.
  bool idle = false;
};

struct FiledFinding {
  Finding finding;
  /// The number of the case that the finding was made from, and the label of its oracle.
  uint64_t number = 0;
  std::string label;
  double first_seen_seconds = 0;
  /// Whether its reduction or its trials were cut short. Its case then stays in the queue, and a later command carries
  /// on.
  bool provisional = false;
};

struct Shard {
  /// Shards are numbered from 1.
  uint32_t index = 1;
  uint32_t count = 1;

  bool operator==(const Shard&) const = default;
};

/// All that a run has found: what `summary.json` holds, and all that is needed to carry the run on.
struct Ledger {
  uint64_t seed = 0;
  Shard shard;
  /// The options that decide which cases are made and how they are judged, each as a line of text.
  std::vector<std::string> configuration;
  /// The digests of the builds under test. Release 0.1.0 stored none.
  std::set<std::string> builds;
  double seconds = 0;
  /// The part of `seconds` that earlier, completed commands spent.
  double earlier_seconds = 0;
  bool completed = false;
  /// Each oracle's counts, by its label. That is its name, with its settings if it was selected more than once.
  std::map<std::string, OracleLedger> oracles;
  /// The findings, by id. Ravel's own faults are among them, but the summary lists those apart.
  std::map<std::string, FiledFinding> findings;
  /// Known issues that do not show on the tools under test, and those of them that do on the baseline.
  std::vector<std::string> dropped_known_issues;
  std::vector<std::string> fixed_known_issues;

  /// How many case numbers were used. Each oracle has its own case of each number.
  uint64_t programs() const;
  Tally tally() const;
  /// How many failures each finding has, by its id. A failure that was not sampled counts for its bucket's first
  /// sample.
  std::map<std::string, uint64_t> hits() const;
};

/// The text of `summary.json`.
std::string summary_json(const Ledger& ledger);
/// These write and read the `summary.json` of a run's folder.
Result<> write_ledger(const Ledger& ledger, const Path& folder);
Result<Ledger> read_ledger(const Path& folder);

} // namespace ravel::harness

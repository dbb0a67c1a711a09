#pragma once

#include "harness/conformance/results.h"

namespace ravel::harness::report {

using conformance::Change;

/// A finding as the report shows it.
struct Entry {
  enum class Origin : uint8_t {
    /// `summary.json` or `conformance.json` lists it.
    Counted,
    /// A run has its folder, and no summary lists it.
    Extra,
    /// The baseline has it, and these runs did not meet it.
    Earlier,
  };

  Finding finding;
  /// Where the finding's files are, until the report is written.
  Path source;
  Origin origin = Origin::Counted;
  /// How many of the campaign's failures count for the finding.
  uint64_t hits = 0;
  std::optional<Change::Kind> change;
  /// The evidence for the change.
  std::string note;

  /// The finding's folder within the report's.
  Path folder() const { return origin == Origin::Counted ? finding.folder() : Path("others") / finding.id; }
  /// Whether the finding fails on the tools under test, as far as is known.
  bool fails() const { return change != Change::Kind::Fixed && change != Change::Kind::NotReplayed; }
  /// Whether the finding is a reason for `--fail-on-new` to fail.
  bool needs_attention() const;
  /// Whether the finding's status is `known`.
  bool is_known() const;
  /// `internal`, `broke`, `new`, `open`, `known`, `not replayed` or `fixed`. A new finding is open in later reports.
  std::string_view status() const;
};

/// One report's totals.
struct Snapshot {
  /// When the report was made, as in `2026-03-01 02:17`, in UTC.
  std::string time;
  /// The numbers of findings that fail, without and with a known issue.
  uint64_t unknown = 0;
  uint64_t known = 0;
  uint64_t fixed = 0;
  uint64_t new_failures = 0;
};

/// What a list of known issues says of one issue, for people to read.
struct IssueNote {
  std::string summary;
  std::string upstream;
};

enum class Standing : uint8_t { Clean, Failing, Incomplete };

/// The merged results of any number of runs.
struct Report {
  /// A line for each run.
  std::vector<std::string> runs;
  /// Where those runs were read from. It is not stored.
  std::vector<Path> folders;
  std::optional<Ledger> campaign;
  std::optional<conformance::Results> conformance;
  /// The findings. After `sort`, the most pressing come first.
  std::vector<Entry> entries;
  /// Why it would be wrong to take this for a full, clean run.
  std::vector<std::string> gaps;
  bool compared = false;
  /// The reports that led to this one, each the baseline of the next. Once a report is written, it is the last entry of
  /// its own history.
  std::vector<Snapshot> history;
  /// What the lists say of each known cause, by its id.
  std::map<std::string, IssueNote> issues;

  const Entry* find(std::string_view id) const;
  /// A report that has both a failure and a gap is `Failing`.
  Standing standing() const;
  Snapshot snapshot(std::string time) const;
  /// Sorts the entries by novelty, and then by severity.
  void sort();
};

} // namespace ravel::harness::report

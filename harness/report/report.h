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
  /// Where its files are, until the report is written.
  Path source;
  Origin origin = Origin::Counted;
  /// The campaign's failures that count for it.
  uint64_t hits = 0;
  std::optional<Change::Kind> change;
  /// The evidence for the change.
  std::string note;

  /// Within the report's folder.
  Path folder() const { return origin == Origin::Counted ? finding.folder() : Path("others") / finding.id; }
  /// Whether it fails on the tools under test, as far as is known.
  bool fails() const { return change != Change::Kind::Fixed && change != Change::Kind::NotReplayed; }
  /// Whether it is a reason for `--fail-on-new` to fail.
  bool needs_attention() const;
  /// Whether its status is `known`.
  bool is_known() const;
  /// `internal`, `broke`, `new`, `open`, `known`, `not replayed` or `fixed`. A new finding is open in later reports.
  std::string_view status() const;
};

/// One report's totals.
struct Snapshot {
  /// As in `2026-03-01 02:17`, in UTC.
  std::string time;
  /// Findings that fail, without and with a known issue.
  uint64_t unknown = 0;
  uint64_t known = 0;
  uint64_t fixed = 0;
  uint64_t new_failures = 0;
};

/// What a list of known issues says of one, for people.
struct IssueNote {
  std::string summary;
  std::string upstream;
};

enum class Standing : uint8_t { Clean, Failing, Incomplete };

/// Runs, merged.
struct Report {
  /// A line for each run.
  std::vector<std::string> runs;
  /// Where those runs were read from. It is not stored.
  std::vector<Path> folders;
  std::optional<Ledger> campaign;
  std::optional<conformance::Results> conformance;
  /// The most pressing first, once sorted.
  std::vector<Entry> entries;
  /// Why it would be wrong to take this for a full, clean run.
  std::vector<std::string> gaps;
  bool compared = false;
  /// The reports that led to this one, each the baseline of the next. Once written, a report is the last of its own.
  std::vector<Snapshot> history;
  /// By id, for the known causes.
  std::map<std::string, IssueNote> issues;

  const Entry* find(std::string_view id) const;
  /// A failure outranks a gap.
  Standing standing() const;
  Snapshot snapshot(std::string time) const;
  /// By novelty, then by severity.
  void sort();
};

} // namespace ravel::harness::report

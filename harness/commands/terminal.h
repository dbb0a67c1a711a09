#pragma once

#include "harness/campaign/ledger.h"
#include "harness/printable/printable.h"

namespace ravel::harness {

/// A status on standard error: one line that rewrites itself on a terminal, and otherwise a plain line now and then.
class StatusLine {
public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  /// Whether `show` would print now, so that a caller need not compose a text in vain.
  bool due() const;
  void show(std::string_view status);
  /// Prints a line that stays.
  void note(std::string_view line);
  void clear();

private:
  bool terminal_;
  bool showing_ = false;
  double next_;
};

/// Lays out a table, with columns as wide as their widest cells. The first row is the heading.
std::string table(const std::vector<std::vector<std::string>>& rows);
/// The text with each line indented.
std::string indented(std::string_view text);

/// An outcome in one line, as in `fail (hang) in fix-irreducible: message`.
std::string describe(const oracles::Outcome& outcome);
/// How a finding is labelled: `new`, `known`, `regressed`, `internal` and so on.
std::string novelty(const Finding& finding);

} // namespace ravel::harness

#pragma once

#include "harness/commands/checked.h"

namespace ravel::harness {

/// What `ravel check` has found over all its files.
class CheckTotals {
public:
  void add(const FileResults& results);
  void add_bad_input() { ++bad_; }

  size_t files() const { return passed_ + failed_.size() + open_ + bad_; }
  bool any_failed() const { return !failed_.empty(); }
  bool any_open() const { return open_ != 0; }
  bool any_bad_input() const { return bad_ != 0; }

  /// The totals in one line, as in `12 passed, 1 failed, 2 not decided`.
  std::string in_brief() const;
  /// A row for each oracle, the commonest reasons why it did not decide, and the files that fail.
  std::string closing_table() const;
  Json json() const;

private:
  struct Row {
    std::map<oracles::Verdict, size_t> verdicts;
    size_t known = 0;
    std::map<std::string, uint64_t> reasons;
  };

  std::map<std::string, Row> oracles_;
  size_t passed_ = 0;
  std::vector<std::string> failed_;
  size_t open_ = 0;
  size_t bad_ = 0;
};

} // namespace ravel::harness

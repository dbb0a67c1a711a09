#pragma once

#include "harness/report/headlines.h"

namespace ravel::harness::report {

/// Findings and conformance cases that a reader should treat alike.
struct Concern {
  /// The group's key: `internal`, `broke`, `new`, `open`, `unchecked`, `already` or `fixed`.
  std::string key;
  std::string title;
  std::vector<const Entry*> findings;
  std::vector<Headline> cases;

  size_t size() const { return findings.size() + cases.size(); }
};

/// All but the known causes, in groups that are not empty, the most pressing first: Ravel's own faults, what broke,
/// what is new, what is still open, what is no longer checked, what the `--against` build has too, and what was fixed.
/// The page, the summary and the terminal open with the report's gaps, and then with these.
std::vector<Concern> concerns(const Report& report);

} // namespace ravel::harness::report

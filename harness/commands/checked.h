#pragma once

// What `ravel check` learns about a file, and how it shows that.

#include "harness/findings/finding.h"
#include "support/json.h"

namespace ravel::harness {

/// One oracle's verdict.
struct Checked {
  std::string file;
  Failure run;
  /// The id of the known issue that the failure is, or else the ids of those that it resembles.
  std::string known_issue;
  std::set<std::string> resembles;
  /// What `--against` showed, as in `regressed`, or empty.
  std::string change;
  /// If the file is a finding from another build than this one, a description of that build.
  std::string found_on;
};

/// An oracle that gave no verdict.
struct LeftOut {
  std::string file;
  std::string oracle;
  std::string reason;
  /// Whether the oracle should have given a verdict. If so, the file cannot pass.
  bool applies = true;
};

struct FileResults {
  std::vector<Checked> checks;
  std::vector<LeftOut> left_out;
  /// Whether every oracle that applies has decided, and on the build that was meant.
  bool complete = true;
};

std::string change_of(OnBaseline failure);
std::string change_since(const oracles::Outcome& baseline, const oracles::Outcome& now);

Json json_of(const Checked& checked);
Json json_of(const LeftOut& oracle);
std::string text_of(const Checked& checked);
std::string text_of(const LeftOut& oracle);

} // namespace ravel::harness

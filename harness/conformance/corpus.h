#pragma once

#include "ir/case.h"
#include "support/files.h"

namespace ravel::harness::conformance {

struct NamedCase {
  /// As in `loops/self-loop`.
  std::string name;
  /// Valid, and true to its `expect` lines.
  ir::Case subject;
  /// Empty for a small graph.
  Path file;
};

/// Every `.rvl` file below a folder, named by `prefix` and its path there, in the order of their names.
Result<std::vector<NamedCase>> read_cases(const Path& folder, std::string_view prefix = {});

} // namespace ravel::harness::conformance

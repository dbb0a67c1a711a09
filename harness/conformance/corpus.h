#pragma once

#include "ir/case.h"
#include "support/files.h"

namespace ravel::harness::conformance {

struct NamedCase {
  /// The case's name, as in `loops/self-loop`.
  std::string name;
  /// The case is valid, and agrees with its `expect` lines.
  ir::Case subject;
  /// The file that the case was read from. It is empty for a small graph, which is generated.
  Path file;
};

/// Every `.rvl` file below a folder, named by `prefix` and its path there, in the order of their names.
Result<std::vector<NamedCase>> read_cases(const Path& folder, std::string_view prefix = {});

} // namespace ravel::harness::conformance

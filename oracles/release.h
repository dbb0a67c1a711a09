#pragma once

#include <string>

namespace ravel::oracles {

/// The project and the release that are under test.
struct Release {
  /// The project's name, as in `LLVM`.
  std::string project = "in-tree";
  /// The version number as the tool gives it, such as `22.1.8`. It is empty if it is not known.
  std::string number;
};

} // namespace ravel::oracles

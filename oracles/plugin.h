#pragma once

#include <string>
#include <vector>

namespace ravel::oracles {

/// A user's library of passes, as a target file describes it.
struct Plugin {
  /// What a report calls the project.
  std::string name;
  std::string version;
  /// An absolute path.
  std::string library;
  std::vector<std::string> passes;
};

} // namespace ravel::oracles

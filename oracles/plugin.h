#pragma once

#include <string>
#include <vector>

namespace ravel::oracles {

/// A user's library of passes, as a target file describes it.
struct Plugin {
  /// The name that a report gives to the plugin's project.
  std::string name;
  std::string version;
  /// The absolute path of the shared library.
  std::string library;
  std::vector<std::string> passes;
};

} // namespace ravel::oracles

#pragma once

#include "oracles/artifact.h"

namespace ravel::oracles {

/// An input as it lies on disk, and as it travels between processes.
struct InputFile {
  Format format = Format::Case;
  std::string bytes;
  /// The name that messages use for the file.
  std::string name;

  /// The case's text, without its `oracle` and `expect` lines.
  static InputFile of(ir::Case subject);
  /// The case that the file holds, if it holds one.
  std::optional<ir::Case> parsed_case() const;
};

} // namespace ravel::oracles

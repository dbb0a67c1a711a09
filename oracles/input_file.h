#pragma once

#include "oracles/artifact.h"

namespace ravel::oracles {

/// An input as it lies on disk, and as it travels between processes.
struct InputFile {
  Format format = Format::Case;
  std::string bytes;
  /// For messages.
  std::string name;

  /// The case's text, without its `oracle` and `expect` lines.
  static InputFile of(ir::Case subject);
  /// The case that it holds, if it is one.
  std::optional<ir::Case> parsed_case() const;
};

} // namespace ravel::oracles

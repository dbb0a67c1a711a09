#pragma once

#include "oracles/oracle.h"

namespace ravel::cures {

/// An oracle whose optimizer cannot be stopped for an edit, but can print what it gives to a pass.
class ShowsPassInputs {
public:
  virtual ~ShowsPassInputs() = default;

  /// The module before each run of the pass. There are none if the request does not compile.
  virtual std::vector<oracles::ArtifactPtr> inputs_of_pass(const oracles::Request& request, std::string_view pass) = 0;
};

} // namespace ravel::cures

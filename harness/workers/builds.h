#pragma once

#include "harness/workers/workers.h"

namespace ravel::harness {

/// Says which build of the system under test a selection uses. It asks a worker once for each.
class Builds {
public:
  explicit Builds(Workers& workers) : workers_(workers) {}
  /// Shares its cache with `other`, so that each sees what the other learns.
  Builds(Workers& workers, const Builds& other) : workers_(workers), known_(other.known_) {}

  /// A hash of the build. It changes when any of the build's programs or libraries does, and not when they are moved.
  Result<std::string> digest(const Selection& selection);
  /// Whether the oracle would run any different file if it used `tools`. If not, those tools cannot serve as its
  /// baseline. It is false if the selection's own build cannot be identified, and true if only the other cannot.
  bool changes_with(const Selection& selection, const oracles::Tools& tools);

private:
  Result<CodeFiles> code(const Selection& selection);

  using Known = std::vector<std::pair<Selection, CodeFiles>>;
  Workers& workers_;
  std::shared_ptr<Known> known_ = std::make_shared<Known>();
};

} // namespace ravel::harness

#pragma once

#include "harness/workers/pool.h"

namespace ravel::harness {

/// Says which build of the system under test a selection uses. It asks a worker once for each.
class Builds {
public:
  explicit Builds(Pool& pool) : pool_(pool) {}

  /// Changes when any of the build's programs or libraries does, and not when they are moved.
  Result<std::string> digest(const Selection& selection);
  /// Whether the oracle would run any other file with those tools. If not, or if that is not known, they are no
  /// baseline for it.
  bool changes_with(const Selection& selection, const oracles::Tools& tools);

private:
  Result<CodeFiles> code(const Selection& selection);

  Pool& pool_;
  std::vector<std::pair<Selection, CodeFiles>> known_;
};

} // namespace ravel::harness

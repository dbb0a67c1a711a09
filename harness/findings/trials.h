#pragma once

#include "harness/findings/dossier.h"
#include "harness/workers/pool.h"

namespace ravel::harness {

/// Tries a reduced input with each other value of each setting, one at a time, and on every other installed version
/// and driver: Debian's LLVM releases, and what `scripts/get` has fetched.
class Trials {
public:
  explicit Trials(Pool& pool) : pool_(pool) {}

  std::vector<Trial> run(const Dossier& dossier);

private:
  struct OtherBuild {
    oracles::Tools tools;
    std::string version;
  };
  const std::vector<OtherBuild>& other_builds(const Finding& finding);

  Pool& pool_;
  /// By oracle and version.
  std::map<std::pair<std::string, std::string>, std::vector<OtherBuild>> other_builds_;
};

} // namespace ravel::harness

#pragma once

#include "oracles/emulator/hazard.h"
#include "oracles/emulator/hazard_facts.h"

#include <optional>

namespace ravel::amdgpu {

/// gfx10.1's hazards, in which one unit overwrites what another has yet to read. No number of instructions in between
/// makes them safe.
class Overwrites {
public:
  const Hazard* step(const HazardFacts& facts);

private:
  const Hazard* step_vector(const HazardFacts& facts);
  const Hazard* step_access(const HazardFacts& facts);
  const Hazard* step_scalar(const HazardFacts& facts);

  ScalarSet read_by_vector_memory_;
  ScalarSet read_by_lds_;
  ScalarSet read_by_scalar_memory_;
  bool exec_read_by_scalar_ = false;
  /// The unit of the last access to LDS or to vector memory, and whether a branch has followed it.
  std::optional<HazardFacts::Unit> last_access_;
  bool branched_ = false;
};

} // namespace ravel::amdgpu

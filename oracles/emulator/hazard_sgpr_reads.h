#pragma once

#include "oracles/emulator/hazard.h"
#include "oracles/emulator/hazard_facts.h"

namespace ravel::amdgpu {

/// Hazards of three steps: a vector instruction reads an SGPR, the SGPR is written, and it is read again before that
/// write is known to be done. On gfx11 the first step must read it as a lane mask in wave64, and is soon forgotten. On
/// gfx12 it may be any read of the SGPR's pair since the wave began.
class SgprReads {
public:
  const Hazard* step_gfx11(const HazardFacts& facts) {
    return following_mask_ || facts.is(HazardFacts::IsRemembered) ? follow_mask(facts) : nullptr;
  }
  const Hazard* step_gfx12(const HazardFacts& facts) {
    const bool names_no_sgpr = facts.unit == HazardFacts::Unit::Vector
                                   ? !facts.is(HazardFacts::IsRemembered | HazardFacts::HasScalarResult)
                                   : facts.unit != HazardFacts::Unit::Scalar && facts.drained == 0;
    return names_no_sgpr ? nullptr : follow_pairs(facts);
  }

private:
  const Hazard* follow_mask(const HazardFacts& facts);
  const Hazard* follow_pairs(const HazardFacts& facts);
  bool reads_scalar_write(const HazardFacts& facts) const;
  void drain(const HazardFacts& facts);
  void note_scalar(const HazardFacts& facts);

  /// On gfx11, whether any of the sets of registers below has a member.
  bool following_mask_ = false;
  ScalarSet remembered_;
  // These are the remembered registers whose writes may still be under way.
  ScalarSet written_by_scalar_;
  ScalarSet written_by_vector_;
  /// How many scalar instructions have run, and what that count was when each register was written.
  uint32_t scalar_count_ = 0;
  std::array<uint32_t, ScalarSet().size()> written_at_{};
};

} // namespace ravel::amdgpu

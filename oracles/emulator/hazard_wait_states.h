#pragma once

#include "oracles/emulator/hazard.h"
#include "oracles/emulator/hazard_facts.h"

namespace ravel::amdgpu {

struct Roles;

/// Notes the rules of `WaitStates` in which an instruction can take part on this chip.
void link_to_wait_states(const Roles& roles, const Chip& chip, HazardFacts& facts);

/// gfx9's hazards. Each is a pair of instructions that share a register, and need some wait states between them.
class WaitStates {
public:
  const Hazard* step(const HazardFacts& facts) {
    if ((windows_ & facts.meets) != 0) [[unlikely]]
      if (const Hazard* hazard = look_back(facts))
        return hazard;
    if (facts.wait_states == 1 && !facts.is(HazardFacts::Jumps)) [[likely]]
      windows_ = ((windows_ & ~window_starts) >> 1) | facts.opens;
    else
      skip(facts);
    recent_[++steps_ % recent_.size()] = &facts;
    return nullptr;
  }

private:
  const Hazard* look_back(const HazardFacts& facts) const;
  void skip(const HazardFacts& facts);

  static const uint64_t window_starts;

  /// Each rule has a bit here for each wait state that it needs. The rule's first instruction sets all its bits, and
  /// each wait state shifts one out. So the registers need comparing only while the rule's lowest bit is set.
  uint64_t windows_ = 0;
  uint32_t steps_ = 0;
  std::array<const HazardFacts*, 8> recent_{};
};

} // namespace ravel::amdgpu

#pragma once

#include "oracles/emulator/hazard.h"
#include "oracles/emulator/hazard_facts.h"

namespace ravel::amdgpu {

/// gfx11's hazards in passing a VGPR from one vector instruction to another. Distances are counted in vector
/// instructions alone.
class Forwarding {
public:
  [[gnu::always_inline]] const Hazard* step(const HazardFacts& facts, uint32_t lanes) {
    if (facts.unit != HazardFacts::Unit::Vector) {
      if (facts.drains(HazardFacts::VaVdst) || facts.is(HazardFacts::Jumps))
        forget();
      else if (facts.is(HazardFacts::WritesExec) && lanes == 64)
        exec_writes_ |= 1;
      return nullptr;
    }
    if ((transcendentals_ | exec_writes_) != 0) [[unlikely]]
      if (const Hazard* hazard = look_back(facts))
        return hazard;
    recent_[++count_ % recent_.size()] = &facts;
    transcendentals_ = (transcendentals_ << 1) | (facts.is(HazardFacts::Transcendental) ? 1 : 0);
    exec_writes_ <<= 1;
    if (facts.drains(HazardFacts::VaVdst)) [[unlikely]]
      forget();
    return nullptr;
  }

private:
  void forget() { count_ = transcendentals_ = exec_writes_ = 0; }
  const HazardFacts& earlier(uint32_t between) const { return *recent_[(count_ - between) % recent_.size()]; }
  const Hazard* look_back(const HazardFacts& facts) const;
  bool reads_transcendental(const HazardFacts& facts) const;
  bool reads_across_exec_write(const HazardFacts& facts) const;

  std::array<const HazardFacts*, 8> recent_{};
  /// How many vector instructions have issued since all of them were last known to have finished.
  uint32_t count_ = 0;
  /// Bit n is set if `earlier(n)` is a transcendental.
  uint8_t transcendentals_ = 0;
  /// Bit n is set if a scalar instruction wrote EXEC just after `earlier(n)`.
  uint8_t exec_writes_ = 0;
};

} // namespace ravel::amdgpu

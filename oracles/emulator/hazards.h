#pragma once

#include "oracles/emulator/hazard_forwarding.h"
#include "oracles/emulator/hazard_overwrites.h"
#include "oracles/emulator/hazard_sgpr_reads.h"
#include "oracles/emulator/hazard_wait_states.h"

namespace ravel::amdgpu {

/// Watches the instructions that one wave executes for sequences that the hardware may run wrongly.
///
/// A compiler must avoid a hazard on every path, so a report is right whichever path the wave takes. Each rule is the
/// weakest that both LLVM and ACO follow: a sequence is reported only if both would break it up, and whatever either
/// takes for a remedy is one. LLVM does not look through a call or a return, so nothing here does.
///
/// It does not promise that silent code is free of hazards. docs/hazards.md lists the rules, and what they leave out.
class Hazards {
public:
  /// Takes the instruction that is about to run, whose facts must last as long as the wave. Returns the hazard that it
  /// completes, or null.
  [[gnu::always_inline]] const Hazard* step(const HazardFacts& facts, uint32_t lanes) {
    using Family = HazardFacts::Family;
    if (facts.family == Family::None)
      return nullptr;
    if (facts.family == Family::Gfx9)
      return wait_states_.step(facts);
    if (permlane_follows_compare(facts)) [[unlikely]]
      return &permlane;
    if (facts.family == Family::Gfx12)
      return sgpr_reads_.step_gfx12(facts);
    if (facts.family == Family::Gfx101)
      return overwrites_.step(facts);
    if (const Hazard* hazard = forwarding_.step(facts, lanes)) [[unlikely]]
      return hazard;
    return sgpr_reads_.step_gfx11(facts);
  }

private:
  static constexpr Hazard permlane{"a hazard: a permlane follows v_cmpx", "it needs another VALU"};

  bool permlane_follows_compare(const HazardFacts& facts) {
    if (!after_compare_ && !facts.is(HazardFacts::WritesExec)) [[likely]]
      return false;
    const bool follows = after_compare_ && facts.is(HazardFacts::Permlane);
    // gfx10 drops a `v_nop` before it can have any effect.
    const bool dropped = facts.is(HazardFacts::VectorNop) && facts.family == HazardFacts::Family::Gfx101;
    if (facts.unit == HazardFacts::Unit::Vector && !dropped)
      after_compare_ = facts.is(HazardFacts::WritesExec);
    after_compare_ &= !facts.is(HazardFacts::Jumps);
    return follows;
  }

  /// Whether the last vector instruction was a `v_cmpx`.
  bool after_compare_ = false;
  WaitStates wait_states_;
  Overwrites overwrites_;
  Forwarding forwarding_;
  SgprReads sgpr_reads_;
};

} // namespace ravel::amdgpu

#pragma once

#include "oracles/emulator/hazard_facts.h"
#include "oracles/emulator/syntax.h"

namespace ravel::amdgpu {

/// One statement's operands, sorted by what it does with them. Only registers are listed. Where a role is in doubt the
/// operand is left out, which can only hide a hazard.
struct Roles {
  bool named(std::string_view prefix) const { return name.starts_with(prefix); }

  Statement statement;
  /// The mnemonic without its encoding and without `dual_`.
  std::string name;
  HazardFacts::Unit unit = HazardFacts::Unit::Control;
  bool is_dpp = false;
  bool is_transcendental = false;
  bool has_scalar_result = false;
  std::vector<Operand> results;
  /// The sources, not including the lane mask.
  std::vector<Operand> sources;
  /// The mask that holds each lane's carry, or its choice in a select.
  std::optional<Operand> lane_mask;
};

Roles roles_of(std::string_view text, Target target);

} // namespace ravel::amdgpu

#include "oracles/emulator/hazard_roles.h"

#include "oracles/emulator/float_unit.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using Unit = HazardFacts::Unit;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

Unit unit_of(std::string_view name) {
  if (name.starts_with("v_"))
    return Unit::Vector;
  if (name.starts_with("ds_"))
    return Unit::Local;
  if (!name.starts_with("s_"))
    return Unit::VectorMemory;
  if (starts_with_any(name, {"s_load", "s_buffer_", "s_dcache", "s_gl1_"}))
    return Unit::ScalarMemory;
  return name == "s_barrier" ||
                 starts_with_any(name, {"s_nop", "s_branch", "s_cbranch", "s_wait", "s_barrier_wait", "s_clause",
                                        "s_delay_alu", "s_setprio", "s_sendmsg", "s_endpgm", "s_round_mode",
                                        "s_denorm_mode", "s_inst_prefetch", "s_set_inst_prefetch"})
             ? Unit::Control
             : Unit::Scalar;
}

bool takes_carry(std::string_view name) {
  return name.contains("_co_ci_") || starts_with_any(name, {"v_addc_", "v_subb_", "v_subbrev_"});
}

/// Adds the operands that the text leaves out, and takes away the lane mask. Returns how many of them are results.
size_t sort_vector(Roles& roles, std::vector<Operand>& operands, Target target, bool is_dual) {
  const Operand vcc = scalar_operand(vcc_register, target.mask_words());
  if (roles.named("v_div_fmas") || (is_dual && roles.named("v_cndmask"))) {
    roles.lane_mask = vcc;
  } else if (roles.named("v_cndmask") || takes_carry(roles.name)) {
    roles.lane_mask = operands.back();
    operands.pop_back();
  }
  roles.is_transcendental =
      starts_with_any(roles.name, {"v_rcp_", "v_rsq_", "v_sqrt_", "v_exp_", "v_log_", "v_sin_", "v_cos_", "v_s_"});

  if (roles.named("v_cmpx_")) {
    roles.has_scalar_result = true;
    operands.insert(operands.begin(), scalar_operand(exec_register, target.mask_words()));
    return target.chip->generation == 9 ? 2 : 1;
  }
  if (roles.name.contains("_swap_")) {
    const std::vector<Operand> both = operands;
    operands.insert(operands.end(), both.begin(), both.end());
    return both.size();
  }
  // The register that `v_movreld` names is not the one that it writes.
  if (roles.named("v_movreld")) {
    operands.erase(operands.begin());
    return 0;
  }
  // This adds an accumulator to the sources.
  std::string plain = roles.name;
  to_plain_form(plain, operands);
  const bool has_flag =
      roles.name.contains("_co_") || starts_with_any(roles.name, {"v_div_scale", "v_mad_u64_", "v_mad_i64_"});
  roles.has_scalar_result = has_flag || !operands.front().is_vector();
  return has_flag ? 2 : 1;
}

size_t count_results(const Roles& roles) {
  switch (roles.unit) {
  case Unit::Scalar:
    return starts_with_any(roles.name,
                           {"s_cmp", "s_bitcmp", "s_setreg", "s_setpc", "s_set_gpr_idx", "s_movreld", "s_barrier"})
               ? 0
               : 1;
  case Unit::Control:
    return 0;
  default:
    // For a memory instruction, only the roles of its scalar registers and of a store's data matter.
    return roles.name.contains("store") || roles.named("ds_write") ? 0 : 1;
  }
}

} // namespace

Roles roles_of(std::string_view text, Target target) {
  Roles roles{.statement = parse_statement(text)};
  roles.name = roles.statement.mnemonic;
  roles.is_dpp = text.contains("_dpp ");
  take_piece(roles.name, "_dpp");
  take_piece(roles.name, "_e64");
  const bool is_dual = take_piece(roles.name, "dual_");
  roles.unit = unit_of(roles.name);

  std::vector<Operand> operands = roles.statement.operands;
  if (operands.empty())
    return roles;
  const size_t results =
      roles.unit == Unit::Vector ? sort_vector(roles, operands, target, is_dual) : count_results(roles);
  for (size_t n = 0; n < operands.size(); ++n)
    if (operands[n].is_vector() || (operands[n].is_scalar() && operands[n].number < ScalarSet().size()))
      (n < results ? roles.results : roles.sources).push_back(operands[n]);
  return roles;
}

} // namespace ravel::amdgpu

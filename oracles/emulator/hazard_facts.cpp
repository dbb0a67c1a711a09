#include "oracles/emulator/hazard_facts.h"

#include "oracles/emulator/hazard_roles.h"
#include "oracles/emulator/hazard_wait_states.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using Family = HazardFacts::Family;
using Unit = HazardFacts::Unit;
using enum HazardFacts::Trait;
using enum HazardFacts::Counter;

const ScalarSet vcc = scalars_of(scalar_operand(vcc_register, 2));
const ScalarSet exec = scalars_of(scalar_operand(exec_register, 2));
/// All the scalar registers but M0 and EXEC.
const ScalarSet ordinary = ~ScalarSet() >> (ScalarSet().size() - m0_register);

Family family_of(const Chip& chip) {
  switch (chip.generation) {
  case 9:
    return Family::Gfx9;
  case 10:
    return chip.name.starts_with("gfx101") ? Family::Gfx101 : Family::None;
  case 11:
    return Family::Gfx11;
  default:
    return Family::Gfx12;
  }
}

/// The counters that a wait instruction waits to reach zero.
uint8_t awaited_counters(Statement statement) {
  struct Row {
    HazardFacts::Counter counter;
    std::string_view name;
    /// The counter's bits in the operand of `s_wait_alu`, which is printed as a number if it has bits that no counter
    /// has.
    uint16_t bits = 0;
  };
  static constexpr Row rows[] = {{VaVdst, "depctr_va_vdst", 0xf000},
                                 {VaSdst, "depctr_va_sdst", 0x0e00},
                                 {VmVsrc, "depctr_vm_vsrc", 0x001c},
                                 {VaVcc, "depctr_va_vcc", 0x0002},
                                 {SaSdst, "depctr_sa_sdst", 0x0001},
                                 {Vmcnt, "vmcnt"},
                                 {Lgkmcnt, "lgkmcnt"}};
  const std::optional<uint64_t> number =
      statement.operands.empty() ? std::nullopt : std::optional(statement.operands.back().value);
  if (statement.mnemonic == "s_waitcnt_vscnt")
    return number == 0 ? Vscnt : 0;
  const bool packed = number && (statement.mnemonic == "s_wait_alu" || statement.mnemonic == "s_waitcnt_depctr");
  uint8_t counters = 0;
  for (const Row& row : rows)
    if (packed ? row.bits != 0 && (*number & row.bits) == 0 : statement.take_number(row.name) == 0)
      counters |= row.counter;
  return counters;
}

/// The counters for which the hardware waits by itself before it issues the instruction. ACO relies on all of these,
/// and LLVM on some.
uint8_t implied_counters(const Roles& roles, const HazardFacts& facts) {
  switch (roles.unit) {
  case Unit::VectorMemory:
    return VaVdst | SaSdst | VaSdst | VaVcc;
  case Unit::Local:
    return VaVdst;
  case Unit::ScalarMemory:
    return SaSdst | VaSdst | VaVcc;
  case Unit::Vector:
    // Which register `v_movreld` writes is not known here, so the checks forget all earlier writes, as they do after a
    // wait.
    return (roles.has_scalar_result ? SaSdst : 0) | (roles.named("v_movreld") ? VaVdst : 0);
  case Unit::Scalar: {
    const ScalarSet named = facts.scalar_reads | facts.scalar_writes;
    return ((named & ordinary & ~vcc).any() ? VaSdst : 0) | ((named & vcc).any() ? VaVcc : 0);
  }
  case Unit::Control:
    return roles.named("s_cbranch_vcc") ? SaSdst | VaVcc : roles.named("s_cbranch_scc") ? SaSdst : 0;
  }
  return 0;
}

uint32_t traits_of(const Roles& roles, const HazardFacts& facts, const Chip& chip) {
  const bool saves_exec = roles.name.contains("_saveexec") || roles.name.contains("_wrexec");
  const bool has_literal = std::ranges::any_of(
      roles.statement.operands, [](const Operand& operand) { return operand.kind == Operand::Kind::Literal; });
  const bool has_null = std::ranges::any_of(roles.statement.operands,
                                            [](const Operand& operand) { return operand.kind == Operand::Kind::None; });
  const std::pair<HazardFacts::Trait, bool> traits[] = {
      {Branches, roles.named("s_branch") || roles.named("s_cbranch")},
      {Jumps, roles.named("s_setpc") || roles.named("s_swappc")},
      {WritesExec, saves_exec || (facts.scalar_writes & exec).any()},
      {ReadsExec, saves_exec || (facts.scalar_reads & exec).any()},
      {HasScalarResult, roles.has_scalar_result},
      {HasScalarSource, roles.unit == Unit::Vector && (has_literal || has_null || (facts.scalar_reads & ~exec).any())},
      // From gfx11.5 on, the hardware itself waits for a transcendental's result.
      {Transcendental, roles.is_transcendental && chip.name.starts_with("gfx110")},
      {Permlane, roles.named("v_permlane")},
      {VectorNop, roles.name == "v_nop"},
      {KeepsLanes, roles.is_dpp || roles.named("v_permlane") || roles.named("v_writelane")},
      {AnyMemory, roles.named("flat_") || (roles.unit == Unit::VectorMemory && roles.statement.operands.empty())},
  };
  uint32_t all = 0;
  for (const auto& [trait, holds] : traits)
    all |= holds ? trait : 0U;
  return all;
}

/// Adds one statement, or one half of a dual-issue pair.
void add_statement(const Roles& roles, Target target, SgprReadHazards sgpr_reads, HazardFacts& facts) {
  facts.unit = roles.unit;
  for (const Operand& result : roles.results) {
    facts.scalar_writes |= scalars_of(result);
    facts.writes.push_back(registers_of(result));
  }
  for (const Operand& source : roles.sources) {
    facts.scalar_reads |= scalars_of(source);
    if (source.is_vector() && roles.unit == Unit::Vector)
      facts.vector_reads.push_back(registers_of(source));
  }
  const ScalarSet lane_mask = scalars_of(roles.lane_mask.value_or(Operand{}));
  facts.scalar_reads |= lane_mask;
  facts.traits |= traits_of(roles, facts, *target.chip);
  facts.drained |= roles.named("s_wait") ? awaited_counters(roles.statement) : implied_counters(roles, facts);
  if (roles.name == "s_nop" && !roles.statement.operands.empty())
    facts.wait_states = static_cast<uint8_t>((roles.statement.operands[0].value & 15) + 1);

  if (facts.family == Family::Gfx9)
    link_to_wait_states(roles, *target.chip, facts);
  if (sgpr_reads == SgprReadHazards::Ignored)
    return;
  if (facts.family == Family::Gfx11 && target.lanes == 64)
    facts.remembered |= lane_mask & ordinary;
  if (facts.family == Family::Gfx12 && roles.unit == Unit::Vector)
    for (uint32_t n = 0; n < m0_register; n += 2)
      if (facts.scalar_reads[n] || facts.scalar_reads[n + 1])
        facts.remembered.set(n).set(n + 1);
  if (facts.remembered.any())
    facts.traits |= IsRemembered;
}

} // namespace

Registers registers_of(const Operand& operand) {
  const uint32_t first = 2 * (operand.number + (operand.is_vector() ? scalar_registers : 0));
  if (operand.field.whole())
    return {static_cast<uint16_t>(first), static_cast<uint16_t>(first + (2 * operand.words))};
  const uint32_t half = first + (operand.field.shift / 16);
  return {static_cast<uint16_t>(half), static_cast<uint16_t>(half + 1)};
}

ScalarSet scalars_of(const Operand& operand) {
  return operand.is_scalar() ? ScalarSet(low_bits(operand.words)) << operand.number : ScalarSet();
}

HazardFacts hazard_facts(std::string_view text, Target target, SgprReadHazards sgpr_reads) {
  HazardFacts facts{.family = family_of(*target.chip)};
  if (facts.family == Family::None)
    return facts;
  const size_t joint = text.find("::");
  add_statement(roles_of(text.substr(0, joint), target), target, sgpr_reads, facts);
  if (joint != std::string_view::npos)
    add_statement(roles_of(text.substr(joint + 2), target), target, sgpr_reads, facts);
  return facts;
}

} // namespace ravel::amdgpu

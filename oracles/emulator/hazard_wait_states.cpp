#include "oracles/emulator/hazard_wait_states.h"

#include "oracles/emulator/hazard_roles.h"

#include <algorithm>
#include <iterator>

namespace ravel::amdgpu {
namespace {

using Unit = HazardFacts::Unit;
using Operands = std::vector<Operand>;

const Operand exec = scalar_operand(exec_register, 2);
/// No instruction has SCC as an operand, so its number can stand for the MODE register.
const Operand mode = scalar_operand(scc_register);

Operands only_if(bool holds, Operands operands) { return holds ? std::move(operands) : Operands(); }

Operands of_kind(Operand::Kind kind, Operands operands) {
  std::erase_if(operands, [&](const Operand& operand) { return operand.kind != kind; });
  return operands;
}
Operands scalars(Operands operands) { return of_kind(Operand::Kind::Scalar, std::move(operands)); }
Operands vectors(Operands operands) { return of_kind(Operand::Kind::Vector, std::move(operands)); }

bool is_vector(const Roles& roles) { return roles.unit == Unit::Vector; }
bool reads_lane(const Roles& roles) { return roles.named("v_readlane") || roles.named("v_readfirstlane"); }

// Each function below gives the registers through which an instruction is the first of a pair, or the second.

Operands sgpr_results(const Roles& roles) { return only_if(is_vector(roles), scalars(roles.results)); }
Operands vgpr_results(const Roles& roles) { return only_if(is_vector(roles), vectors(roles.results)); }
Operands sgpr_sources(const Roles& roles) { return only_if(is_vector(roles), scalars(roles.sources)); }
Operands vgpr_sources(const Roles& roles) { return only_if(is_vector(roles), vectors(roles.sources)); }
Operands exec_result(const Roles& roles) { return only_if(roles.named("v_cmpx_"), {exec}); }

Operands address_sgprs(const Roles& roles) { return only_if(roles.unit == Unit::VectorMemory, scalars(roles.sources)); }

Operands lane_select(const Roles& roles) {
  return roles.named("v_readlane") || roles.named("v_writelane") ? scalars({roles.statement.operands.back()})
                                                                 : Operands();
}

Operands division_vcc(const Roles& roles) {
  return only_if(roles.named("v_div_fmas"), {scalar_operand(vcc_register, 2)});
}

Operands dpp_source(const Roles& roles) {
  return roles.is_dpp && !roles.sources.empty() ? Operands{roles.sources.front()} : Operands();
}
Operands dpp_exec(const Roles& roles) { return only_if(roles.is_dpp, {exec}); }

Operands m0_result(const Roles& roles) {
  return only_if(roles.unit == Unit::Scalar && !roles.results.empty() && roles.results[0].number == m0_register,
                 roles.results);
}
Operands m0_index(const Roles& roles) {
  return only_if(roles.named("s_movrel") || roles.name.contains("_addtid"), {scalar_operand(m0_register)});
}

Operands mode_use(const Roles& roles) {
  const auto names_mode = [](const Statement::Modifier& modifier) { return modifier.value.starts_with("HW_REG_MODE"); };
  return only_if(std::ranges::any_of(roles.statement.modifiers, names_mode), {mode});
}
Operands mode_result(const Roles& roles) { return only_if(roles.named("s_setreg"), mode_use(roles)); }

/// A buffer store whose offset is in an SGPR has no hazard.
Operands wide_store_data(const Roles& roles) {
  if (roles.unit != Unit::VectorMemory || !roles.name.contains("_store_") ||
      (roles.named("buffer_") && roles.statement.operands.back().is_scalar()))
    return {};
  Operands data = vectors(roles.sources);
  std::erase_if(data, [](const Operand& operand) { return operand.words <= 2; });
  return data;
}

Operands dot_result(const Roles& roles) { return only_if(roles.named("v_dot"), roles.results); }
Operands sources_unless_dot(const Roles& roles) {
  return only_if(!roles.named("v_dot") && (is_vector(roles) || roles.name.contains("_store_")), vectors(roles.sources));
}

Operands transcendental_result(const Roles& roles) { return only_if(roles.is_transcendental, roles.results); }
Operands sources_unless_transcendental(const Roles& roles) {
  return only_if(!roles.is_transcendental, vgpr_sources(roles));
}

/// A result that SDWA or `op_sel` puts in a part of its register. The last flag of `op_sel` is the result's.
Operands placed_result(const Roles& roles) {
  Statement statement = roles.statement;
  const bool selects_sources_only = roles.named("v_pk_") || roles.named("v_dot") || roles.name.contains("_mix");
  return only_if(statement.take("dst_sel").value_or("DWORD") != "DWORD" ||
                     (!selects_sources_only && statement.take("op_sel").value_or("").ends_with("1]")),
                 vgpr_results(roles));
}

Operands lane_source(const Roles& roles) { return only_if(reads_lane(roles), vectors(roles.sources)); }
Operands lane_exec(const Roles& roles) { return only_if(reads_lane(roles) || roles.named("v_writelane"), {exec}); }
Operands permlane_sources(const Roles& roles) { return only_if(roles.named("v_permlane"), vectors(roles.sources)); }
Operands permlane_exec(const Roles& roles) { return only_if(roles.named("v_permlane"), {exec}); }

enum class Chips : uint8_t { All, Before940, From90a, From940, From950 };

bool includes(Chips chips, const Chip& chip) {
  switch (chips) {
  case Chips::All:
    return true;
  case Chips::Before940:
    return chip.name < "gfx940";
  case Chips::From90a:
    return chip.name >= "gfx90a";
  case Chips::From940:
    return chip.name >= "gfx940";
  case Chips::From950:
    return chip.name >= "gfx950";
  }
  return false;
}

struct Rule {
  Chips chips;
  uint32_t wait_states;
  Operands (*first)(const Roles&);
  Operands (*second)(const Roles&);
  Hazard hazard;
};

constexpr Rule needs(Chips chips, uint32_t wait_states, Operands (*first)(const Roles&),
                     Operands (*second)(const Roles&), std::string_view message) {
  constexpr std::string_view remedies[] = {"it needs 1 wait state", "it needs 2 wait states", "it needs 3 wait states",
                                           "it needs 4 wait states", "it needs 5 wait states"};
  return {chips, wait_states, first, second, {message, remedies[wait_states - 1]}};
}

constexpr std::string_view store_data = "a hazard: a VALU overwrites the data of a wide store";

// Where two rules cover one pair, the one that needs more wait states comes first.
constexpr Rule rules[] = {
    needs(Chips::All, 5, sgpr_results, address_sgprs, "a hazard: a memory access reads an SGPR that a VALU wrote"),
    needs(Chips::All, 4, sgpr_results, lane_select, "a hazard: a lane is selected by an SGPR that a VALU wrote"),
    needs(Chips::All, 4, sgpr_results, division_vcc, "a hazard: v_div_fmas reads the VCC that a VALU wrote"),
    needs(Chips::All, 5, exec_result, dpp_exec, "a hazard: DPP follows a VALU's write of EXEC"),
    needs(Chips::All, 2, vgpr_results, dpp_source, "a hazard: DPP reads a VGPR that a VALU wrote"),
    needs(Chips::All, 1, m0_result, m0_index, "a hazard: M0 is an index just after an SALU wrote it"),
    needs(Chips::All, 2, mode_result, mode_use, "a hazard: MODE is read or set just after it was set"),
    needs(Chips::Before940, 1, wide_store_data, vgpr_results, store_data),
    needs(Chips::From940, 2, wide_store_data, vgpr_results, store_data),
    needs(Chips::From90a, 3, dot_result, sources_unless_dot, "a hazard: the result of a dot product is read too soon"),
    needs(Chips::From940, 1, transcendental_result, sources_unless_transcendental,
          "a hazard: a VALU reads the result of a transcendental too soon"),
    needs(Chips::From940, 1, placed_result, vgpr_sources,
          "a hazard: a VALU reads a result that was placed in part of its register"),
    needs(Chips::From940, 4, exec_result, lane_exec,
          "a hazard: a lane is read or written after a VALU's write of EXEC"),
    needs(Chips::From940, 2, sgpr_results, sgpr_sources, "a hazard: a VALU reads an SGPR that a VALU wrote"),
    needs(Chips::From940, 1, vgpr_results, lane_source, "a hazard: a lane is read from a VGPR that a VALU wrote"),
    needs(Chips::From950, 4, exec_result, permlane_exec, "a hazard: a permlane follows v_cmpx"),
    needs(Chips::From950, 2, vgpr_results, permlane_sources, "a hazard: a permlane reads a VGPR that a VALU wrote"),
};

/// Where each rule's window starts, and then where the last ends.
constexpr auto window_places = [] {
  std::array<uint32_t, std::size(rules) + 1> places{};
  for (size_t n = 0; n < std::size(rules); ++n)
    places[n + 1] = places[n] + rules[n].wait_states;
  return places;
}();
static_assert(window_places.back() <= 64);

constexpr uint64_t window_start(size_t rule) { return uint64_t{1} << window_places[rule]; }

} // namespace

constinit const uint64_t WaitStates::window_starts = [] {
  uint64_t starts = 0;
  for (size_t n = 0; n < std::size(rules); ++n)
    starts |= window_start(n);
  return starts;
}();

void link_to_wait_states(const Roles& roles, const Chip& chip, HazardFacts& facts) {
  if (roles.statement.operands.empty())
    return;
  for (size_t n = 0; n < std::size(rules); ++n) {
    if (!includes(rules[n].chips, chip))
      continue;
    for (const Operand& operand : rules[n].first(roles)) {
      facts.as_first.push_back({static_cast<uint8_t>(n), registers_of(operand)});
      facts.opens |= window_start(n + 1) - window_start(n);
    }
    for (const Operand& operand : rules[n].second(roles)) {
      facts.as_second.push_back({static_cast<uint8_t>(n), registers_of(operand)});
      facts.meets |= window_start(n);
    }
  }
}

const Hazard* WaitStates::look_back(const HazardFacts& facts) const {
  for (const HazardFacts::Link& second : facts.as_second) {
    const uint8_t rule = second.rule;
    const Registers registers = second.registers;
    if ((windows_ & window_start(rule)) == 0)
      continue;
    for (uint32_t back = 0, waited = 0; back < steps_ && waited < rules[rule].wait_states; ++back) {
      const HazardFacts& earlier = *recent_[(steps_ - back) % recent_.size()];
      const auto is_first = [&](const HazardFacts::Link& link) {
        return link.rule == rule && link.registers.overlaps(registers);
      };
      if (std::ranges::any_of(earlier.as_first, is_first))
        return &rules[rule].hazard;
      // ACO looks no further back than the last write of a register.
      if (std::ranges::any_of(earlier.writes, [&](Registers to) { return to.overlaps(registers); }))
        break;
      waited += earlier.wait_states;
    }
  }
  return nullptr;
}

void WaitStates::skip(const HazardFacts& facts) {
  if (facts.is(HazardFacts::Jumps))
    *this = {};
  for (uint32_t n = 0; n < facts.wait_states; ++n)
    windows_ = (windows_ & ~window_starts) >> 1;
}

} // namespace ravel::amdgpu

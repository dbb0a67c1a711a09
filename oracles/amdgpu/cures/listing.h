#pragma once

#include "oracles/check.h"
#include "support/text.h"

namespace ravel::cures {

/// The lines of the assembly that a check runs, with LLVM's comments. There are none if it does not compile.
inline std::vector<std::string> listing(oracles::Oracle& oracle, const oracles::Request& request) {
  const auto plan = make_plan(oracle, request);
  if (!plan)
    return {};
  const auto code = run_until(*plan, request.input, "amdgpu");
  return code ? split((*code)->text(), '\n') : std::vector<std::string>();
}

/// Gives llc one more option, unless it has it.
inline bool add_flag(oracles::Request& request, std::string_view flag) {
  std::string& flags = request.settings["flags"];
  if (!flags.contains(flag))
    (flags += ' ') += flag;
  return true;
}

constexpr std::string_view sgprs_spill_to_scratch = "-amdgpu-spill-sgpr-to-vgpr=false";
constexpr std::string_view no_register_halves = "-mattr=-real-true16";

} // namespace ravel::cures

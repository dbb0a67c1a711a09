#pragma once

// Faults that stand in for bugs nobody has seen. They are planted from outside, so the product has no switch for them.

#include "oracles/oracle.h"
#include "oracles/spirv/tools/toolchain.h"
#include "oracles/triage/known_issues.h"
#include "pipeline/spirv/validator/module.h"
#include "pipeline/spirv/validator/rules.h"

#include <variant>

namespace ravel::planted {

/// The classes of bug that Ravel is built to reach.
enum class Theme : uint8_t {
  /// What a yield moves, keeps and resumes at.
  Yields,
  /// Injected set-up code, and calls with many arguments.
  SetUp,
  /// Merge and continue declarations.
  Declarations,
  /// Poison that leaves the unused paths.
  Poison,
  /// What a kernel asks the hardware to set up.
  Abi,
  /// Any other wrong edge, phi or mask.
  Flow,
};

/// Replaces each match in an artifact's text, which has no indentation and no blank lines.
struct Rewrite {
  const char* pattern;
  const char* replacement;
  /// If given, only a text that has a match of this too is rewritten.
  const char* only_with = nullptr;
};

using EditFunction = void (*)(ir::Function&);

/// What a faulty spirv-val says of a module, given the rule that it breaks and what the real one says.
using Misjudge = std::optional<spirv::Complaint> (*)(const spirv::Module&, std::optional<spirv::Rule>,
                                                     std::optional<spirv::Complaint>);

/// A bad address within the stage, on each case that has an arithmetic shift.
struct Crash {};

/// As a fault's stage: the first of the target's, whose input is altered. An oracle with no fault of its own gets one
/// there.
constexpr std::string_view first_of_target = "(first)";

struct Fault {
  std::string name;
  Theme theme;
  std::string oracle;
  /// Its output is altered. A driver and IREE's compiler give nothing that can be edited, so their input is.
  std::string stage;
  std::variant<Rewrite, EditFunction, Misjudge, Crash> change;
  /// If set, the fault is taken to lie in this pass, within the stage.
  std::string pass;
  /// A known issue's case that meets another bug in that pass.
  Path beside;
};

std::vector<Fault> text_faults();
std::vector<Fault> case_faults();
std::vector<Fault> verdict_faults();
/// For each pass or stage that has a known issue, a fault of another cause there: wrong code, and where the issue is a
/// crash, a crash.
std::vector<Fault> faults_beside(const triage::KnownList& known);
/// The known issue's case, made to reach the fault's pass, and with an arithmetic shift first for it to get wrong.
ir::Case with_both_triggers(const Fault& fault, ir::Case subject);

} // namespace ravel::planted

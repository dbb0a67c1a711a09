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
  /// Which values a yield moves and keeps, and where it resumes.
  Yields,
  /// Injected set-up code, and calls with many arguments.
  SetUp,
  /// Merge and continue declarations.
  Declarations,
  /// Poison that escapes from the paths on which it is never used.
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
  /// If this pattern is given, a text is rewritten only if it has a match of it too.
  const char* only_with = nullptr;
};

using EditFunction = void (*)(ir::Function&);

/// What a faulty spirv-val says of a module, given the rule that it breaks and what the real one says.
using Misjudge = std::optional<spirv::Complaint> (*)(const spirv::Module&, std::optional<spirv::Rule>,
                                                     std::optional<spirv::Complaint>);

/// A fault that raises a segmentation fault within the stage, on each case that has an arithmetic shift.
struct Crash {};

/// As a fault's `stage`, this means the target's first stage, whose input is then altered. An oracle with no fault of
/// its own gets one there.
constexpr std::string_view first_of_target = "(first)";

struct Fault {
  std::string name;
  Theme theme;
  std::string oracle;
  /// The stage whose output is altered. A driver and IREE's compiler give nothing that can be edited, so their input is
  /// altered instead.
  std::string stage;
  std::variant<Rewrite, EditFunction, Misjudge, Crash> change;
  /// If this is set, the fault is blamed on this pass within the stage.
  std::string pass;
  /// For a fault of `faults_beside`, the reproducer of the known issue in the same pass.
  Path beside;
};

std::vector<Fault> text_faults();
std::vector<Fault> case_faults();
std::vector<Fault> verdict_faults();
/// A second, unrelated fault for each pass or stage that has a known issue. It is a crash for a symptom that is only
/// ever a crash, and otherwise wrong code.
std::vector<Fault> faults_beside(const triage::KnownList& known);
/// Changes a known issue's case so that it also triggers the fault. The case gets the fault's oracle and pass, and
/// starts with an arithmetic shift for the fault to get wrong.
ir::Case with_both_triggers(const Fault& fault, ir::Case subject);

} // namespace ravel::planted

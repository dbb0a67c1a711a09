#pragma once

// Faults that stand in for bugs nobody has seen. They are planted from outside, so the product has no switch for them.

#include "oracles/oracle.h"
#include "oracles/spirv/tools/toolchain.h"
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

struct Fault {
  std::string_view name;
  Theme theme;
  std::string_view oracle;
  /// Its output is altered. A driver and IREE's compiler give nothing that can be edited, so their input is.
  std::string_view stage;
  std::variant<Rewrite, EditFunction, Misjudge> change;
};

std::vector<Fault> text_faults();
std::vector<Fault> case_faults();
std::vector<Fault> verdict_faults();

} // namespace ravel::planted

#pragma once

// Cures that add the instructions that a late pass has left out. They change nothing else in the code, so they cannot
// hide another bug.

#include "oracles/oracle.h"

#include <map>

namespace ravel::cures {

/// The backend applies an edit of this name to its assembly, and then assembles the result.
constexpr const char* assembler_pass = "assembler";

/// One line of assembly, without its comment. A label's `name` ends with a colon, and that of a blank line is empty.
struct AssemblyLine {
  std::string name;
  std::vector<std::string> operands;

  bool is_label() const { return name.ends_with(':'); }
  bool is_branch() const { return name == "s_branch" || name.starts_with("s_cbranch_"); }
};

/// Instructions to add, each before the line that has this index.
using Additions = std::multimap<size_t, std::string>;

oracles::Cure in_assembly(std::string name, Additions (*find_additions)(std::span<const AssemblyLine>));

} // namespace ravel::cures

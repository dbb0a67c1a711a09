#pragma once

#include "oracles/chain/description.h"

namespace ravel::chain {

/// The build of a tool that is to run.
struct Program {
  Path path;
  /// The version number, as in `16.6.0`.
  std::string version;
};

/// The files that a step's arguments name, from `{here}` or from the current folder.
CodeFiles own_files(const Chain& chain, const Step& step);

oracles::ToolSpec spec_of(const Tool& tool);

/// Finds a program for each of the chain's tools: the build that the user names, or else the one from `scripts/get`, or
/// else the first in PATH.
oracles::OrUnavailable<std::vector<Program>> find_programs(const Chain& chain, const oracles::Tools& tools);

} // namespace ravel::chain

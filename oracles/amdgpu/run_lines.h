#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ravel::amdgpu {

/// What one command of a `RUN:` line asks of the compiler. An empty text leaves the choice open.
struct RunLine {
  std::string triple;
  std::string cpu;
  /// The target features, each with its `+` or `-`.
  std::vector<std::string> features;
  /// The optimisation level, from `0` to `3`.
  std::string level;
  bool global_isel = false;
  bool verifies = false;
  /// Whether the default pipeline runs before the backend.
  bool optimizes = false;
  /// A value of the setting `atomics`.
  std::string atomics;
  /// The command's other options. `flags` has those that are safe to take, and `left_out` the names of the rest that
  /// might have changed the code.
  std::vector<std::string> flags;
  std::vector<std::string> left_out;
};

/// Reads the commands of `llc` and Clang for AMDGPU, or if there are none, those of `opt`. A command that is meant to
/// fail, or that stops early, counts only if all the others do the same.
std::vector<RunLine> read_run_lines(std::string_view module);

/// Whether each of these options for llc, with blanks between them, is known to touch no file and to keep what a
/// program means and how it is launched.
bool are_safe_flags(std::string_view flags);

} // namespace ravel::amdgpu

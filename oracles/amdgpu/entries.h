// The functions of a user's file that a check starts from, and the parts of a module that each needs.
#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"
#include "oracles/settings.h"

#include <set>

namespace llvm {
class Function;
class GlobalValue;
class Module;
} // namespace llvm

namespace ravel::amdgpu {

struct Entry {
  /// The function's name in the user's file.
  std::string name;
  /// The kernel that runs the function: the function itself, or a wrapper.
  std::string kernel;
  bool is_kernel = true;
  /// Why it cannot be run, if that is known beforehand.
  std::string obstacle;
};

/// The function that `kernel=` names, or the only one that `args=` can be for. Without those settings, it gives each
/// kernel, and if `with_functions` is set, each other function that nothing else in the module uses.
Result<std::vector<llvm::Function*>> choose_entries(llvm::Module& module, const oracles::Settings& settings,
                                                    bool with_functions);
/// Chooses entries as `choose_entries` does, but only among the module's kernels.
Result<std::vector<Entry>> kernel_entries(const oracles::Artifact& module, const oracles::Settings& settings);

using Globals = std::set<const llvm::GlobalValue*>;

/// The function, and all the globals that it refers to, directly or not.
Globals reached_from(const llvm::Function& function);
/// Removes every function and variable that is not in `kept`.
void keep_only(llvm::Module& module, const Globals& kept);

/// For each entry that has a kernel, the text of a module with only what that needs.
oracles::OrOutcome<std::vector<std::string>> slice(const oracles::Artifact& module, std::span<const Entry> entries);

} // namespace ravel::amdgpu

#pragma once

#include "oracles/llvm/toolchain/toolchain.h"

#include <set>
#include <string>

namespace ravel::amdgpu {

/// What a module says of its own target.
struct OwnTarget {
  std::string triple;
  /// Each `target-cpu` attribute, once. An empty string stands for the functions that have none.
  std::vector<std::string> cpus;
  /// Those of the chips for which a function's `target-features` ask for waves of 64.
  std::set<std::string> wide_cpus;
  /// Whether a function has a calling convention that only graphics drivers use.
  bool has_shaders = false;
  bool has_kernels = false;
};

oracles::OrOutcome<OwnTarget> read_own_target(const oracles::Artifact& module);

/// The module's own triple. A module that names none is for HSA, unless it holds a graphics shader, which HSA refuses.
std::string usual_triple(const OwnTarget& own);

/// A triple as this build spells it for a chip. It is an error if the triple is for another target.
Result<std::string> spell_triple(const llvm_ir::Toolchain& toolchain, const std::string& triple, std::string_view cpu);

bool is_amdgpu_triple(std::string_view triple);
/// Whether a triple's code objects are of the kind that Ravel can launch.
bool is_for_hsa(const std::string& triple);

} // namespace ravel::amdgpu

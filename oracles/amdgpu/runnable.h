#pragma once

#include "oracles/amdgpu/entries.h"
#include "oracles/amdgpu/options.h"

namespace ravel::amdgpu {

/// A user's module as it is compiled to be run.
struct Runnable {
  /// The adapted module as LLVM text. It is empty if the file needs no change.
  std::string text;
  std::vector<Entry> entries;
  /// Whether its code is not simply the file's: a function has got a wrapper, or has been left out or changed.
  bool is_adapted = false;
};

/// Makes the functions' attributes agree with the options, defines the variables that the module only declares, and
/// adds a wrapper for each entry that is no kernel. With `Only::Run` it also leaves out what cannot be run, so that a
/// chip which stands in for the file's is not given what it may lack. The options' chip may be one that the emulator
/// lacks, and then only the attributes change. The error names a setting that does not fit the module.
Result<Runnable> make_runnable(const oracles::Artifact& module, const Options& options,
                               const oracles::Settings& settings);

} // namespace ravel::amdgpu

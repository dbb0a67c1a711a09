// The names that files give to chips, most of which the emulator lacks.
#pragma once

#include "oracles/emulator/chip.h"

#include <string>

namespace ravel::amdgpu {

/// Whether the name is `generic`, or one of LLVM's names from before chips were numbered, such as `tonga` or `redwood`.
bool is_unnumbered_chip(std::string_view name);

/// The chip of that name, or else the most alike that the emulator has.
const Chip& nearest_chip(std::string_view name);

/// The common start of the names of the chips that a triple such as `amdgpu11.00-amd-amdhsa` is for. It is empty if the
/// triple names none.
std::string chip_prefix_in_triple(std::string_view triple);

/// Whether a feature, with its sign, changes only how LLVM uses a chip, so that the emulator can run the code. On a
/// chip that stands in for another, only the features that every chip has are runnable.
bool is_runnable_feature(std::string_view feature, bool on_stand_in);

} // namespace ravel::amdgpu

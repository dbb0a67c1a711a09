#pragma once

#include "oracles/reproducer.h"

namespace ravel::llvm_ir {

/// Tidier spellings of a module that Ravel emitted, the tidiest first: without what nothing uses, and with names that
/// say what things are. Each does what the module does, but only a check can tell whether it still fails.
///
/// If there is a setting `args`, it has a value for each parameter of `entry`, and the values of unused parameters are
/// dropped.
std::vector<oracles::Standalone> tidier(const oracles::Standalone& module, std::string_view entry);

/// Why a reproducer in LLVM IR is valid, and if it is known to be, why it is defined.
std::string validity_in_words(bool defined);

} // namespace ravel::llvm_ir

#pragma once

#include "pipeline/vm/bytecode.h"
#include "support/result.h"

#include <string_view>

namespace ravel::vm {

/// The case that does what a verified module does. The case is well formed, and its values are numbered as the parser
/// would number them, but its lanes finish only if the module's do. A lane that takes n steps on the VM takes from n to
/// 2n + 1 in the case.
ir::Case lift(const Module& module);

/// Loads a `.rvb` file, verifies it and lifts it. An error starts with the file's name.
Result<ir::Case> lift(std::string_view bytes, std::string_view file = "<bytecode>");

} // namespace ravel::vm

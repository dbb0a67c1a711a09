#pragma once

#include "pipeline/source/statement.h"

namespace ravel::source {

/// Declares each variable at its first assignment, if every use lies in the scope that such a declaration has. Returns
/// the other variables that are used, which must be declared at the top of the function.
std::vector<LocalId> declare(Statements& function, const Locals& locals);

} // namespace ravel::source

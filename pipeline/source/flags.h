#pragma once

#include "pipeline/source/statement.h"

namespace ravel::source {

/// Removes the `goto`s, for a language that has none. Each one sets a flag instead, which breaks out of the loops and
/// skips the statements on the way to its label. That label must stand later in a list round the `goto`.
void replace_gotos(Statements& list, Locals& locals);

} // namespace ravel::source

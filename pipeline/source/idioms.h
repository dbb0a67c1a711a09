#pragma once

#include "pipeline/source/emit.h"
#include "pipeline/source/statement.h"

namespace ravel::source {

/// Rewrites what `nest` gives as a person would write it: a `goto` vanishes or becomes `break` or `continue` where it
/// can, and an endless loop becomes `while`, `do` or `for`. In a reducible graph, each `goto` that is left leads to a
/// later label of a list round it.
void use_idioms(Statements& function, Style style);

} // namespace ravel::source

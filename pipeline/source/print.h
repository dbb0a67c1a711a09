#pragma once

#include "pipeline/source/dialect.h"
#include "pipeline/source/statement.h"

namespace ravel::source {

/// The lines of a function's body, with the declarations of its variables, indented once.
std::string print(Statements function, const Locals& locals, Dialect& dialect);

} // namespace ravel::source

#pragma once

#include "ir/scanner.h"

namespace ravel::ir {

/// Reads a type as `name` spells it.
Result<Type> parse_type(Scanner& in);

} // namespace ravel::ir

#pragma once

#include "ir/program.h"
#include "support/result.h"

namespace ravel::ir {

/// Checks an instruction, other than a call, against its row of the op table: the number and the types of its operands
/// and results, and an immediate that depends on those.
Result<> check_types(const Function& function, const Instruction& instruction);

/// A list of types as text, as in `(i32, i1)`.
std::string spell(std::span<const Type> types);

} // namespace ravel::ir

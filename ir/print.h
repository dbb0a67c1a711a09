#pragma once

#include "ir/case.h"

namespace ravel::ir {

/// The `.rvl` text of a case.
std::string print(const Case& subject);
std::string print(const Program& program, const Function& function);
std::string print(const Program& program, const Function& function, const Instruction& instruction);
std::string print(const Terminator& terminator);
/// A block's first line, as in `^b2(%5: i32) merge ^b4`.
std::string print_header(const Function& function, BlockId id);

} // namespace ravel::ir

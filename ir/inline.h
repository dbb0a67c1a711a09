#pragma once

#include "ir/program.h"

namespace ravel::ir {

/// Replaces a direct call by a copy of its callee's blocks, which may be the caller's own. The caller's blocks keep
/// their numbers, its values are renumbered, and the callee stays in the program. Every lane's trace is unchanged.
///
/// Declarations are copied, and those of the calling block are kept as `split_block` keeps them. A callee with several
/// returns need not obey SPIR-V's structured rules once it is inlined.
void inline_call(Program& program, FunctionId caller, BlockId block, size_t instruction);

} // namespace ravel::ir

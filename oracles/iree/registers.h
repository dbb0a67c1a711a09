#pragma once

#include "oracles/outcome.h"

namespace ravel::iree {

/// Looks for faults of IREE's register allocator in a module that iree-compile printed as `annotated-mlir-text`.
/// It reads all the code, whether a lane runs it or not. It knows two rules, so a pass proves nothing.
///
/// - An edge's moves run in order. None may read a register of which an earlier one has overwritten a part.
/// - A block's argument may not share a register with a value that is live into the block.
oracles::Outcome check_registers(std::string_view annotated);

} // namespace ravel::iree

#pragma once

#include "pipeline/vm/bytecode.h"
#include "support/result.h"

namespace ravel::vm {

/// Accepts a module only if no run of it can go out of bounds, read an unset register or use a moved reference.
///
/// Bounds: targets, callees and immediates are in range, indexes are masked, and no function falls off its end. A frame
/// is as large as the registers that its function names.
/// Types: a register has one type, so one pass checks each instruction, call and return, reachable or not.
/// Flow: a register counts as set where it is set on every path from the function's start, and a move unsets it. That
/// holds for any run by induction over its steps, since a callee cannot touch its caller's registers.
///
/// It does not promise that a run ends, or stays within the VM's limits: the VM stops those that do not.
/// An error starts with the place, as in `@1, instruction 7:`.
Result<> verify(const Module& module);

} // namespace ravel::vm

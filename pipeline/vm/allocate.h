#pragma once

#include "pipeline/vm/layout.h"
#include "pipeline/vm/liveness.h"

namespace ravel::vm {

/// This limit leaves room in each bank for a scratch register and for a yielded value.
constexpr uint32_t max_allocated_registers = max_bank_registers - 2;

struct Allocation {
  /// Each value's register. It is meaningless for an unused parameter of any block but the first, and in blocks that
  /// cannot be reached.
  IndexVector<ir::ValueId, Register> registers;
  PerBank<uint32_t> bank_sizes;
};

/// Gives each value one register for its whole life. In SSA form, a value can interfere only with those that are live
/// where it is defined, so one greedy pass in dominance order needs no more registers than there are values live at
/// once. A parameter and its arguments share a register where it is free.
Result<Allocation> allocate_registers(const ir::Function& function, const Liveness& liveness);

} // namespace ravel::vm

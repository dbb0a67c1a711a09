#pragma once

// What surrounds a float row, on the scalar unit and the vector unit alike: modifiers, the wave's mode, and the error
// of an approximate instruction.

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {

/// Turns the name of a form that only changes where the operands come from into that of its row, and adds the operand
/// that it implies.
void to_plain_form(std::string& name, std::vector<Operand>& operands);

/// Takes `clamp` and the output modifier, if the operation's row is a float row.
void take_float_modifiers(Statement& statement, Operation& operation);

/// One lane's result. In a mode that is not modelled, it stops the wave as unsupported.
Computed compute_float(Wave& wave, const Operation& operation, uint32_t lane);

} // namespace ravel::amdgpu

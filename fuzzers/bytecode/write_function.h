#pragma once

#include "fuzzers/bytecode/style.h"

namespace ravel::fuzzers {

/// Adds the style's functions to a module, with their signatures and no code.
void declare_functions(vm::Module& module, const BytecodeStyle& style, Choices& choices);

/// Writes valid code for one of those functions.
///
/// The code is a row of segments. Each assumes a random set of registers, which whatever leads to it sets first. So
/// there are forms that the compiler never emits: a register with many assignments, a reference held on only some
/// paths or left for the VM to sweep, a jump to the first or to the next instruction, and code that nothing reaches.
/// Most cycles and all recursion count down a register, so most modules finish.
void write_function(vm::Module& module, ir::FunctionId id, const BytecodeStyle& style, Choices& choices);

/// Multiplies the number of every register, which leaves gaps in the frames.
void spread_registers(vm::Module& module, uint32_t stride);

} // namespace ravel::fuzzers

#pragma once

#include "fuzzers/generators/generate.h"

namespace ravel::fuzzers {

/// One edit of a verified case, at a place that is drawn. The case verifies afterwards, but its lanes need not finish
/// and its declarations need not obey SPIR-V's rules. An edit that finds no place changes nothing, and returns false.
using Edit = bool(ir::Case& subject, Choices& choices);

Edit retarget_edge;
/// Adds an edge that some lanes take, each a few times at most.
Edit add_edge;
Edit remove_edge;
/// Adds an edge into a natural loop that passes its header by.
Edit make_irreducible;
/// Adds a yield of some integer, in the middle of a block.
Edit insert_yield;
/// Swaps an op for one with the same types, swaps two operands, or changes an immediate: a constant, a copy's spelling,
/// a combiner, or the members that an `extract`, an `insert` or a `shuffle` picks.
Edit change_instruction;
/// Removes an instruction. Its results become zero wherever they are read.
Edit remove_instruction;
/// Adds a wave op, but only to a case that has a wave size.
Edit add_wave_op;
Edit change_inputs;
Edit change_launch;

// The edits from here on keep every trace as it is.
Edit split_edge;
/// Passes one argument of an edge through a copy.
Edit copy_argument;
/// Passes some of a block's parameters together, as one vector or struct.
Edit pack_parameters;
/// Moves a block and all that it dominates to a new function.
Edit outline_region;
Edit inline_call;

/// Calls a copy of the donor's program from the host's entry function, and emits its result.
void splice(ir::Case& host, const ir::Case& donor, Choices& choices);

/// Draws a function, with a chance in proportion to its number of blocks.
ir::FunctionId any_function(const ir::Program& program, Choices& choices);
/// Draws a block that has a path from the function's start.
ir::BlockId any_block(const ir::Function& function, Choices& choices);

} // namespace ravel::fuzzers

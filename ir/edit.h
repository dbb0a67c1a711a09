#pragma once

#include "ir/program.h"

namespace ravel::ir {

/// Appends an op that has one result, and returns that new value.
ValueId append(Function& function, BlockId block, Op op, Type result, std::vector<ValueId> operands = {},
               uint64_t immediate = 0);
/// Appends a constant of any type. A vector has the bits in each element, and an aggregate is zero whatever they are.
ValueId append_constant(Function& function, BlockId block, Type type, uint64_t bits);
ValueId add_parameter(Function& function, BlockId block, Type type);

/// Puts a new empty block on an edge, and returns it. The arguments move to the new block's edge.
BlockId split_edge(Function& function, BlockId from, size_t edge);
/// Moves the instructions from `position` on, the terminator and a selection's declaration to a new block, which the
/// old one branches to and which is returned. A loop's declaration stays with its header.
BlockId split_block(Function& function, BlockId block, size_t position);

/// Keeps the blocks in `order`, which starts with the entry block and has the target of each of their edges.
/// A declaration that names a dropped block is dropped.
void reorder_blocks(Function& function, std::span<const BlockId> order);
/// Drops the blocks that no edge or declaration leads to from the entry block.
void remove_unreachable_blocks(Function& function);
/// Drops the functions that the entry function cannot get to.
void remove_unreachable_functions(Program& program);
bool has_declarations(const Program& program);

/// Numbers the values in the order of their definitions, as the parser does, and drops unused numbers. Afterwards a
/// program equals what its text parses to. Every value that is used must have a definition.
void renumber_values(Function& function);
void renumber_values(Program& program);

} // namespace ravel::ir

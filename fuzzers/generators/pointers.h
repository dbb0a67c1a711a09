#pragma once

#include "fuzzers/generators/values.h"

// How `Values` makes pointers and reads and writes through them.
//
// Every pointer that is passed on lies in the second quarter of its memory, at a multiple of the swarm's alignment. An
// access adds a constant, which may be negative, and which keeps it in bounds from anywhere in that quarter.

namespace ravel::fuzzers {

ir::ValueId pointer_constant(Values& values, ir::Type type);
ir::ValueId pointer_expression(Values& values, ir::Type type, bool uniform);
ir::ValueId word_to_pointer(Values& values, ir::ValueId word, ir::Type type);

/// Reads some word or vector of words near the pointer.
ir::ValueId read_through(Values& values, ir::ValueId pointer);
/// Reads a word or a vector of words of this type, through some pointer.
ir::ValueId read_anywhere(Values& values, ir::Type type, bool uniform);

/// Adds a statement that reads through a pointer, writes through one, or does both.
void write_pointer_access(Values& values);
/// Mixes some of the memory that may have been written into the result, so that a wrong write shows.
void hash_memories(Values& values);

} // namespace ravel::fuzzers

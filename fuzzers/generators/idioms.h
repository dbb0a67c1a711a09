#pragma once

#include "fuzzers/generators/values.h"

// The patterns of integer arithmetic that people write and that compilers match. Random expressions seldom form them.

namespace ravel::fuzzers {

/// Writes an idiom that gives a word or a vector of words, using the ops that the swarm has.
ir::ValueId idiom(Values& values, ir::Type type, bool uniform);

/// A constant of the kind that such patterns have: a count of whole bytes, a mask of bytes, or a narrower type's limit.
uint64_t telling_bits(ir::Type type, Choices& choices);

} // namespace ravel::fuzzers

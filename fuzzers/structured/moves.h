#pragma once

#include "ir/program.h"
#include "support/choices.h"

namespace ravel::fuzzers {

/// Moves, adds or drops one edge or declaration of a skeleton, with no regard for SPIR-V's rules. No edge comes to lead
/// to the first block. A new declaration may bring a new block. Only a skeleton of one block stays as it is.
void move_something(ir::Function& skeleton, Choices& choices);

} // namespace ravel::fuzzers

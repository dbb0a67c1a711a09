#pragma once

#include "fuzzers/generators/insertion.h"

// Ways to add wave ops to a case that has a wave size. The caller checks that the case is still valid.

namespace ravel::fuzzers {

/// Sends one of the block's values through a `wave_echo`. That changes no trace. Returns false if the block has no
/// integer value.
bool add_echo(ir::Function& function, ir::BlockId id, Choices& choices);

/// Adds an exact wave op, whose result is emitted or steers what follows. `wide` says whether the target has `i64`.
void add_exact_op(Insertion& at, uint32_t wave_size, bool wide, Choices& choices);

} // namespace ravel::fuzzers

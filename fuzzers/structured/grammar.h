#pragma once

#include "ir/program.h"
#include "support/choices.h"

namespace ravel::fuzzers {

/// A skeleton of at most `blocks` blocks, and nearly that many, whose declarations are valid once its blocks are put in
/// order. It may have no way to a return, and blocks that not even a declaration leads to.
ir::Function declared_skeleton(uint32_t blocks, bool switches, bool loops, Choices& choices);

} // namespace ravel::fuzzers

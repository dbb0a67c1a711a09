#pragma once

#include "ir/program.h"

namespace ravel::triage {

/// A hash that two programs share if they differ only in names, in the order of blocks, instructions, edges and
/// parameters, and in their constants.
///
/// Each value and block starts with a colour for what it is, and takes in its neighbours' colours for some rounds. So
/// two programs that differ only far from any other difference could collide, but reduced cases are too small for that.
uint64_t fingerprint(const ir::Program& program);

} // namespace ravel::triage

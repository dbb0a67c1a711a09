#pragma once

#include "ir/case.h"

namespace ravel::fuzzers {

/// The blocks of a new first function in which the whole group is together, by every rule of reconvergence.
struct Rounds {
  ir::BlockId first;
  ir::BlockId last;
  /// The block that holds the call of the old first function.
  ir::BlockId call;
};

/// Puts a function in front that calls the old first one `count` times, in a loop if that is more than once, and
/// returns a mix of its results. So barriers have a place whatever the old graph is.
Rounds run_in_rounds(ir::Case& subject, uint32_t count, bool declared);

} // namespace ravel::fuzzers

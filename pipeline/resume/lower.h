#pragma once

#include "ir/program.h"
#include "support/result.h"

namespace ravel::resume {

/// Removes every yield, for targets that cannot suspend. Traces stay the same.
///
/// A function that may yield becomes a step function. It takes a resume point and its frame, which is every value that
/// lives across a suspension, and dispatches on the point in a dedicated entry block. To suspend it returns the next
/// point, the yielded value and the frame; a caller's frame holds its suspended callee's. The entry function drives:
/// it records each suspension with `yielded` and goes round to its dispatch again.
///
/// A program without yields is returned unchanged. A function that changes loses its declarations, since the dispatch
/// jumps into its constructs. It is an error if a recursive function may yield (see `Limits::recursive_yields`), or if
/// a frame would pass `max_frame_values`. The error holds no figure from the program, so that it can be counted.
Result<ir::Program> lower(ir::Program program);

constexpr size_t max_frame_values = 4096;

} // namespace ravel::resume

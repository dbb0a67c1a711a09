#pragma once

#include "ir/program.h"
#include "support/result.h"

namespace ravel::resume {

/// Where the values that live across a suspension are kept.
enum class Storage : uint8_t {
  /// They are arguments and results of the step functions. Each value needs a phi at each resume point.
  Values,
  /// They are in the program's frame, so that the size of the output is linear in that of the input.
  Memory,
};

/// Removes every yield, for targets that cannot suspend. Traces stay the same.
///
/// A function that may yield becomes a step function, from frame to frame, which dispatches on the resume
/// point in a dedicated entry block. A yield becomes `yielded` and a return with what lives across it; a caller then
/// suspends too, with its callee's frame inside its own. The entry function has nobody to return to, so it goes round
/// to its own dispatch.
///
/// A program without yields is returned unchanged. A function that changes loses its declarations, since the dispatch
/// jumps into its constructs. It is an error if a recursive function may yield (see `Limits::recursive_yields`), or if
/// a frame of values would pass `max_frame_values`. The error holds no figure from the program, so that it can be
/// counted.
Result<ir::Program> lower(ir::Program program, Storage storage = Storage::Values);

constexpr size_t max_frame_values = 4096;

} // namespace ravel::resume

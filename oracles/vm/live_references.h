#pragma once

#include "ir/case.h"

namespace ravel::vm {

/// What the boxes of some references hold, sorted, with one entry for each reference.
using Contents = std::vector<uint32_t>;

/// For each lane of a valid case, and each of its yields in turn: the references that are statically live at the
/// resume block, and after the call in each caller.
///
/// The values come from the reference interpreter. Liveness is found here, by another method than the compiler's, so
/// that the two can disagree.
std::vector<std::vector<Contents>> live_references_at_yields(const ir::Case& subject,
                                                             std::span<const ir::Trace> traces);

} // namespace ravel::vm

#pragma once

#include "oracles/iree/returned.h"

namespace ravel::iree {

/// Runs an export of a module that the emitter wrote, with no help from IREE. That tells a fault of the emitter from
/// one of IREE. It knows only the ops that the emitter uses, and takes their meanings from IREE's runtime rather
/// than from the op table.
OrOutcome<Returned> evaluate(std::string_view mlir, std::string_view function, uint64_t steps);

} // namespace ravel::iree

#pragma once

#include "oracles/artifact.h"
#include "oracles/triage/entry_shapes.h"

namespace ravel::llvm_ir {

/// The shapes of a module that earlier passes often bring: `triage::entry_shapes`, and `copy-feeds-phi` for an
/// extraction or an id, which cost as little as a copy.
ir::ShapeSet input_shapes(const oracles::Artifact& module);

} // namespace ravel::llvm_ir

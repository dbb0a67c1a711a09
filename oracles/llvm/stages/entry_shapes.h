#pragma once

#include "oracles/artifact.h"
#include "oracles/triage/entry_shapes.h"

namespace ravel::llvm_ir {

/// `triage::entry_shapes`, over the functions of a module.
ir::ShapeSet entry_shapes(const oracles::Artifact& module);

} // namespace ravel::llvm_ir

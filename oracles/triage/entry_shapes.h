#pragma once

#include "ir/shapes.h"
#include "oracles/outcome.h"

namespace ravel::triage {

/// LLVM takes one entry of an irreducible cycle for its header, and nests in it the cycles that avoid that block alone,
/// and so on within those. These are the shapes of entries that it may so meet. Only the edges are read.
ir::ShapeSet entry_shapes(const ir::Function& function);

// Earlier passes may give a graph a shape that its case lacks, as by removing an empty block. So a failure's detail can
// name the shapes of the blamed pass's own input, and they count as the case's.

void add_input_shapes(oracles::Outcome& failure, ir::ShapeSet shapes);
ir::ShapeSet with_input_shapes(ir::ShapeSet shapes, const oracles::Outcome& failure);

} // namespace ravel::triage

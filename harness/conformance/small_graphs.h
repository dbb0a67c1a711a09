#pragma once

#include "ir/case.h"

namespace ravel::harness::conformance {

/// Makes a case of a graph from `ExhaustiveGraphs`. Each lane follows the bits of its input and returns a hash of its
/// path, and the lanes take every pair of consecutive edges from which a return can be reached. A graph with no return
/// is compiled but not run. With `yields`, each block that has one edge suspends.
///
/// The generator is not used, since expectations name these cases and must outlive changes to it.
ir::Case small_graph_case(const ir::Function& graph, bool yields);

} // namespace ravel::harness::conformance

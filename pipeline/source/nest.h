#pragma once

#include "pipeline/source/flow.h"

namespace ravel::source {

/// Lays a graph out along its dominator tree, as `if`, `switch` and endless loops. Each node's code stands once, and
/// every list of statements ends by jumping. An edge whose target does not stand in its place is a `goto`, and a back
/// edge is one to the end of its loop's body. In a reducible graph, each `goto` leads to a later label of a list round
/// it, or from the end of one case to the start of the next.
Statements nest(Flow flow);

} // namespace ravel::source

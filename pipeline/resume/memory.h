#pragma once

#include "ir/program.h"

namespace ravel::resume {

/// Leaves no value live into any of the `resumes` blocks, none of which has a parameter. Each value that was live there
/// gets a new slot of `frame`: it is saved where it is defined, and restored in each other block that uses it. A
/// constant is made again there instead. One slot is enough, since a function that may yield is never active twice at
/// once.
void keep_in_memory(ir::Function& function, const IndexVector<ir::BlockId, bool>& resumes,
                    std::vector<ir::Type>& frame);

} // namespace ravel::resume

#pragma once

#include "pipeline/vm/layout.h"

namespace ravel::vm {

struct UnsetRead {
  uint32_t position = 0;
  Register reg;
};

/// Finds an operand that some path from the function's start reaches with its register unset or moved.
std::optional<UnsetRead> find_unset_read(const Function& function, const FrameLayout& frame, const BasicBlocks& blocks);

} // namespace ravel::vm

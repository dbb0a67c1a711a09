#pragma once

#include "ir/program.h"

namespace ravel::spirv::emitter {

/// Every block, each after its dominators, as SPIR-V demands. Within that, the order is the case's own, or else the
/// usual one: a header, its body, its continue construct, then its merge block.
std::vector<ir::BlockId> block_order(const ir::Function& function, bool case_order);

} // namespace ravel::spirv::emitter

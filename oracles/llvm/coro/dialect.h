#pragma once

#include "oracles/llvm/toolchain/toolchain.h"
#include "pipeline/llvm/coroutine.h"

namespace ravel::coro {

/// Tries each spelling of the coroutine intrinsics on the build, the newest first. The error says that the build takes
/// none.
oracles::OrUnavailable<llvm_ir::CoroutineDialect> find_dialect(const llvm_ir::Toolchain& toolchain);

} // namespace ravel::coro

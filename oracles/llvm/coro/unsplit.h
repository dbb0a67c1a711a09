#pragma once

#include <string>
#include <string_view>

namespace ravel::coro {

/// A module from `emit_coroutines`, with plain functions standing in for the coroutine intrinsics. Compiled without
/// optimisation, it runs with none of LLVM's coroutine passes, so it tells whether the module itself is right.
///
/// The suspended coroutines of a lane form one chain of calls. So each can stay where it is on the stack, below a gap
/// in which its caller goes on, and control passes between them by long jumps.
std::string without_coroutine_passes(std::string_view module);

} // namespace ravel::coro

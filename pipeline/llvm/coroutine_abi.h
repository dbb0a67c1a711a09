#pragma once

#include "pipeline/llvm/coroutine.h"

namespace ravel::llvm_ir {

/// The IR of one lowering's protocol, as format strings. `{n}` numbers a site, so that its names are its own.
///
/// A call to a coroutine returns a `{step}`, through which the caller drives it. Results go through a pointer.
struct CoroutineAbi {
  std::string_view step;
  std::string_view declarations;
  /// Whether the caller lends its callee a buffer, as the first argument.
  bool lends_buffer;
  /// Whether the optimizer must be kept from looking into a coroutine from its callers. Such a coroutine is `noinline`,
  /// and is called through `llvm.coro.prepare.retcon`: until it is split, it seems never to return.
  bool hidden;

  /// The code that starts a coroutine. It follows the stack slots of the entry block.
  std::string_view open;
  /// Hands out `{value}`, and goes on at `{resume}` or `{abort}`.
  std::string_view suspend;
  /// The blocks `finish` and `cleanup`. A return leads to `finish`, which runs `{last}`. `{end}` calls `llvm.coro.end`.
  std::string_view close;

  // The remaining texts are for the caller. Each reads `%step{n}`, and the buffer at `%buffer{n}`.

  /// Defines `%done{n}`, which says whether the callee has returned.
  std::string_view done;
  /// Defines `%yielded{n}`, the value that the callee handed out.
  std::string_view yielded;
  /// Resumes the callee, and defines `%next{n}`, the step that follows.
  std::string_view resume;
  /// `abort` destroys a callee that stands at a yield, and `dispose` one that is done.
  std::string_view abort;
  std::string_view dispose;
};

/// The size of a lent buffer: small frames fit, and others go to the heap.
constexpr uint32_t lent_buffer_bytes = 32;

CoroutineAbi coroutine_abi(Lowering lowering);

} // namespace ravel::llvm_ir

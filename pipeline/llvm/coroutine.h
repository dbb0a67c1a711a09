#pragma once

#include "pipeline/llvm/function_writer.h"

namespace ravel::llvm_ir {

/// Which of LLVM's lowerings the coroutines ask for.
enum class Lowering : uint8_t {
  /// Switched resume, with every frame on the heap.
  Switch,
  /// Switched resume, where `llvm.coro.alloc` lets the optimizer put a callee's frame in its caller's.
  Elidable,
  /// As `Elidable`, and each direct call promises with `coro_elide_safe` that this is safe.
  Annotated,
  /// Returned continuations.
  Retcon,
};

/// How the LLVM that will read a module spells coroutines. The defaults are those of the newest releases.
struct CoroutineDialect {
  /// `llvm.coro.end` has taken a token since release 18, and has returned nothing since 22.
  bool end_takes_token = true;
  bool end_returns_void = true;
  /// The attribute `coro_elide_safe` came with release 20.
  bool has_elide_safe = true;
};

struct CoroutineOptions {
  Lowering lowering = Lowering::Switch;
  Values values = Values::Phis;
  /// Callees are external and `noinline`, so they keep the C convention and all their arguments.
  bool opaque_callees = false;
  /// How many probes the entry coroutine takes.
  uint32_t probes = 0;
  CoroutineDialect dialect;
};

/// An argument of the entry coroutine that the case does not use. The coroutine only reports it.
struct Probe {
  explicit Probe(uint32_t position);
  uint64_t value(uint32_t lane) const { return (factor * (uint64_t{lane} + 1)) & (~uint64_t{0} >> (64 - bits)); }

  uint64_t factor;
  uint32_t bits;
  /// Whether the probe is first used as the coroutine returns, and so after its yields. Otherwise it is used as the
  /// coroutine starts.
  bool late;
};

/// What a module tells `@report`.
enum class Report : char {
  Probe = 'a',
  Emit = 'e',
  Yield = 'y',
  Result = 'r',
  /// The coroutine was destroyed at a yield. The value is that yield's.
  Destroyed = 'd',
};

/// The size of a fiber, which is the memory in which the entry points keep one lane.
constexpr uint32_t fiber_bytes = 64;
/// The alignment of a fiber, and of what `@allocate` returns.
constexpr uint32_t frame_alignment = 16;

/// A verified case as coroutines, for any target: the caller adds the triple and layout. A function that may yield is
/// a coroutine, which its caller drives, passing each yield on. The module defines:
///
///     i1 @begin(ptr fiber, ptr input, i32 lane)  runs a lane to its first yield, or to its end
///     i1 @await(ptr fiber)                       runs it on. Both return whether it stands at a yield
///     void @destroy(ptr fiber)                   ends it, at a yield or after its end
///
/// It needs `ptr @allocate(i32 bytes)`, `void @release(ptr)`, which ignores null, and `void @report(i32, i64)`.
std::string emit_coroutines(const ir::Case& subject, const CoroutineOptions& options);

} // namespace ravel::llvm_ir

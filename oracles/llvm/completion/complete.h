// Many tests were never meant to run: they branch on `undef`, store to `poison` or null, or do nothing that shows.
// *Completing* such a module makes each of those operands a new parameter, whose value the search for inputs chooses. A
// pointer that is loaded from made-up memory comes from a new parameter too.
//
// Why that gives no false failure: the completed module is a program of its own. The compiler is given it, and its
// output is compared with it, so nothing rests on what the compiler may do with the module as it was written.
#pragma once

#include "oracles/artifact.h"

#include <optional>

namespace ravel::llvm_ir {

/// What the module is completed for.
enum class Use : uint8_t {
  /// The module is to be launched on AMDGPU. New parameters are of types that a launch can pass, and inline assembly is
  /// emptied.
  Kernels,
  /// The module is to be compared function by function. A function that has no effect, or never returns, is made to
  /// call a declared function in each block that it enters. Inline assembly, and intrinsics on images and buffers,
  /// become declared functions too.
  Functions,
};

struct Completed {
  std::string text;
  /// Whether some function now reports each block that it enters.
  bool tells_path = false;
};

/// The completed module. It is absent if the module lacks nothing, or cannot be read.
std::optional<Completed> complete(const oracles::Artifact& module, Use use);

} // namespace ravel::llvm_ir

#pragma once

#include "pipeline/buffers.h"

namespace ravel::source {

enum class Language : uint8_t {
  /// OpenCL C 1.2: `kernel void test(global uint *inputs, global uint *outputs)`.
  OpenCl,
  /// A compute shader in Vulkan's GLSL 4.50, with the two buffers at bindings 0 and 1.
  Glsl,
};

constexpr std::string_view kernel_name = "test";

/// How the code goes on after an arm of an `if` that jumps away.
enum class Style : uint8_t {
  /// The other arm follows the `if`.
  Flat,
  /// The other arm is its `else`.
  Nested,
};

struct EmitOptions {
  Language language = Language::OpenCl;
  Style style = Style::Flat;
  /// If set, plain stores take the place of the trace.
  pipeline::PlainOutput* plain = nullptr;
};

/// The limits on cases that can be written in the language, assuming that yields are lowered with their frame in
/// values.
ir::Limits limits(Language language);

/// A case as source code that reads like a person's, over the buffers of pipeline/buffers.h. The code has no behaviour
/// that its language leaves undefined. The case must be verified, be within `limits`, and have no `yield`.
///
/// Where a graph does not fit `if`, loops and `switch`, OpenCL C has `goto`, and GLSL has flags and state variables.
/// Declarations of merge blocks are ignored, and so is code that no path leads to.
std::string emit(const ir::Case& subject, const EmitOptions& options);

} // namespace ravel::source

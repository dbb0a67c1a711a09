#pragma once

#include "pipeline/spirv/validator/module.h"

#include <map>

namespace ravel::spirv {

/// Upper bounds on what a module becomes in a compiler that inlines every call. They saturate.
struct Extent {
  uint32_t instructions = 0;
  /// The depth of constructs. A compiler with only `if` and `loop` wraps whatever follows an early return, a break or
  /// a continue in one more `if`, so each of those counts as a level.
  uint32_t nesting = 0;
  /// The number of loops and switches. Switches count because such a compiler may turn one into a loop.
  uint32_t loops = 0;
  /// For the label of each header of a loop or a switch: 1 for itself, plus 1 for each such construct within it.
  std::map<Id, uint32_t> loops_at;
};

/// The extent of the largest function of a valid module.
Extent measure_extent(const Module& module);

/// Inlining can grow a module exponentially. Beyond this many instructions, a slow compiler is not a hung one.
constexpr uint32_t max_inlined_instructions = 100'000;

} // namespace ravel::spirv

#pragma once

#include <string_view>

namespace ravel::amdgpu {

/// A sequence of instructions that the hardware may run wrongly, and that a compiler must therefore break up.
struct Hazard {
  std::string_view message;
  /// What should have stood before the last instruction.
  std::string_view remedy;
};

} // namespace ravel::amdgpu

#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace ravel::spirv {

/// Names the memory behind one descriptor. Whatever else a shader reads and writes counts as being in sets of its own.
struct Binding {
  /// These sets are for a vertex or a fragment shader. The binding is a location or a built-in, and has four words for
  /// each lane.
  static constexpr uint32_t inputs = UINT32_MAX - 4, outputs = UINT32_MAX - 3, builtin_outputs = UINT32_MAX - 2;
  static constexpr uint32_t words_per_lane = 4;

  uint32_t set = 0;
  uint32_t binding = 0;
  /// The position within an array of descriptors.
  uint32_t element = 0;

  bool is_descriptor() const { return set < inputs; }
  auto operator<=>(const Binding&) const = default;
};

/// A lane's first word here becomes 1 if the lane's fragment is discarded.
constexpr Binding discards{UINT32_MAX - 1, 0};
constexpr Binding push_constants{UINT32_MAX, 0};

/// A binding in words, as in `set 0, binding 1`.
std::string in_words(Binding binding);

} // namespace ravel::spirv

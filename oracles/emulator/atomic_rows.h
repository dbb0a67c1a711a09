#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ravel::amdgpu {

/// What an atomic makes of a word of memory, in every address space and in both widths.
struct AtomicRow {
  /// Each input is extended with zeros.
  struct Inputs {
    uint64_t old = 0;
    uint64_t data = 0;
    /// The word to compare with, for a row that compares.
    uint64_t expected = 0;
    uint32_t bits = 32;
  };

  /// The row's names, with blanks between them, and without the width: `min_i` is `ds_min_i32` and
  /// `global_atomic_min_i64`. Up to gfx10, atomics outside LDS have names with no type, such as `smin`.
  std::string_view names;
  /// Gives the new word, or nothing for inputs on which the chips and the address spaces differ.
  std::optional<uint64_t> (*apply)(Inputs) = nullptr;
  bool compares = false;
};

std::span<const AtomicRow> atomic_rows();

} // namespace ravel::amdgpu

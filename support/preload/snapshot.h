#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ravel::preload {

/// A copy of this process's private writable memory, stack and heap included.
///
/// The snapshot itself, and the stack of whoever calls it, must lie in a shared mapping, which it leaves alone. It
/// allocates nothing, since restoring overwrites the allocator.
class Snapshot {
public:
  /// Makes the copy. Returns false if there is too much to copy, as under a sanitizer.
  bool take();
  /// Puts every byte back, and unmaps what has been mapped since. Fails if an older mapping has gone or changed.
  bool restore();

private:
  struct Range {
    uintptr_t start;
    uintptr_t end;

    size_t size() const { return end - start; }
  };
  struct Mapping : Range {
    /// The permissions, as in `rw-p`.
    std::array<char, 4> access;
    uint64_t inode;
    bool is_stack;
  };
  static constexpr size_t max_mappings = 1024;
  using Mappings = std::array<Mapping, max_mappings>;

  /// Lists this process's mappings. Returns how many there are, or zero if they do not fit.
  size_t read_mappings(Mappings& into);
  bool restore_mappings();

  Mappings then_;
  size_t mapping_count_;
  Mappings now_;
  std::array<char, 256 * max_mappings> listing_;
  std::array<Range, max_mappings + 1> saved_;
  size_t saved_count_;
  const char* copy_;
  uintptr_t heap_end_;
};

} // namespace ravel::preload

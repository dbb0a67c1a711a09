#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace ravel::amdgpu {

/// Finds out whether the waves of a group share a word that one of them writes. If they do not, their order cannot
/// matter, and no other order need be tried.
class Footprints {
public:
  void start_group() { ++group_; }
  /// Notes an access to one of the device's memories, which the caller numbers. Returns whether it shows that waves
  /// share a word which one of them writes.
  bool overlap(size_t memory, uint64_t offset, uint32_t bytes, uint32_t wave, bool is_store);

private:
  struct Word {
    /// The last group that used the word. The other members describe only that group's accesses.
    uint32_t group = 0;
    uint16_t first_wave = 0;
    bool shared = false;
    bool written = false;
  };
  /// Each page is made at its first use, since most of a buffer of traces is never reached.
  static constexpr size_t page_words = 64;
  using Page = std::array<Word, page_words>;

  uint32_t group_ = 0;
  std::vector<std::vector<std::unique_ptr<Page>>> memories_;
};

} // namespace ravel::amdgpu

#pragma once

#include "oracles/llvm/evaluator/kernel.h"

#include <unordered_map>

namespace ravel::amdgpu {

/// Watches the evaluator's lanes, and tells whether the order in which they run could matter: whether one writes a
/// byte that another reads or writes.
class RaceDetector {
public:
  void observe(const llvm_ir::Access& access) {
    for (uint32_t n = 0; n < access.size; ++n) {
      Byte& byte = bytes_.try_emplace(key(access.buffer, access.offset + n), access.lane).first->second;
      byte.shared |= byte.lane != access.lane;
      byte.written |= access.writes;
      raced_ |= byte.shared && byte.written;
    }
  }

  bool raced() const { return raced_; }
  /// The first lane that touched a byte, if any did.
  std::optional<uint32_t> lane(uint32_t buffer, uint32_t offset) const {
    const auto found = bytes_.find(key(buffer, offset));
    return found == bytes_.end() ? std::nullopt : std::optional(found->second.lane);
  }

private:
  struct Byte {
    uint32_t lane;
    bool shared = false;
    bool written = false;

    explicit Byte(uint32_t first_lane) : lane(first_lane) {}
  };
  static uint64_t key(uint32_t buffer, uint32_t offset) { return (uint64_t{buffer} << 32) | offset; }

  std::unordered_map<uint64_t, Byte> bytes_;
  bool raced_ = false;
};

} // namespace ravel::amdgpu

#pragma once

#include "ir/case.h"
#include "ir/cell.h"

namespace ravel::ir {

/// What a lane's global memory holds at first.
std::vector<uint32_t> first_global_words(const Case& subject, uint32_t lane);

/// The memories that one lane's pointers reach. A pointer is its bits and its type.
class LaneMemory {
public:
  void reset(const Case& subject, uint32_t lane);

  std::span<Cell> array() { return array_; }

  /// Moves a pointer by a number of bytes. Returns nothing if the old or the new pointer lies before the start of its
  /// memory or beyond its end.
  std::optional<uint64_t> advance(uint64_t pointer, Type type, int64_t bytes);
  /// Whether the bytes lie in the memory, at a multiple of `alignment`.
  bool allows(uint64_t pointer, Type type, size_t bytes, uint64_t alignment);

  /// `allows` must have accepted the access. `read` returns whether a word that it read holds poison.
  bool read(uint64_t pointer, Type type, std::span<uint8_t> bytes);
  void write(uint64_t pointer, Type type, std::span<const uint8_t> bytes);

private:
  struct Place {
    std::vector<Cell>& words;
    uint64_t offset;
  };
  Place find(uint64_t pointer, Type type);

  const Inputs* inputs_ = nullptr;
  std::vector<Cell> array_;
  std::vector<Cell> global_;
  /// A copy of the uniform inputs, made when a pointer first leads to them.
  std::vector<Cell> uniform_;
};

} // namespace ravel::ir

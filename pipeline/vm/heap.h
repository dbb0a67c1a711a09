#pragma once

#include "support/assert.h"
#include "support/index.h"

#include <optional>

namespace ravel::vm {

/// Identifies a box. An unset `ref` register holds `None`.
enum class BoxId : uint32_t { None };

constexpr uint32_t max_boxes = 1U << 24;

/// Boxes with counted owners, for any number of fibers. The heap must outlive those fibers.
class Heap {
public:
  explicit Heap(uint32_t capacity = max_boxes) : capacity_(capacity) {}

  /// Makes a box with one owner. Returns nothing if the heap is full.
  std::optional<BoxId> allocate(uint32_t value) {
    if (size() == capacity_)
      return std::nullopt;
    if (free_.empty())
      return boxes_.add({value, 1});
    const BoxId box = free_.back();
    free_.pop_back();
    boxes_[box] = {value, 1};
    return box;
  }
  void retain(BoxId box) {
    RAVEL_ASSERT(owners(box) != 0);
    ++boxes_[box].owners;
  }
  void release(BoxId box) {
    RAVEL_ASSERT(owners(box) != 0);
    if (--boxes_[box].owners == 0)
      free_.push_back(box);
  }
  uint32_t value(BoxId box) const {
    RAVEL_ASSERT(owners(box) != 0);
    return boxes_[box].value;
  }
  uint32_t owners(BoxId box) const { return boxes_[box].owners; }
  /// The number of boxes that have an owner.
  size_t size() const { return boxes_.size() - 1 - free_.size(); }

private:
  struct Box {
    uint32_t value = 0;
    uint32_t owners = 0;
  };
  uint32_t capacity_;
  /// The first box stands for `None`, and never has an owner.
  IndexVector<BoxId, Box> boxes_{Box{}};
  std::vector<BoxId> free_;
};

} // namespace ravel::vm

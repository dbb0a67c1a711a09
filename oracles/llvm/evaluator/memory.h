#pragma once

#include "oracles/llvm/evaluator/cell.h"
#include "support/index.h"

#include <optional>
#include <span>

namespace llvm {
class GlobalValue;
}

namespace ravel::llvm_ir {

enum class Region : uint8_t { Global, Argument, Stack };

/// An `alloca` is dormant outside its lifetime markers, and gone once its function has returned.
enum class Life : uint8_t { Alive, Dormant, Gone };

/// Every object starts at a multiple of this.
constexpr uint64_t page_bytes = 4096;

/// What a byte was stored as.
struct Origin {
  /// The object and the loan of the pointer that the byte is part of.
  ObjectId object = ObjectId::None;
  LoanId loan = LoanId::None;
  /// How many of the byte's bits were stored. That is fewer than 8 in the last byte of a type such as `i1`.
  uint8_t bits = 8;

  bool operator==(const Origin&) const = default;
};

struct Object {
  Region region = Region::Global;
  uint64_t base = 0;
  std::vector<uint8_t> bytes;
  /// One taint for each byte, or none while all are defined.
  std::vector<Taint> taints;
  /// One origin for each byte, or none while all are plain bytes.
  std::vector<Origin> origins;
  const llvm::GlobalValue* global = nullptr;
  /// The alignment that the IR states, and so all that a real machine would guarantee.
  uint64_t alignment = page_bytes;
  uint32_t address_space = 0;
  Life life = Life::Alive;
  bool constant = false;
  /// Whether the caller can see it.
  bool visible = false;
  /// Whether it is an internal global that the passes under test must leave as the original does.
  bool is_kept = false;
  /// This is false for a global whose size, initializer or metadata is beyond the evaluator.
  bool known = true;

  /// Reads up to 8 bytes, least significant first.
  Cell read(size_t offset, size_t size) const;
  void write(size_t offset, size_t size, Cell cell);
  void set_taint(size_t offset, size_t size, Taint taint);
  Taint taint(size_t offset) const { return taints.empty() ? Taint::None : taints[offset]; }
  void set_origin(size_t offset, size_t size, Origin origin);
  Origin origin(size_t offset) const { return origins.empty() ? Origin{} : origins[offset]; }
  /// Whether a byte is compared with another run's. An address that only this module can see is not.
  bool is_compared(size_t offset) const { return visible || (is_kept && origin(offset).object == ObjectId::None); }
  /// Whether `size` bytes from an address lie within the object.
  bool holds(uint64_t address, uint64_t size) const {
    return address - base <= bytes.size() && size <= bytes.size() - (address - base);
  }
};

/// One lane's `alloca`s. Released objects stay, so that their storage is used again.
struct Stack {
  std::vector<Object> objects;
  uint32_t live = 0;
};

/// Objects with gaps between them in one space of 31-bit addresses, which pointers of every address space can hold. An
/// argument's address does not depend on the module, so it can be compared between the runs of two modules.
class Memory {
public:
  Memory() : common_(1) {}

  /// A pointer to new zeroed bytes, unless the region is full. The regions must be filled in their order.
  std::optional<Cell> allocate(Region region, uint64_t size, uint32_t address_space = 0,
                               uint64_t alignment = page_bytes);
  /// The object with this id, or the null object if it has been released.
  Object& operator[](ObjectId id) {
    if (is_common(id))
      return common_[index(id)];
    const size_t position = index(id) - common_.size();
    return position < stack.live ? stack.objects[position] : common_[0];
  }
  /// Whether the id means the same object to every lane.
  bool is_common(ObjectId id) const { return index(id) < common_.size(); }
  /// The object that an address lies in or just past. It is for a pointer that is made from bits.
  ObjectId find(uint64_t address) const;

  uint32_t mark() const { return static_cast<uint32_t>(common_.size()) + stack.live; }
  /// Releases the part of the stack that was allocated since `mark`.
  void release(uint32_t mark) { stack.live = std::min(stack.live, mark - static_cast<uint32_t>(common_.size())); }

  /// The stack of the lane that is running. Every lane's stack has the same ids and addresses, as on a GPU.
  Stack stack;

private:
  std::vector<Object> common_;
};

} // namespace ravel::llvm_ir

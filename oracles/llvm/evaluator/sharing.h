// Watches how the lanes of a user's kernel share memory, and tells whether the order in which they run could matter.
//
// One lane's access is *ordered* before another's if a release fence follows it, then both pass a barrier, and then the
// other has an acquire fence. Two accesses to a byte of which one writes, and that are not ordered, are a race unless
// both are atomic. If both are atomic, the byte is *contested*, and the next run leaves open what depends on their
// order. Nor is it a race if both are stores, and the later one leaves the byte as it is: whichever lane comes last
// stores that value, and a lane that reads the byte still races with the others' stores.
//
// Nothing else orders accesses here: not an atomic that releases or acquires, nor a fence with a `one-as` scope. That
// finds races where there are none, and so costs only inputs.
#pragma once

#include "oracles/llvm/evaluator/machine.h"

#include <array>
#include <memory>
#include <unordered_map>

namespace llvm {
class FenceInst;
}

namespace ravel::llvm_ir {

struct Extent {
  ObjectId object = ObjectId::None;
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// What the order of a byte's atomic accesses decides.
enum class Contest : uint8_t {
  None,
  /// The order decides what the accesses read.
  Commuting,
  /// The order also decides what they leave in the byte.
  Ordered,
};

class Sharing {
public:
  explicit Sharing(const ir::Launch& launch) : launch_(launch) {}

  /// Forgets everything but the contests and `has_repeats`.
  void start_run();
  void start_group();

  /// Records the running lane's access to memory that every lane can reach.
  void access(Machine& machine, const llvm::Instruction& instruction, const Extent& extent, bool writes);
  /// This must follow the `access` of a `store`, once the object holds the stored value.
  void stored(const Object& object);
  void fence(uint32_t lane, const llvm::FenceInst& fence);
  void arrive_at_barrier();
  void leave_barrier();
  void wave_barrier(uint32_t first_lane, uint32_t lanes);

  /// The worst of the bytes' contests, as far as they are known.
  Contest contest(const Extent& extent) const;
  /// Whether this run has found a contest that earlier ones had not.
  bool found_contest() const { return found_contest_; }
  bool has_contests() const { return !contests_.empty(); }
  /// Whether lanes have stored one value in no fixed order.
  bool has_repeats() const { return has_repeats_; }
  bool raced() const { return raced_; }
  /// Whether lanes exchanged a value through an object that one of them had as `noalias`.
  bool broke_exclusion() const { return broke_exclusion_; }

private:
  /// Which lanes a fence or an atomic access is for.
  enum class Scope : uint8_t { Lane, Wave, Group, Launch };
  /// Fences are counted separately for each of two scopes, the wave and the group, and for each of global memory and
  /// LDS.
  static constexpr size_t channels = 4;
  using Counts = std::array<uint32_t, channels>;
  /// The release fences that each lane of the group had passed at a barrier.
  using View = std::shared_ptr<const std::vector<Counts>>;

  struct Lane {
    /// The views from the lane's latest barrier, and from its latest barrier before an acquire fence.
    std::array<View, channels> offered;
    std::array<View, channels> acquired;
  };
  struct Use {
    uint32_t lane = 0;
    /// How many release fences the lane had passed before this use, for its wave and for its group.
    std::array<uint32_t, 2> releases{};
    /// This is `Lane` unless the use is atomic.
    Scope scope = Scope::Lane;
    bool exclusive = false;
    /// This is equal, and not zero, for updates whose order does not change what they leave.
    uint64_t update = 0;

    bool operator==(const Use&) const = default;
  };
  /// What a byte held, before a store that is not ordered after another lane's.
  struct Repeat {
    uint64_t offset = 0;
    Cell held;
  };
  struct Byte {
    std::vector<Use> reads;
    std::vector<Use> writes;
  };

  static size_t channel(Scope scope, bool local) { return (scope == Scope::Wave ? 0 : 2) + (local ? 1 : 0); }
  static uint64_t key(ObjectId object, uint64_t offset) { return (uint64_t{index(object)} << 32) | offset; }
  static Scope scope_of(const llvm::Instruction& instruction, bool allow_one_space);
  uint32_t in_group(uint32_t lane) const { return lane % launch_.lanes_per_group(); }
  Scope least_common_scope(uint32_t a, uint32_t b) const;
  bool is_ordered(const Use& earlier, const Use& use, bool local) const;
  void check(uint64_t byte, const Use& earlier, const Use& use, bool local, bool both_write);

  ir::Launch launch_;
  std::vector<Lane> lanes_;
  std::vector<Counts> releases_;
  View arrived_;
  std::unordered_map<uint64_t, Byte> global_bytes_;
  std::unordered_map<uint64_t, Byte> local_bytes_;
  std::unordered_map<uint64_t, Contest> contests_;
  std::vector<Repeat> repeats_;
  bool has_repeats_ = false;
  bool found_contest_ = false;
  bool raced_ = false;
  bool broke_exclusion_ = false;
};

} // namespace ravel::llvm_ir

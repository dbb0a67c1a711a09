#pragma once

#include "oracles/emulator/operand.h"

#include <optional>
#include <utility>

namespace ravel::amdgpu {

/// A queue holds the memory instructions that return their data by one path.
enum class Queue : uint8_t {
  /// Vector loads, which finish in order. They are counted by vmcnt, or gfx12's loadcnt. On gfx9 stores take places in
  /// this queue too.
  VectorMemory,
  /// LDS accesses, which finish in order. They are counted by lgkmcnt, or gfx12's dscnt.
  Local,
  /// Scalar loads, which finish in any order, so only a wait for a count of zero proves anything. They are counted by
  /// lgkmcnt, or gfx12's kmcnt.
  Scalar,
  /// From gfx10 on, the stores and the atomics that return nothing. They finish in order, and are counted by vscnt, or
  /// gfx12's storecnt.
  Store,
};
constexpr size_t queue_count = 4;

/// For each queue, how many instructions a wait lets stay in flight.
using WaitLimits = std::array<std::optional<uint8_t>, queue_count>;

/// Which registers still wait for a load. The emulator moves the data at once; this says whether hardware would have.
class WaitCounters {
public:
  /// Takes the next place in a queue.
  void issue(Queue queue) { ++issued_[std::to_underlying(queue)]; }
  /// Notes that the instruction issued last may finish before those ahead of it. While it is in flight, only a wait for
  /// a count of zero proves anything about its queue.
  void may_overtake(Queue queue) { last_unordered_[std::to_underlying(queue)] = issued_[std::to_underlying(queue)]; }
  /// Notes that the instruction issued last loads into these lanes of these registers.
  void expect(Queue queue, const Operand& destination, LaneMask lanes);
  void wait(const WaitLimits& limits);

  uint64_t next_place(Queue queue) const { return issued_[std::to_underlying(queue)] + 1; }
  /// No counter goes beyond 63, so an instruction with that many after it has finished even without a wait.
  bool has_finished(Queue queue, uint64_t place) const {
    return place <= finished_[std::to_underlying(queue)] || place + 63 <= issued_[std::to_underlying(queue)];
  }

  bool any_in_flight() const { return in_flight_; }
  /// Those of `lanes` in which a load has yet to fill the operand. Loads in the queue `behind` land before whatever
  /// follows them in it, so they do not count.
  LaneMask unready_lanes(const Operand& operand, LaneMask lanes, std::optional<Queue> behind) const;

private:
  struct Load {
    uint64_t place = 0;
    LaneMask lanes = 0;
    uint32_t bits = 0;
    Queue queue = Queue::VectorMemory;
  };
  static size_t slot(const Operand& operand) { return operand.number + (operand.is_vector() ? scalar_registers : 0); }

  // Places in each queue, counted from 1.
  std::array<uint64_t, queue_count> issued_{};
  std::array<uint64_t, queue_count> last_load_{};
  std::array<uint64_t, queue_count> last_unordered_{};
  std::array<uint64_t, queue_count> finished_{};
  bool in_flight_ = false;
  /// The latest load into each register.
  std::array<Load, scalar_registers + vector_registers> loads_{};
};

} // namespace ravel::amdgpu

#pragma once

// A barrier orders instructions, and not what they do to memory. So a wave must first wait for its stores and atomics,
// wherever the hardware might let another wave overtake them. This follows LLVM's `SIMemoryLegalizer.cpp` and ACO's
// `aco_insert_waitcnt.cpp`, and asks only for the waits that both insert:
//
// - LDS needs its counter. From gfx10 on, in a group that keeps to one compute unit, it is enough that the instruction
//   has read its registers, which `vm_vsrc(0)` waits for.
// - Global memory needs its counter only if the group spans compute units, which each have their own cache.
//
// The fault is not the missing wait, but another wave's use of the same bytes after the barrier. Caches are not
// modelled, so a missing invalidation does not show.

#include "oracles/emulator/waits.h"

#include <map>
#include <vector>

namespace ravel::amdgpu {

struct Instruction;
struct Wave;

class UnfinishedStores {
public:
  void start_group(uint32_t waves);
  /// Checks a lane's access, which has yet to take its place in a queue, and remembers it if it is a store. LDS has the
  /// addresses of its flat aperture.
  void access(Wave& wave, uint64_t address, uint32_t bytes, bool is_store, uint32_t lane);
  /// Notes that all of the wave's memory instructions have read their registers.
  void sources_read(const Wave& wave);
  /// Notes that the wave has just signalled a barrier, so that its stores still in flight are carried over it.
  void carry_over_barrier(const Wave& wave);

private:
  struct Store {
    uint64_t address = 0;
    uint32_t bytes = 0;
    Queue queue = Queue::Local;
    uint64_t place = 0;
    uint32_t wave = 0;
    /// The lane's number in the whole launch.
    uint32_t lane = 0;
    uint64_t pc = 0;
    const Instruction* instruction = nullptr;
  };

  void check(Wave& wave, uint64_t address, uint32_t bytes, uint32_t lane) const;
  void forget_finished(const Wave& wave);

  /// Each wave's recent stores, some of which may have finished.
  std::vector<std::vector<Store>> recent_;
  /// The stores that were in flight at a barrier, by that barrier's count, and then by the address of each byte.
  std::map<uint32_t, std::map<uint64_t, Store>> carried_;
};

} // namespace ravel::amdgpu

#pragma once

#include "oracles/spirv/evaluator/cell.h"

#include <spirv/unified1/spirv.hpp11>
#include <unordered_map>
#include <vector>

namespace ravel::spirv::evaluator {

/// The lanes that a scope takes in.
enum class Reach : uint8_t { Lane, Subgroup, Group, Device };
Reach reach_of(uint64_t scope);

/// Where a lane runs.
struct Seat {
  uint32_t group = 0;
  uint32_t subgroup = 0;
  /// The lane's index within the subgroup.
  uint32_t index = 0;
};

/// One way to use a word.
struct Access {
  /// `OpLoad`, `OpStore` or an atomic. All the atomics that add or subtract are `OpAtomicIAdd`.
  spv::Op opcode = spv::Op::OpLoad;
  /// A bit for each byte of the word.
  uint8_t bytes = 0xf;
  /// The other members are for an atomic: the lanes for which it is atomic, whether it has two words, and whether its
  /// result is used.
  Reach reach = Reach::Lane;
  bool wide = false;
  bool observes = false;

  bool operator==(const Access&) const = default;
};

/// What follows if nothing orders an access after an earlier one of another lane. The worst comes last.
enum class Clash : uint8_t {
  None,
  /// Atomics of one group leave the same value in any order, but a lane uses what it found there.
  OrderIsSeen,
  /// Atomics do not commute, or a lane uses what it found among those of another group.
  OrderDecides,
  Race,
};

/// Who has used the words of one kind of memory, and which barriers have passed since. Only barriers order accesses
/// here, so lanes that synchronize through atomics are taken to race.
class Accesses {
public:
  /// Records an access. A store that `repeats` what the word holds does not race with other stores.
  Clash record(const Cell& word, const Access& access, const Seat& seat, bool repeats);
  void pass_group_barrier() { ++group_phase_; }
  void pass_subgroup_barrier(uint32_t subgroup) { ++subgroup_phases_[subgroup]; }
  void forget() { uses_.clear(); }

private:
  /// The lanes that have made one kind of access since it was last ordered.
  struct Use {
    /// This stands in for a group, a subgroup or an index once lanes with two different ones have made the access.
    static constexpr uint32_t several = UINT32_MAX;

    Access access;
    Seat seat;
    uint32_t group_phase = 0;
    uint32_t subgroup_phase = 0;

    /// The least scope that holds the lane of `later`, and all the lanes of this use that no barrier orders before it.
    Reach unordered_with(const Use& later) const;
    void add(const Use& later);
  };

  std::unordered_map<const Cell*, std::vector<Use>> uses_;
  uint32_t group_phase_ = 0;
  std::unordered_map<uint32_t, uint32_t> subgroup_phases_;
};

} // namespace ravel::spirv::evaluator

#pragma once

#include <cstdint>

namespace ravel::spirv {

/// Which lanes run a subgroup instruction together, where the module does not say. Each way keeps every promise that
/// the module has, so under `MaximallyReconvergesKHR` they differ only in the cases of a switch.
enum class Meeting : uint8_t {
  /// All the lanes that are in the same iterations of the same loops, and in the same calls, meet.
  Maximal,
  /// Of the lanes that `Maximal` joins, only those meet that came the same way, or have met again at a merge block.
  AtMerges,
  /// No lanes meet outside uniform control flow.
  Least,
  /// As `Maximal`, but a lane that is on its way out of a loop waits for those that leave in later iterations.
  AfterLoops,
};

/// The choices that SPIR-V leaves to an implementation in running a group's lanes.
struct Schedule {
  static constexpr uint32_t ascending = 0, descending = 1;

  /// A power of two, up to 128.
  uint32_t subgroup_size = 32;
  /// The order in which lanes fill the subgroups. Any value but the two above is the seed of a shuffle.
  uint32_t seating = ascending;
  /// The order in which lanes take their turns, with the same values.
  uint32_t turns = ascending;
  Meeting meeting = Meeting::Maximal;
  /// Whether each subgroup runs to the next workgroup barrier before another starts, and no lane waits for others at an
  /// atomic. Otherwise the whole group is in step. It needs `Meeting::Maximal`.
  bool runs_ahead = false;
};

} // namespace ravel::spirv

#pragma once

#include "ir/case.h"

namespace ravel::pipeline {

/// What a target asks of `expand_waves`.
struct WaveTarget {
  /// Whether declarations must stay valid.
  bool structured = false;
  /// Whether the target has reductions and scans for any set of lanes. Otherwise they become loops over the lanes of a
  /// ballot.
  bool accumulates = false;
  /// For a target without `accumulates`: whether it has reductions, and inclusive scans of a whole wave, for `i32` and
  /// `i64`.
  bool accumulates_words = false;
};

/// Writes each `wave_echo` as its idiom, apart from the two that read a ballot's own bit, and each `atomic_chain` as
/// two atomics. The result is for an emitter alone: it has wave ops under divergence, which the interpreter would
/// refuse.
///
/// The old blocks keep their numbers. Returns nothing if there is nothing to change.
std::optional<ir::Function> expand_waves(const ir::Function& function, const ir::Case& subject,
                                         const WaveTarget& target);

} // namespace ravel::pipeline

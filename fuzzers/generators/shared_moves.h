#pragma once

#include "fuzzers/generators/insertion.h"
#include "ir/case.h"
#include "ir/wave_words.h"

namespace ravel::fuzzers {

/// Ways to use a group's shared memory without a race. The memory has a slot for each lane, and then a few counters:
/// pairs that each take one kind of atomic, and a last pair for the sums of `atomic_chain`.
class SharedMoves {
public:
  /// The fewest lanes that a group may have, since each counter is set up by a lane of its own.
  static constexpr uint32_t least_lanes = 4;

  /// Gives the case its shared memory.
  SharedMoves(ir::Case& subject, ir::Features features, Choices& choices);

  // The next three must be put where the whole group is together.

  /// Gives the slots and the counters their first values. It must come before any other move.
  void set_up(Insertion& at);
  /// Passes values between lanes, with the barriers that this needs.
  void exchange(Insertion& at);
  /// Emits the counters and a slot.
  void show(Insertion& at);

  /// Adds an access that is safe under any divergence.
  void touch(Insertion& at);

private:
  struct Pair {
    ir::Combiner combiner;
    bool chained;
  };

  ir::Term own_slot(Insertion& at) const;
  ir::Term other_slot(Insertion& at);
  void load(Insertion& at, ir::Term position);
  void store_own(Insertion& at) const;
  void atomic(Insertion& at);

  Choices& choices_;
  ir::Dimensions group_size_;
  uint32_t lanes_;
  /// The number of slots, which is also the position of the first counter.
  uint32_t slots_;
  uint32_t counters_;
  ir::Type type_;
  /// Whether, between barriers, any lane may read any slot. If not, each lane may write its own.
  bool reads_anywhere_;
  /// The pairs of counters. There are none if the case has no atomics.
  std::vector<Pair> pairs_;
};

} // namespace ravel::fuzzers

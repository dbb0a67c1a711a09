#pragma once

#include "fuzzers/generators/insertion.h"
#include "ir/case.h"
#include "ir/wave_words.h"

namespace ravel::fuzzers {

/// Ways to use a group's shared memory without a race. It has a slot for each lane, and then a few counters: pairs that
/// each take one kind of atomic, and a last pair for the sums of `atomic_chain`.
class SharedMoves {
public:
  /// The fewest lanes in a group, since each counter is set up by one.
  static constexpr uint32_t least_lanes = 4;

  /// Gives the case its shared memory.
  SharedMoves(ir::Case& subject, ir::Features features, Choices& choices);

  // These three need the whole group.

  /// It must come before any other move.
  void set_up(Insertion& at);
  /// Passes values between lanes, with the barriers that this needs.
  void exchange(Insertion& at);
  /// Emits the counters and a slot.
  void show(Insertion& at);

  /// An access that is safe under any divergence.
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
  /// Also the position of the first counter.
  uint32_t slots_;
  uint32_t counters_;
  ir::Type type_;
  /// Between barriers, either any lane may read any slot, or each may write its own.
  bool reads_anywhere_;
  /// Empty if the case has no atomics.
  std::vector<Pair> pairs_;
};

} // namespace ravel::fuzzers

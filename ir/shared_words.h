#pragma once

#include "ir/lane_runner.h"
#include "ir/wave_words.h"

namespace ravel::ir {

/// One group's shared memory. Between two barriers, a word is used by one lane, or only read, or only changed by
/// atomics of one kind. Then no order of the lanes can change what a load gives, and any other use is refused as a
/// race.
class SharedWords {
public:
  explicit SharedWords(const SharedMemory& memory) : type_(memory.type), words_(memory.words) {}

  /// Performs a lane's load, store or atomic, and returns what the word held before.
  std::expected<Cell, Stop::Reason> access(uint32_t lane, const Question& question);
  void pass_barrier() { ++phase_; }

private:
  /// How a word is accessed. Accesses with equal `Use`s commute, unless they are stores.
  struct Use {
    Op op = Op::SharedLoad;
    Combiner combiner = Combiner::Add;
    /// The position of an `atomic_chain`'s second word, which sums the steps.
    size_t sum = 0;

    bool operator==(const Use&) const = default;
  };
  struct Word {
    std::optional<Cell> value;
    /// The remaining members describe the accesses in this phase, which is the time between two barriers.
    uint64_t phase = 0;
    uint32_t first_lane = 0;
    Use first_use;
    bool several_lanes = false;
    bool ordered = false;
  };

  std::expected<Cell, Stop::Reason> use(Word& word, uint32_t lane, const Use& how, Cell operand);

  Type type_;
  std::vector<Word> words_;
  uint64_t phase_ = 1;
};

} // namespace ravel::ir

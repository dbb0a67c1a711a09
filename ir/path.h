#pragma once

#include "ir/joins.h"
#include "support/hash.h"

namespace ravel::ir {

/// Says which lanes are together. Take the blocks that a lane has entered, and cut out each stretch from a branch to
/// its join: lanes are together just when what remains is the same. This class keeps a hash of what remains.
class Path {
public:
  /// Identifies one stretch. All the lanes that began it together have the same value.
  enum class Stretch : uint64_t {};

  /// A value that is equal for lanes that are together. There is none where the rules leave open which lanes those are.
  std::optional<uint64_t> key() const { return here_.open ? std::nullopt : std::optional(here_.hash); }
  bool is_within(Stretch stretch) const { return std::ranges::count(stretches_, stretch, &Begun::stretch) != 0; }

  /// Notes that the lane leaves a block. Lanes part if their selectors differ, even where the edges have one target.
  void leave(const BlockJoins& joins, uint64_t selector) {
    if (const auto position = joins.heads_loop ? find(*joins.outer) : std::nullopt)
      stretches_.resize(*position + 1);
    for (const std::optional<BlockId>& join : {joins.outer, joins.inner})
      if (join && !find(*join))
        begin(join);
    here_.hash = hash_combine(here_.hash, selector);
  }

  /// Notes that the lane enters a block. Returns the stretch that ends there, if one does.
  std::optional<Stretch> enter(BlockId block, const BlockJoins& joins) {
    const std::optional<size_t> position = find(block);
    const std::optional<Stretch> ended = position ? std::optional(end(*position)) : std::nullopt;
    here_ = {hash_combine(here_.hash, index(block)), here_.open || (joins.open && !ended)};
    return ended;
  }

  void call(FunctionId callee, bool open) {
    begin(std::nullopt);
    here_ = {hash_combine(here_.hash, index(callee)), here_.open || open};
  }

  /// Ends the stretch of the innermost call. Unless `joins` is set, lanes do not rejoin at a return, so the lane's path
  /// through the callee stays in the hash.
  Stretch return_from_call(bool joins) {
    const State inside = here_;
    size_t position = stretches_.size() - 1;
    while (stretches_[position].join)
      --position;
    const Stretch ended = end(position);
    here_ = joins ? State{hash_combine(here_.hash, UINT64_MAX), here_.open} : inside;
    return ended;
  }

private:
  struct State {
    uint64_t hash = 0;
    bool open = false;
  };
  struct Begun {
    /// The block where the stretch ends. A call's stretch has none, since it ends at the return.
    std::optional<BlockId> join;
    State before;
    Stretch stretch;
  };

  void begin(std::optional<BlockId> join) {
    stretches_.push_back({join, here_, Stretch{hash_combine(here_.hash, stretches_.size())}});
  }

  Stretch end(size_t position) {
    const Begun begun = stretches_[position];
    stretches_.resize(position);
    here_ = begun.before;
    return begun.stretch;
  }

  /// The position of the stretch that ends at `join`. It looks only among the stretches of the innermost call.
  std::optional<size_t> find(BlockId join) const {
    for (size_t n = stretches_.size(); n > 0 && stretches_[n - 1].join; --n)
      if (stretches_[n - 1].join == join)
        return n - 1;
    return std::nullopt;
  }

  State here_;
  std::vector<Begun> stretches_;
};

} // namespace ravel::ir

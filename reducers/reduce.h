#pragma once

#include "ir/case.h"

#include <functional>

namespace ravel::reducers {

struct Answer {
  enum class Kind : uint8_t {
    /// It fails as the original does.
    Interesting,
    Passes,
    /// Anything else: another failure, a skip.
    Other,
    /// The reduction is to end now, with the best case so far.
    Stop,
  };
  Kind kind = Kind::Other;
  /// A lane that went wrong, if one is known.
  std::optional<uint32_t> lane;
};

/// Answers for each of some valid cases, which it may try in parallel.
using Predicate = std::function<std::vector<Answer>(std::span<const ir::Case>)>;

/// How many candidates the predicate is given at once. It is asked each time, and the result does not depend on it.
using Width = std::function<uint32_t()>;

inline Width fixed_width(uint32_t width) {
  return [width] { return width; };
}

struct Options {
  Width width = fixed_width(1);
  /// The lane that goes wrong in the original.
  std::optional<uint32_t> lane;
  /// The settings that are one step simpler than those on a case's `oracle` line. No chain of steps may be endless.
  std::function<std::vector<ir::Settings>(const ir::Settings&)> simpler_settings;
  /// Told of each smaller case.
  std::function<void(const ir::Case&)> on_progress;
  uint32_t max_tries = 20'000;
  /// A limit on the instructions of all candidates together, which stands for their time and yet is deterministic.
  uint64_t max_work = UINT64_MAX;
};

struct Reduction {
  ir::Case reduced;
  /// The candidate nearest to it that passed.
  std::optional<ir::Case> passing;
  uint32_t tries = 0;
  /// False if it was stopped, or ran out of tries or work, before a fixed point.
  bool finished = true;
};

/// Shrinks a valid, interesting case until no pass can. Every candidate is verified and run first, so the predicate
/// never sees a case with undefined behaviour.
Reduction reduce(ir::Case subject, const Predicate& predicate, const Options& options = {});

} // namespace ravel::reducers

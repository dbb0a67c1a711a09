#pragma once

#include "ir/case.h"

#include <functional>

namespace ravel::reducers {

struct Answer {
  enum class Kind : uint8_t {
    /// The candidate fails as the original does.
    Interesting,
    Passes,
    /// Anything else happened, such as another failure or a skip.
    Other,
    /// The reduction is to end now, with the best case so far.
    Stop,
  };
  Kind kind = Kind::Other;
  /// A lane that went wrong, if one is known.
  std::optional<uint32_t> lane;
};

/// Gives an answer for each of several valid cases, which it may try in parallel.
using Predicate = std::function<std::vector<Answer>(std::span<const ir::Case>)>;

/// How many candidates the predicate is given at once. The function is called for each batch, and the reduced case does
/// not depend on what it returns.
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
  /// This is called with each smaller case that is adopted.
  std::function<void(const ir::Case&)> on_progress;
  uint32_t max_tries = 20'000;
  /// A limit on the instructions of all candidates together, which stands for their time and yet is deterministic.
  uint64_t max_work = UINT64_MAX;
};

struct Reduction {
  ir::Case reduced;
  /// The passing candidate that is nearest to the reduced case.
  std::optional<ir::Case> passing;
  uint32_t tries = 0;
  /// Whether the reduction reached a fixed point, and was not stopped or out of tries or work before that.
  bool finished = true;
};

/// Shrinks a valid, interesting case until no pass can. Every candidate is verified and run first, so the predicate
/// never sees a case with undefined behaviour.
Reduction reduce(ir::Case subject, const Predicate& predicate, const Options& options = {});

} // namespace ravel::reducers

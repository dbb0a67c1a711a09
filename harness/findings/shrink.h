#pragma once

#include "harness/findings/finding.h"
#include "harness/workers/workers.h"
#include "reducers/reduce.h"

namespace ravel::harness {

struct ShrinkOptions {
  reducers::Width width = reducers::fixed_width(1);
  /// Limits the reduction's work, as `reducers::Options` describes.
  uint64_t max_work = UINT64_MAX;
  std::function<void(const ir::Case&)> on_progress;
  /// Whether a candidate that fails as the original does may take its place. Left out, any may.
  std::function<bool(const Failure&)> accepts;
};

/// Gives the same failure for another case, whose `oracle` line supplies the settings.
Failure with_case(Failure original, const ir::Case& subject);

/// Reduces the case of a failure, and its settings, to one with the same kind, blame and normalised message.
reducers::Reduction shrink(Workers& workers, const Failure& original, ir::Case subject, const ShrinkOptions& options);

} // namespace ravel::harness

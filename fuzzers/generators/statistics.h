#pragma once

#include "fuzzers/generators/generate.h"
#include "fuzzers/generators/patterns.h"

#include <map>

namespace ravel::fuzzers {

/// What a run of the generator reaches. Shares are from 0 to 1, and are means over the cases.
class Statistics {
public:
  /// Analyses and runs the case. `choices` picks the instructions whose results are inverted.
  void add(const Generated& generated, Choices& choices);

  size_t cases() const { return blocks_.size(); }
  double share(ir::Shape shape) const;
  double share(Pattern pattern) const { return mean(patterns_[std::to_underlying(pattern)]); }
  double share(ir::Feature feature) const { return mean(features_[std::to_underlying(feature)]); }
  /// The share of the cases that have no feature beyond the basic ones.
  double basic() const { return mean(basic_); }
  double share(Family family) const { return mean(families_[std::to_underlying(family)]); }
  /// Of the blocks that have a path from the start of their function, the share that some lane runs.
  double blocks_run() const { return mean(blocks_run_); }
  /// Of those blocks' edges, the share that some lane takes.
  double edges_run() const { return mean(edges_run_); }
  double retried() const { return mean(retried_); }
  double trivial() const { return mean(trivial_); }
  /// In a trial, one lane runs again with the result of one executed instruction inverted, that one time. This is the
  /// share of trials in which the lane's trace changes, or the lane no longer finishes.
  double sensitivity() const { return mean(changed_traces_) / trials_per_case; }
  double mean_lanes() const { return mean(lanes_); }
  /// The mean number of steps in a case, summed over its lanes.
  double mean_steps() const { return mean(steps_); }
  /// The size, in blocks, that this share of the cases do not exceed.
  size_t blocks_quantile(double share) const;

private:
  static constexpr uint32_t trials_per_case = 4;
  double mean(double sum) const { return blocks_.empty() ? 0 : sum / static_cast<double>(cases()); }

  std::vector<size_t> blocks_;
  std::map<ir::Shape, double> shapes_;
  std::array<double, pattern_table.size()> patterns_{};
  std::array<double, family_names.size()> families_{};
  std::array<double, ir::feature_names.size()> features_{};
  double basic_ = 0;
  double blocks_run_ = 0;
  double edges_run_ = 0;
  double retried_ = 0;
  double trivial_ = 0;
  double changed_traces_ = 0;
  double lanes_ = 0;
  double steps_ = 0;
};

/// A table for a terminal.
std::string to_string(const Statistics& statistics);

} // namespace ravel::fuzzers

#pragma once

#include "oracles/oracle.h"

namespace ravel::coro {

/// One run of one lane, from `@begin` to `@destroy`.
struct Run {
  uint32_t lane = 0;
  /// The number of the yield, from 1, at which the lane is destroyed. Without one, the lane runs to its end.
  std::optional<uint32_t> last_yield;

  bool operator==(const Run&) const = default;
};

/// The runs that a program makes of a case, and what they must print.
///
/// Each lane runs to its end. Then lanes are destroyed early: at each `yield` the first lane to reach it, and each lane
/// at its last yield.
class Script {
public:
  /// The input must outlive the script.
  Script(const oracles::Input& input, uint32_t probes);

  const std::vector<Run>& runs() const { return runs_; }
  /// The IR of `@input`, `@runs` and `@run_count`.
  std::string globals() const;
  std::string expected_output() const;
  /// The program's limit on CPU time, which is far more than right code needs.
  uint32_t cpu_seconds() const;
  oracles::Outcome judge(const Finished& program) const;

private:
  std::string expected_output(const Run& run) const;

  const oracles::Input& input_;
  uint32_t probes_;
  std::vector<Run> runs_;
};

} // namespace ravel::coro

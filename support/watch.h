#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

namespace ravel {

/// A process and all its descendants, each before its children.
std::vector<pid_t> process_tree(pid_t root);

/// The seconds between two samples of a `Watch`.
constexpr double watch_interval = 0.1;
/// The shortest limit on waiting, in seconds. Below it, a few samples that happen to miss a busy program could add up
/// to a stall.
constexpr double least_waiting_limit = 0.5;

/// Tells a program that has stalled from one that is only slow, by looking at the states of its threads.
///
/// On an overloaded machine a thread is ready to run, however little time it gets. In a deadlock, or behind a hung GPU,
/// every thread of the program and of its descendants sleeps. Only the second counts as waiting.
class Watch {
public:
  explicit Watch(pid_t root);

  /// If `excused`, the time since the last sample does not count as waiting.
  void sample(bool excused = false);

  double waiting_seconds() const { return waiting_; }
  /// The CPU time that the process and its descendants have used since the first sample.
  double cpu_seconds() const { return cpu_ - first_cpu_.value_or(cpu_); }

private:
  pid_t root_;
  double last_sample_;
  double waiting_ = 0;
  std::optional<double> first_cpu_;
  double cpu_ = 0;
};

} // namespace ravel

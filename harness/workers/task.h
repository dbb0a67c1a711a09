#pragma once

#include "harness/workers/pool.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace ravel::harness {

/// Lets code that waits for its jobs share the pool with other work. The pool's owner calls `advance` now and then,
/// which runs the task until it next has to wait.
///
/// A task has a thread only for the sake of its stack. It never runs while its owner does, so it needs no locks, and
/// the pool never forks while it is in the middle of something.
class Task final : public Workers {
public:
  Task(Pool& pool, std::function<void(Workers&)> work);
  /// The task must be `done` before it is destroyed.
  ~Task() override = default;

  /// Runs the task until it next has to wait. It does nothing while one of the task's jobs is pending.
  void advance();
  bool done() const { return done_; }
  /// From now on the task's new jobs are not run, apart from those that it must `finish`.
  void stop() { stopped_ = true; }
  /// As `stop`, and also stops waiting for the pending jobs. Call it once the pool has abandoned them.
  void stop_waiting();
  /// How long workers have been busy with its jobs since the last call.
  double take_seconds() { return std::exchange(seconds_, 0); }

  Registry registry() const override { return pool_.registry(); }
  double timeout_seconds() const override { return pool_.timeout_seconds(); }
  bool stopping() const override { return stopped_; }
  std::vector<Reply> run_all(std::vector<Job> jobs) override;
  Reply finish(Job job) override;
  /// The pool has already started a worker by the time that a task asks for this, so it does not fork.
  Result<TemporaryFolder> scratch_folder() override { return pool_.scratch_folder(); }

private:
  std::vector<Reply> wait_for(std::vector<Job> jobs);
  void give_turn(bool to_task);
  void await_turn(bool of_task);

  Pool& pool_;
  size_t awaited_ = 0;
  double seconds_ = 0;
  bool stopped_ = false;
  bool abandoned_ = false;
  bool done_ = false;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  bool its_turn_ = false;
  std::jthread thread_;
};

} // namespace ravel::harness

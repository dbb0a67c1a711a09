#pragma once

#include "harness/workers/worker.h"
#include "harness/workers/workers.h"
#include "support/guarded_folder.h"
#include "support/watch.h"

#include <deque>
#include <list>

namespace ravel::harness {

struct PoolOptions {
  /// How many workers may be busy at once.
  uint32_t jobs = 1;
  /// The CPU time that a small case may take.
  double timeout_seconds = 10;
  /// A worker that holds more is stopped, and its case is a crash.
  size_t memory_megabytes = 2560;
};

/// Runs jobs in long-lived worker processes, from one thread. A crash, a hang or a leak costs one case: that case's
/// reply says what happened, and the rest of the job goes to a new worker.
class Pool final : public Workers {
public:
  using OnReply = std::function<void(Reply)>;

  Pool(Registry registry, PoolOptions options);

  Registry registry() const override { return service_.registry; }
  uint32_t jobs() const { return options_.jobs; }
  double timeout_seconds() const override { return options_.timeout_seconds; }
  /// Sets what makes the cases of `Fuzz` and `Generate` jobs. No job may be under way.
  void set_case_maker(CaseMaker maker);

  /// Queues a job. Its replies arrive, in order, during later calls to `wait`.
  void submit(Job job, OnReply on_reply);
  /// Counts the submitted jobs that have not ended.
  size_t pending() const { return queue_.size() + busy_.size(); }
  /// Waits a moment for replies, and delivers them.
  void wait();
  /// A job that a worker had, with how long it had been on its case.
  struct Abandoned {
    Job job;
    double seconds;
  };
  /// Drops every pending job unanswered.
  std::vector<Abandoned> abandon();

  /// Runs the jobs, and waits for them all. No other job may be pending.
  std::vector<Reply> run_all(std::vector<Job> jobs) override;
  Reply finish(Job job) override;
  Result<TemporaryFolder> scratch_folder() override;

  /// The time, on the clock of `wall_seconds`, after which the pool is `stopping`.
  std::optional<double> deadline;
  bool stopping() const override;

private:
  struct Ticket {
    Job job;
    OnReply on_reply;
  };
  struct Idle {
    Selection opened;
    std::unique_ptr<Worker> worker;
  };
  struct Busy : Idle {
    Ticket ticket;
    double last_heard;
    /// Watches the time that the current case takes.
    Watch watch;
  };

  Result<std::unique_ptr<Worker>> start_worker();
  void start_queued();
  void hear(std::list<Busy>::iterator busy);
  void bury(std::list<Busy>::iterator busy, Worker::Cause cause);
  void enforce_limits();
  /// Makes the reply fit to show and to trust.
  Reply vetted(Reply reply) const;

  PoolOptions options_;
  Service service_;
  /// Holds each worker's temporary folder.
  std::optional<GuardedFolder> scratch_;
  std::deque<Ticket> queue_;
  std::list<Busy> busy_;
  /// The workers that have no job, the most recently used first.
  std::list<Idle> idle_;
  double last_inspection_ = 0;
};

} // namespace ravel::harness

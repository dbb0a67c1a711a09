#pragma once

#include "harness/workers/worker.h"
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
class Pool {
public:
  using OnReply = std::function<void(Reply)>;

  Pool(Registry registry, PoolOptions options);

  Registry registry() const { return service_.registry; }
  uint32_t jobs() const { return options_.jobs; }
  double timeout_seconds() const { return options_.timeout_seconds; }
  /// For `Fuzz` and `Generate` jobs. No job may be under way.
  void set_case_maker(CaseMaker maker);

  /// Queues a job. Its replies arrive, in order, during later calls to `wait`.
  void submit(Job job, OnReply on_reply);
  /// The submitted jobs that have not ended.
  size_t pending() const { return queue_.size() + busy_.size(); }
  /// Waits a moment for replies, and delivers them.
  void wait();
  /// Drops every pending job unanswered.
  void abandon();

  /// Runs jobs of one reply each, ahead of those queued, and waits for them. Other jobs' replies are delivered
  /// meanwhile. Once `stopping`, the replies are `undecided`.
  std::vector<Reply> run(std::vector<Job> jobs);
  Reply run(Job job) { return std::move(run(std::vector{std::move(job)})[0]); }

  /// Runs a job to its end even once `stopping`. It is for jobs that give the target no case to compile.
  Reply finish(Job job);

  /// What a worker opens for a selection: the oracle, the tools, and the settings that are fixed for a process.
  Selection what_to_open(Selection selection) const;

  /// Called for each job that is dropped while a worker has it, with how long that worker has been on its case.
  std::function<void(const Job&, double seconds)> on_abandon;
  /// Called after each wait within `run`, so that a campaign can go on while one of its failures is reduced.
  std::function<void()> meanwhile;
  /// On the clock of `wall_seconds`.
  std::optional<double> deadline;
  /// Whether the user has interrupted, or the deadline has passed.
  bool stopping() const;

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
    /// Of the current case.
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
  /// The most recently used first.
  std::list<Idle> idle_;
  double last_inspection_ = 0;
};

} // namespace ravel::harness

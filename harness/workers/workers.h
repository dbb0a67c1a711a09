#pragma once

#include "harness/workers/job.h"
#include "support/files.h"

namespace ravel::harness {

/// What code that waits for its jobs needs: the pool itself, or a task's share of it.
class Workers {
public:
  virtual ~Workers() = default;

  virtual Registry registry() const = 0;
  virtual double timeout_seconds() const = 0;
  /// Whether no more jobs are run, since the user has interrupted or the time is over.
  virtual bool stopping() const = 0;

  /// Runs jobs of one reply each, and waits for them. Once `stopping`, the replies are `undecided`.
  virtual std::vector<Reply> run_all(std::vector<Job> jobs) = 0;
  Reply run(Job job) { return std::move(run_all({std::move(job)})[0]); }
  /// Runs a job to its end even once `stopping`. It is for jobs that give the target no case to compile.
  virtual Reply finish(Job job) = 0;

  /// A new folder, which is removed even if this process is killed.
  virtual Result<TemporaryFolder> scratch_folder() = 0;

  /// What a worker opens for a selection: the oracle, the tools, and the settings that are fixed for a process.
  Selection what_to_open(Selection selection) const;

protected:
  static std::vector<Reply> unanswered(size_t count);
};

} // namespace ravel::harness

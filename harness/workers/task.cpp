#include "harness/workers/task.h"

namespace ravel::harness {

Task::Task(Pool& pool, std::function<void(Workers&)> work)
    : pool_(pool), thread_([this, work = std::move(work)] {
        await_turn(true);
        work(*this);
        done_ = true;
        give_turn(false);
      }) {
  advance();
}

void Task::give_turn(bool to_task) {
  const std::scoped_lock lock(mutex_);
  its_turn_ = to_task;
  turn_changed_.notify_one();
}

void Task::await_turn(bool of_task) {
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return its_turn_ == of_task; });
}

void Task::advance() {
  if (done_ || awaited_ > 0)
    return;
  give_turn(true);
  await_turn(false);
  // The thread is joined at once, since one that is still on its way out may hold a lock that a forked worker would
  // need.
  if (done_)
    thread_.join();
}

void Task::stop_waiting() {
  stopped_ = abandoned_ = true;
  awaited_ = 0;
}

std::vector<Reply> Task::wait_for(std::vector<Job> jobs) {
  std::vector<Reply> replies = unanswered(jobs.size());
  awaited_ = jobs.size();
  for (size_t n = 0; n < jobs.size(); ++n)
    pool_.submit(std::move(jobs[n]), [this, &replies, n](Reply reply) {
      seconds_ += reply.seconds;
      replies[n] = std::move(reply);
      --awaited_;
    });
  give_turn(false);
  await_turn(true);
  return replies;
}

std::vector<Reply> Task::run_all(std::vector<Job> jobs) {
  return stopped_ || jobs.empty() ? unanswered(jobs.size()) : wait_for(std::move(jobs));
}

Reply Task::finish(Job job) {
  abandoned_ = false;
  Reply reply = std::move(wait_for({job})[0]);
  return abandoned_ ? std::move(wait_for({std::move(job)})[0]) : reply;
}

} // namespace ravel::harness

#include "harness/workers/pool.h"

#include "harness/printable/printable.h"
#include "harness/workers/channel.h"
#include "harness/workers/interrupt.h"

#include <poll.h>

#include <algorithm>

namespace ravel::harness {
namespace {

/// A worker that has grown past this is replaced between jobs, so that a target's leaks do not add up.
constexpr size_t recycle_megabytes = 400;
/// A worker limits its own CPU time, and that of each tool. In case a target has disarmed the worker's timer, the pool
/// also ends a worker that has used this many times the limit in all.
constexpr double runaway_factor = 60;

Reply broken_machine(const Error& reason) {
  return {.refusal = reason, .broken = true, .outcome = oracles::undecided(reason.message)};
}

} // namespace

Pool::Pool(Registry registry, PoolOptions options)
    : options_(options), service_{registry, {}, options.timeout_seconds} {}

void Pool::set_case_maker(CaseMaker maker) {
  RAVEL_ASSERT(pending() == 0);
  service_.make_case = std::move(maker);
  idle_.clear(); // The idle workers were forked without this case maker.
}

void Pool::submit(Job job, OnReply on_reply) { queue_.push_back({std::move(job), std::move(on_reply)}); }

std::vector<Pool::Abandoned> Pool::abandon() {
  std::vector<Abandoned> dropped;
  dropped.reserve(busy_.size());
  for (Busy& busy : busy_)
    dropped.push_back({std::move(busy.ticket.job), wall_seconds() - busy.last_heard});
  queue_.clear();
  busy_.clear();
  return dropped;
}

bool Pool::stopping() const { return interrupted() || (deadline && wall_seconds() > *deadline); }

Result<TemporaryFolder> Pool::scratch_folder() {
  if (!scratch_) {
    RAVEL_LET(folder, GuardedFolder::create());
    scratch_.emplace(std::move(folder));
  }
  return TemporaryFolder::create_in(scratch_->path());
}

Result<std::unique_ptr<Worker>> Pool::start_worker() {
  RAVEL_LET(own_folder, scratch_folder());
  return std::make_unique<Worker>(service_, std::move(own_folder));
}

void Pool::start_queued() {
  while (!queue_.empty() && busy_.size() < options_.jobs) {
    Ticket ticket = std::move(queue_.front());
    queue_.pop_front();
    Idle chosen{what_to_open(ticket.job.selection)};
    if (const auto idle = std::ranges::find(idle_, chosen.opened, &Idle::opened);
        idle != idle_.end() && !ticket.job.fresh) {
      chosen = std::move(*idle);
      idle_.erase(idle);
    } else if (auto started = start_worker()) {
      chosen.worker = *std::move(started);
    } else {
      for (uint32_t n = 0; n < ticket.job.count; ++n)
        ticket.on_reply(broken_machine(started.error()));
      continue;
    }
    send(chosen.worker->socket(), ticket.job);
    const Watch watch(chosen.worker->process());
    busy_.push_back({std::move(chosen), std::move(ticket), wall_seconds(), watch});
  }
}

void Pool::wait() {
  start_queued();
  std::vector<pollfd> sockets;
  for (const Busy& busy : busy_)
    sockets.push_back({busy.worker->socket().get(), POLLIN, 0});
  if (sockets.empty())
    return;
  poll(sockets.data(), sockets.size(), static_cast<int>(watch_interval * 1000));
  auto next = busy_.begin();
  for (const pollfd& socket : sockets)
    if (const auto busy = next++; socket.revents != 0)
      hear(busy);
  enforce_limits();
  start_queued();
}

Reply Pool::vetted(Reply reply) const {
  oracles::Outcome& outcome = reply.outcome;
  if (reply.refusal) {
    reply.refusal->message = printable(reply.refusal->message);
    outcome = oracles::undecided(reply.refusal->message);
  }
  // A tool that cannot write fails in any number of ways, and none of them is its bug.
  if (outcome.is_fault() && is_nearly_full(scratch_->path()))
    return broken_machine({fmt::format("{}: the temporary folder is full; make room, or set TMPDIR",
                                       scratch_->path().parent_path().string())});
  for (std::string* text : {&outcome.message, &outcome.detail, &outcome.blame, &outcome.facts.frame})
    *text = printable(*text);
  return reply;
}

void Pool::hear(std::list<Busy>::iterator busy) {
  std::optional<Reply> reply = receive_reply(busy->worker->socket()).transform(std::bind_front(&Pool::vetted, this));
  if (!reply)
    return bury(busy, Worker::Cause::ItsOwn);
  Job& job = busy->ticket.job;
  ++job.first;
  job.screen = false;
  reply->seconds = wall_seconds() - std::exchange(busy->last_heard, wall_seconds());
  busy->watch = Watch(busy->worker->process());
  if (--job.count > 0) {
    const bool timed_out = reply->outcome.timed_out;
    busy->ticket.on_reply(*std::move(reply));
    // The rest of the batch may be as slow, so other jobs go first.
    if (timed_out) {
      queue_.push_back(std::move(busy->ticket));
      busy_.erase(busy);
    }
    return;
  }

  const OnReply on_reply = std::move(busy->ticket.on_reply);
  if (!job.fresh && busy->worker->resident_megabytes() < recycle_megabytes)
    idle_.push_front({std::move(busy->opened), std::move(busy->worker)});
  busy_.erase(busy);
  if (idle_.size() > registry().size() + (size_t{2} * options_.jobs))
    idle_.pop_back();
  on_reply(*std::move(reply));
}

void Pool::bury(std::list<Busy>::iterator busy, Worker::Cause cause) {
  Reply reply = vetted(busy->worker->autopsy(cause));
  reply.seconds = wall_seconds() - busy->last_heard;
  Ticket ticket = std::move(busy->ticket);
  busy_.erase(busy);
  // A worker that dies while it screens a whole batch shows no one case to be at fault, so each case is tried again
  // alone.
  if (!std::exchange(ticket.job.screen, false)) {
    ++ticket.job.first;
    --ticket.job.count;
    ticket.on_reply(std::move(reply));
  }
  if (ticket.job.count > 0)
    queue_.push_back(std::move(ticket));
}

void Pool::enforce_limits() {
  const double now = wall_seconds();
  if (now < last_inspection_ + watch_interval)
    return;
  last_inspection_ = now;
  for (auto next = busy_.begin(); next != busy_.end();) {
    const auto busy = next++;
    const Worker& worker = *busy->worker;
    if (now > busy->last_heard + watch_interval)
      busy->watch.sample(worker.waits_for_tool());
    // A job with a shortened time limit still gives the oracle its usual time to open.
    const double time_factor =
        worker.runs_target() ? busy->ticket.job.time_factor : std::max(busy->ticket.job.time_factor, 1.0);
    const double limit = std::max(options_.timeout_seconds * time_factor, least_waiting_limit);
    if (worker.largest_megabytes() > options_.memory_megabytes)
      bury(busy, Worker::Cause::OutOfMemory);
    else if (busy->watch.waiting_seconds() > limit)
      bury(busy, Worker::Cause::Stalled);
    else if (busy->watch.cpu_seconds() > limit * runaway_factor)
      bury(busy, Worker::Cause::OutOfTime);
  }
}

std::vector<Reply> Pool::run_all(std::vector<Job> jobs) {
  RAVEL_ASSERT(pending() == 0);
  std::vector<Reply> replies = unanswered(jobs.size());
  for (size_t n = 0; n < jobs.size(); ++n)
    submit(std::move(jobs[n]), [&replies, n](Reply reply) { replies[n] = std::move(reply); });
  while (pending() > 0 && !stopping())
    wait();
  abandon();
  return replies;
}

Reply Pool::finish(Job job) {
  if (Reply reply = run(job); !stopping())
    return reply;
  Reply answer;
  submit(std::move(job), [&](Reply reply) { answer = std::move(reply); });
  while (pending() > 0)
    wait();
  return answer;
}

} // namespace ravel::harness

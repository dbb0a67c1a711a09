#include "harness/workers/pool.h"

#include "harness/workers/channel.h"
#include "harness/workers/interrupt.h"

#include <poll.h>

#include <algorithm>

namespace ravel::harness {
namespace {

constexpr double inspection_seconds = 0.1;
/// A worker that has grown past this is replaced between jobs, so that a target's leaks do not add up.
constexpr size_t recycle_megabytes = 400;
/// Time limits count CPU time, so that a slow machine does not look like a hang. This catches a worker that only
/// waits. It is above `wall_clock_factor`, so that a worker gets to report a tool's hang itself.
constexpr double silence_factor = 60;

} // namespace

Pool::Pool(Registry registry, PoolOptions options)
    : options_(options), service_{registry, {}, options.timeout_seconds} {}

void Pool::set_case_maker(CaseMaker maker) {
  RAVEL_ASSERT(pending() == 0);
  service_.make_case = std::move(maker);
  idle_.clear(); // They were forked without it.
}

void Pool::submit(Job job, OnReply on_reply) { queue_.push_back({std::move(job), std::move(on_reply)}); }

void Pool::abandon() {
  queue_.clear();
  busy_.clear();
}

bool Pool::stopping() const { return interrupted() || (deadline && wall_seconds() > *deadline); }

Selection Pool::what_to_open(Selection selection) const {
  if (const auto info = find_oracle(registry(), selection.choice.name))
    for (const oracles::SettingSpec& spec : (*info)->settings)
      if (spec.type != oracles::SettingSpec::Type::Text || selection.choice.settings[spec.name].empty())
        selection.choice.settings.erase(spec.name);
  return selection;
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
    } else if (auto scratch = TemporaryFolder::create()) {
      chosen.worker = std::make_unique<Worker>(service_, *std::move(scratch));
    } else {
      for (uint32_t n = 0; n < ticket.job.count; ++n)
        ticket.on_reply({.refusal = scratch.error()});
      continue;
    }
    send(chosen.worker->socket(), ticket.job);
    busy_.push_back({std::move(chosen), std::move(ticket), wall_seconds()});
  }
}

void Pool::wait() {
  start_queued();
  std::vector<pollfd> sockets;
  for (const Busy& busy : busy_)
    sockets.push_back({busy.worker->socket().get(), POLLIN, 0});
  if (sockets.empty())
    return;
  poll(sockets.data(), sockets.size(), static_cast<int>(inspection_seconds * 1000));
  auto next = busy_.begin();
  for (const pollfd& socket : sockets)
    if (const auto busy = next++; socket.revents != 0)
      hear(busy);
  enforce_limits();
  start_queued();
}

void Pool::hear(std::list<Busy>::iterator busy) {
  std::optional<Reply> reply = receive_reply(busy->worker->socket());
  if (!reply)
    return bury(busy, Worker::Cause::ItsOwn);
  Job& job = busy->ticket.job;
  ++job.first;
  job.screen = false;
  busy->last_heard = wall_seconds();
  if (--job.count > 0)
    return busy->ticket.on_reply(*std::move(reply));

  const OnReply on_reply = std::move(busy->ticket.on_reply);
  if (!job.fresh && busy->worker->resident_megabytes() < recycle_megabytes)
    idle_.push_front({std::move(busy->opened), std::move(busy->worker)});
  busy_.erase(busy);
  if (idle_.size() > registry().size() + (size_t{2} * options_.jobs))
    idle_.pop_back();
  on_reply(*std::move(reply));
}

void Pool::bury(std::list<Busy>::iterator busy, Worker::Cause cause) {
  Reply reply = busy->worker->autopsy(cause);
  Ticket ticket = std::move(busy->ticket);
  busy_.erase(busy);
  // A death while screening belongs to no one case, so all of them are tried again, each alone.
  if (!std::exchange(ticket.job.screen, false)) {
    ++ticket.job.first;
    --ticket.job.count;
    ticket.on_reply(std::move(reply));
  }
  if (ticket.job.count > 0)
    queue_.push_front(std::move(ticket));
}

void Pool::enforce_limits() {
  const double now = wall_seconds();
  if (now < last_inspection_ + inspection_seconds)
    return;
  last_inspection_ = now;
  for (auto next = busy_.begin(); next != busy_.end();) {
    const auto busy = next++;
    if (busy->worker->resident_megabytes() > options_.memory_megabytes)
      bury(busy, Worker::Cause::OutOfMemory);
    else if (now - busy->last_heard > options_.timeout_seconds * busy->ticket.job.patience * silence_factor)
      bury(busy, Worker::Cause::OutOfTime);
  }
}

std::vector<Reply> Pool::run(std::vector<Job> jobs) {
  std::vector<Reply> replies(jobs.size(), {.outcome = oracles::undecided("interrupted")});
  size_t waiting = jobs.size();
  for (size_t n = jobs.size(); n-- > 0;)
    queue_.push_front({std::move(jobs[n]), [&, n](Reply reply) {
                         replies[n] = std::move(reply);
                         --waiting;
                       }});
  while (waiting > 0 && !stopping()) {
    wait();
    if (meanwhile)
      meanwhile();
  }
  if (waiting > 0)
    abandon();
  return replies;
}

} // namespace ravel::harness

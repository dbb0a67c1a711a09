#include "harness/campaign/triage_queue.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using Step = Examination::Step;

/// A reduction gains little from more workers than this, so a larger pool runs several.
constexpr uint32_t workers_per_reduction = 2;

} // namespace

size_t TriageQueue::count_running(Step step) const { return std::ranges::count(running_, step, &Running::step); }

std::string TriageQueue::activity() const {
  const auto reducing = std::ranges::find(running_, Step::Reduce, &Running::step);
  if (reducing == running_.end())
    return {};
  const CaseId id = reducing->own.front().id();
  return fmt::format("reducing {} case {}", id.oracle->label, id.number);
}

bool TriageQueue::start_next() {
  const bool may_classify = count_running(Step::Classify) < pool_.jobs();
  const bool may_reduce = reduces_ && count_running(Step::Reduce) < std::max(pool_.jobs() / workers_per_reduction, 2U);
  const auto may_start = [&](const Examination& examination) {
    const auto has_its_symptom = [&](const Running& other) {
      return other.step == Step::Reduce && other.own.front().symptom() == examination.symptom();
    };
    return examination.step() == Step::Classify ? may_classify
                                                : may_reduce && std::ranges::none_of(running_, has_its_symptom);
  };
  auto next = waiting_.end();
  for (auto it = waiting_.begin(); it != waiting_.end() && !stopped_; ++it)
    if (may_start(*it) &&
        (next == waiting_.end() || std::pair(it->step(), it->size()) < std::pair(next->step(), next->size())))
      next = it;
  if (next == waiting_.end())
    return false;

  Running& running = running_.emplace_back();
  running.own.splice(running.own.begin(), waiting_, next);
  running.step = next->step();
  // Reductions share half the workers, and take any that are idle.
  const reducers::Width width = [this] {
    const size_t idle = pool_.jobs() - std::min<size_t>(pool_.pending(), pool_.jobs());
    return static_cast<uint32_t>(std::max({size_t{1}, idle, pool_.jobs() / 2 / count_running(Step::Reduce)}));
  };
  running.task.emplace(pool_, [this, &running, width](Workers& workers) {
    Examination& examination = running.own.front();
    running.result = running.step == Step::Classify
                         ? examination.classify(workers, {workers, examiner_}, recorder_)
                         : examination.reduce(workers, {workers, examiner_}, recorder_, width);
  });
  return true;
}

Result<> TriageQueue::settle_hits() {
  for (Examination& examination : waiting_) {
    RAVEL_TRY(examination.step() == Step::Reduce ? examination.try_as_hit(recorder_) : Result<>());
    RAVEL_TRY(examination.step() == Step::Done ? examination.save(recorder_.folder()) : Result<>());
  }
  std::erase_if(waiting_, [](const Examination& examination) { return examination.step() == Step::Done; });
  return {};
}

Result<bool> TriageQueue::collect() {
  Result<> result;
  for (Running& running : running_) {
    running.task->advance();
    const Opened& oracle = *running.own.front().id().oracle;
    const double seconds = running.task->take_seconds();
    seconds_ += seconds;
    running.seconds += seconds;
    recorder_.add_triage_seconds(oracle, seconds);
    if (!running.task->done())
      continue;
    if (!running.own.front().found_new_cause())
      charges_[&oracle] += running.seconds;
    waiting_.splice(waiting_.end(), running.own);
    if (!running.result)
      result = running.result;
  }
  const bool any = std::erase_if(running_, [](const Running& running) { return running.own.empty(); }) > 0;
  RAVEL_TRY(result);
  RAVEL_TRY(any ? settle_hits() : Result<>());
  return any;
}

Result<> TriageQueue::advance() {
  // This repeats, since a task may end without waiting for any job, and so make room for another.
  for (bool moved = true; moved;) {
    RAVEL_LET(ended, collect());
    moved = start_next() || ended;
  }
  return {};
}

void TriageQueue::stop_reducing() {
  reduces_ = false;
  for (Running& running : running_)
    if (running.step == Step::Reduce)
      running.task->stop();
}

Result<> TriageQueue::stop() {
  stopped_ = true;
  for (Running& running : running_)
    running.task->stop_waiting();
  Result<> result;
  while (busy()) {
    if (const Result<bool> collected = collect(); !collected)
      result = std::unexpected(collected.error());
    pool_.wait();
  }
  return result;
}

Result<> TriageQueue::save() {
  for (Examination& examination : waiting_)
    RAVEL_TRY(examination.save(recorder_.folder()));
  for (Running& running : running_)
    RAVEL_TRY(running.own.front().save(recorder_.folder()));
  return {};
}

} // namespace ravel::harness

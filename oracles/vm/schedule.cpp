#include "oracles/vm/schedule.h"

#include "support/choices.h"
#include "support/text.h"

#include <algorithm>
#include <memory>

namespace ravel::vm {
namespace {

using oracles::fail;
using oracles::Kind;
using oracles::Outcome;
using oracles::pass;

std::string describe(const Contents& contents) {
  std::vector<std::string> values;
  for (const uint32_t value : contents)
    values.push_back(std::to_string(value));
  return "[" + join(values, ", ") + "]";
}

/// Blames the compiler. If the heap's counts are right, wrong contents of registers are the fault of the code, and not
/// of the VM.
Outcome compiler_fault(Outcome outcome) {
  outcome.blame = compile_stage;
  return outcome;
}

class Scheduler {
public:
  Scheduler(const Executable& executable, Heap& heap, std::span<const Expectation> lanes, const Schedule& schedule)
      : executable_(executable), heap_(heap), lanes_(lanes), schedule_(schedule), choices_(schedule.seed) {}

  Outcome run() {
    for (uint32_t lane = 0; lane < lanes_.size() || !tasks_.empty();) {
      if (lane < lanes_.size() && tasks_.size() < schedule_.fibers) {
        begin(lane++);
        continue;
      }
      std::swap(tasks_[choices_.below(tasks_.size())], tasks_.back());
      Task& task = *tasks_.back();
      if (Outcome outcome = advance(task); !outcome.passed()) {
        outcome.lane = task.lane;
        return outcome;
      }
      if (task.ended)
        tasks_.pop_back();
    }
    return pass();
  }

private:
  struct Task {
    Task(const Executable& executable, Heap& heap, uint32_t its_lane, uint64_t steps)
        : fiber(executable, heap, its_lane, {.steps = steps}), lane(its_lane) {}

    Fiber fiber;
    uint32_t lane;
    /// If set, the fiber is destroyed once it has yielded this often.
    std::optional<size_t> doom;
    size_t yields = 0;
    /// How many different boxes it held when it was last looked at.
    size_t boxes = 0;
    bool ended = false;
    ir::Trace trace;
  };

  void begin(uint32_t lane) {
    const Expectation& expected = lanes_[lane];
    const auto add = [&]() -> Task& {
      return *tasks_.emplace_back(std::make_unique<Task>(executable_, heap_, lane, expected.steps));
    };
    add().trace.reserve(expected.trace.size());
    const auto yields = static_cast<uint32_t>(std::ranges::count(expected.trace, ir::Tag::Yield, &ir::TraceEntry::tag));
    if (yields != 0 && (lane == 0 || choices_.one_in(3)))
      add().doom = choices_.one_in(16) ? 0 : choices_.between(1, yields);
  }

  Outcome advance(Task& task) {
    if (task.doom == task.yields)
      task.fiber.destroy();
    const Event event = task.fiber.await(task.trace);
    task.ended = event.state != State::Suspended;
    if (event.state == State::Suspended || event.state == State::Finished)
      task.trace.push_back({task.ended ? ir::Tag::Result : ir::Tag::Yield, event.value});
    std::vector<BoxId> held = task.fiber.references();
    if (schedule_.log)
      schedule_.log(fmt::format("lane {}{}: {} after {} steps, holding {}; trace: {}", task.lane,
                                task.doom ? " (second fiber)" : "", name(event.state), task.fiber.steps(),
                                describe(contents(held)), ir::to_string(task.trace)));

    if (Outcome outcome = check_progress(task, event); !outcome.passed())
      return outcome;
    if (Outcome outcome = check_counts(task, held); !outcome.passed())
      return outcome;
    return task.ended ? check_end(task, event) : check_references(task, contents(held));
  }

  Outcome check_progress(const Task& task, Event event) const {
    const Expectation& expected = lanes_[task.lane];
    if (event.state == State::OutOfHeap)
      return oracles::skipped("more boxes than the VM's heap holds");
    // Only a fiber that finishes has a reference trace. Until it finishes, its own trace must be a prefix of that.
    const std::span wanted = std::span(expected.trace).first(std::min(expected.trace.size(), task.trace.size()));
    if (expected.end == State::Finished && !std::ranges::equal(wanted, task.trace)) {
      ir::TraceMismatch mismatch = *ir::first_mismatch({&expected.trace, 1}, {&task.trace, 1});
      mismatch.lane = task.lane;
      return fail(Kind::WrongResult, ir::to_string(mismatch),
                  fmt::format("expected: {}\nactual:   {}", ir::to_string(expected.trace), ir::to_string(task.trace)));
    }
    const State end = task.doom == task.yields ? State::Destroyed : expected.end;
    if ((task.ended || end == State::Destroyed) && event.state != end)
      return fail(event.state == State::OutOfSteps ? Kind::Hang : Kind::Fault,
                  fmt::format("a fiber is {}, and should be {}", name(event.state), name(end)));
    return pass();
  }

  Outcome check_counts(Task& task, std::vector<BoxId>& held) {
    std::ranges::sort(held);
    held_boxes_ -= std::exchange(task.boxes, 0);
    for (auto box = held.begin(); box != held.end(); ++task.boxes) {
      const auto next = std::upper_bound(box, held.end(), *box);
      if (const auto holders = static_cast<uint32_t>(next - box); holders != heap_.owners(*box))
        return fail(holders < heap_.owners(*box) ? Kind::Leak : Kind::Fault,
                    fmt::format("a box counts {} owners, and {} registers hold it", heap_.owners(*box), holders));
      box = next;
    }
    held_boxes_ += task.boxes;
    if (heap_.size() != held_boxes_ || (task.ended && !held.empty()))
      return fail(Kind::Leak, "the heap has a box that no suspended fiber holds");
    if (lanes_[task.lane].references && task.fiber.swept() != 0)
      return compiler_fault(fail(Kind::Leak, "the code never released a reference, so the VM swept it"));
    return pass();
  }

  Outcome check_references(Task& task, const Contents& held) const {
    const size_t yield = task.yields++;
    const auto& references = lanes_[task.lane].references;
    if (!references || (*references)[yield] == held)
      return pass();
    const Contents& live = (*references)[yield];
    return compiler_fault(fail(held.size() > live.size() ? Kind::Leak : Kind::Fault,
                               "a suspended fiber does not hold exactly the live references",
                               fmt::format("at yield {} of lane {}\nlive: {}\nheld: {}", yield + 1, task.lane,
                                           describe(live), describe(held))));
  }

  static Outcome check_end(Task& task, Event event) {
    ir::Trace more;
    task.fiber.destroy();
    if (task.fiber.await(more) != event || !more.empty())
      return fail(Kind::Fault, "a fiber that had ended ran again");
    return pass();
  }

  /// A box that was freed too early shows as 0 here, and `check_counts` reports it.
  Contents contents(std::span<const BoxId> boxes) const {
    Contents values;
    for (const BoxId box : boxes)
      values.push_back(heap_.owners(box) == 0 ? 0 : heap_.value(box));
    std::ranges::sort(values);
    return values;
  }

  const Executable& executable_;
  Heap& heap_;
  std::span<const Expectation> lanes_;
  const Schedule& schedule_;
  Choices choices_;
  std::vector<std::unique_ptr<Task>> tasks_;
  /// The sum of the tasks' `boxes`.
  size_t held_boxes_ = 0;
};

} // namespace

Outcome run_fibers(const Executable& executable, Heap& heap, std::span<const Expectation> lanes,
                   const Schedule& schedule) {
  if (executable.lanes() != lanes.size())
    return fail(Kind::InvalidOutput, "the module's launch is not the case's");
  return Scheduler(executable, heap, lanes, schedule).run();
}

} // namespace ravel::vm

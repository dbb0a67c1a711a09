#include "oracles/llvm/evaluator/group.h"

#include "oracles/llvm/evaluator/meeting.h"
#include "oracles/llvm/evaluator/progress.h"
#include "oracles/llvm/evaluator/sharing.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::llvm_ir {
namespace {

using Done = oracles::OrOutcome<void>;

/// How many edges all of a wave's lanes may take in a pass's output. Lanes that go round an endless loop in step would
/// otherwise each use up a whole budget before the first of them fails.
constexpr uint64_t max_wave_edges = 3'000'000;
/// What a lane's pause costs, in edges.
constexpr uint64_t edges_per_pause = 8;

std::unexpected<oracles::Outcome> stopped(const Machine& machine, const PausedLane& lane, const Stop& stop) {
  oracles::Outcome outcome = machine.outcome(stop);
  outcome.lane = lane.lane;
  return std::unexpected(std::move(outcome));
}

auto stop_at(const Machine& machine, const PausedLane& lane, Stop::Reason reason, std::string message) {
  return stopped(machine, lane, {reason, std::move(message), lane.step->source});
}

class Wave {
public:
  Wave(Machine& machine, std::span<PausedLane> lanes, const Schedule& schedule)
      : machine_(machine), lanes_(lanes), schedule_(schedule), all_(low_mask(static_cast<uint32_t>(lanes.size()))),
        progress_(lanes.size()) {}

  /// Runs every lane until it has finished or waits for the group.
  Done run() {
    RAVEL_TRY(resume(all_));
    while (waiting_ != 0) {
      RAVEL_LET(mask, next_meeting());
      if (mask == 0)
        continue;
      RAVEL_TRY(run_meeting(mask));
      for (const uint32_t n : Lanes{mask})
        lanes_[n].step = lanes_[n].step->next();
      RAVEL_TRY(resume(mask));
    }
    return {};
  }

  /// Lets the lanes pass the barrier at which they all wait. The hardware counts waves, so it is wrong for one wave's
  /// lanes to arrive at different times. Only a pass's output is given the benefit of the doubt about iterations.
  Done pass_barrier() {
    const Progress& first = progress_[0];
    for (const uint32_t n : Lanes{all_}) {
      if (!is_at(n, 0) || (machine_.rules.original && progress_[n].time != first.time))
        return stop_at(machine_, lanes_[n], Stop::Reason::Fault, "the lanes of a wave reach different barriers");
      if (n != 0)
        align_iterations(lanes_[n], lanes_[0]);
    }
    if (machine_.rules.original && first.in_irreducible_cycle)
      return stop_at(machine_, lanes_[0], Stop::Reason::Open, "a barrier is in an irreducible cycle");
    for (PausedLane& lane : lanes_)
      lane.step = lane.step->next();
    return {};
  }

  bool met_openly = false;

private:
  Done resume(uint64_t mask) {
    waiting_ &= ~mask;
    while (mask != 0) {
      const uint32_t n = schedule_.backwards ? std::bit_width(mask) - 1 : std::countr_zero(mask);
      mask ^= uint64_t{1} << n;
      PausedLane& lane = lanes_[n];
      const uint64_t budget = lane.budget;
      if (const auto stop = machine_.resume(lane))
        return stopped(machine_, lane, *stop);
      edges_ += budget - lane.budget + edges_per_pause;
      if (edges_ > max_wave_edges && !machine_.rules.original)
        return std::unexpected(oracles::undecided("a wave runs too long to be evaluated in step"));
      if (!lane.step)
        continue;
      find_progress(lane, progress_[n]);
      if (wait_at(*lane.step) <= Wait::WaveBarrier)
        waiting_ |= uint64_t{1} << n;
    }
    return {};
  }

  bool is_at(uint32_t lane, uint32_t other) const {
    return lanes_[lane].step == lanes_[other].step && progress_[lane].site == progress_[other].site;
  }

  uint64_t earliest(uint64_t candidates) const {
    uint64_t mask = 0;
    for (const uint32_t n : Lanes{candidates}) {
      const auto order = mask == 0 ? std::strong_ordering::less : progress_[n].time <=> progress_[*Lanes{mask}].time;
      if (std::is_lteq(order))
        mask = (std::is_eq(order) ? mask : 0) | (uint64_t{1} << n);
    }
    return mask;
  }

  /// The lanes that meet next. The mask is empty if they are to be held instead.
  oracles::OrOutcome<uint64_t> next_meeting() {
    if (held_)
      return next_while_holding(*held_);
    const uint64_t mask = earliest(waiting_);
    const Progress& progress = progress_[*Lanes{mask}];
    if (mask == all_ || !progress.in_cycle || !schedule_.holds || !schedule_.holds->holds(progress.site))
      return mask;
    held_ = *Lanes{mask};
    return 0;
  }

  oracles::OrOutcome<uint64_t> next_while_holding(uint32_t held) {
    uint64_t others = waiting_;
    for (const uint32_t n : Lanes{waiting_})
      if (is_at(n, held))
        others ^= uint64_t{1} << n;
    if (others == 0 && waiting_ == all_) {
      for (PausedLane& lane : lanes_.subspan(1))
        align_iterations(lane, lanes_[0]);
      held_.reset();
      return all_;
    }
    const uint64_t mask = earliest(others);
    if (mask == 0 || !schedule_.holds->rule_out(progress_[*Lanes{mask}].site))
      return stop_at(machine_, lanes_[held], Stop::Reason::Fault, "only part of a wave reaches a held operation");
    return mask;
  }

  Done run_meeting(uint64_t mask) {
    const PausedLane& first = lanes_[*Lanes{mask}];
    const bool open = mask != all_ || progress_[0].in_irreducible_cycle;
    if (wait_at(*first.step) == Wait::WaveBarrier) {
      if (machine_.sharing && !open)
        machine_.sharing->wave_barrier(first.lane, static_cast<uint32_t>(lanes_.size()));
      return {};
    }
    met_openly |= open;
    Meeting meeting{machine_, *first.step, *first.frames.back().code};
    for (const uint32_t n : Lanes{mask})
      meeting.frames[n] = lanes_[n].frame();
    for (; mask != 0; mask ^= meeting.active.mask) {
      meeting.active = {open ? first_part(mask) : mask};
      if (!meet(meeting))
        return stop_at(machine_, first, Stop::Reason::Unsupported,
                       "the evaluator cannot run this use of " +
                           operand_name(*llvm::cast<llvm::CallInst>(first.step->source)->getCalledOperand()));
    }
    return {};
  }

  uint64_t first_part(uint64_t mask) const {
    constexpr uint64_t even = 0x5555'5555'5555'5555;
    if (schedule_.meet == Meet::Alone)
      return mask & -mask;
    return schedule_.meet == Meet::EvenAndOdd && (mask & even) != 0 ? mask & even : mask;
  }

  Machine& machine_;
  std::span<PausedLane> lanes_;
  const Schedule& schedule_;
  uint64_t all_;
  std::vector<Progress> progress_;
  /// The lanes that wait for others of the wave.
  uint64_t waiting_ = 0;
  uint64_t edges_ = 0;
  /// A lane that waits at a held site, while one does.
  std::optional<uint32_t> held_;
};

/// Checks that all lanes wait at a barrier as `waiting` does, and records the barrier. `signalled` is set between the
/// two halves of a split barrier.
Done complete_barrier(Machine& machine, std::span<const PausedLane> lanes, const PausedLane& waiting, bool& signalled) {
  const Wait wait = wait_at(*waiting.step);
  for (const PausedLane& lane : lanes)
    if (!lane.step)
      return stop_at(machine, waiting, Stop::Reason::Fault, "only part of a group reaches a barrier");
    else if (wait_at(*lane.step) != wait)
      return stop_at(machine, lane, Stop::Reason::Unsupported, "lanes wait at barriers of different kinds");
  if (wait == Wait::SignalledBarrier && !signalled)
    return stop_at(machine, waiting, Stop::Reason::Fault, "a group waits at a barrier that it has not signalled");
  if (wait != Wait::SignalledBarrier && signalled)
    return stop_at(machine, waiting, Stop::Reason::Unsupported, "a barrier is signalled twice");
  signalled = wait == Wait::Signal;
  if (machine.sharing && wait != Wait::SignalledBarrier)
    machine.sharing->arrive_at_barrier();
  if (machine.sharing && wait != Wait::Signal)
    machine.sharing->leave_barrier();
  return {};
}

} // namespace

bool is_dynamic_lds(const llvm::GlobalVariable& variable) {
  return variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS && !variable.use_empty() &&
         variable.getValueType()->isSized() &&
         variable.getParent()->getDataLayout().getTypeAllocSize(variable.getValueType()) == 0;
}

void forget_group_memory(Machine& machine, const llvm::Module& module) {
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != llvm::AMDGPUAS::LOCAL_ADDRESS)
      continue;
    Object& object = machine.memory[machine.address_of(variable).object];
    for (uint8_t& byte : object.bytes)
      byte = static_cast<uint8_t>(machine.choose());
    object.set_taint(0, object.bytes.size(), make_taint(Level::Undef, machine.new_place(variable)));
    object.origins.clear();
    // All dynamic LDS starts at one address, so the evaluator can have only one such variable.
    object.known &= !is_dynamic_lds(variable) ||
                    (machine.rules.open_addresses && llvm::count_if(module.globals(), is_dynamic_lds) == 1);
  }
}

oracles::OrOutcome<GroupEnd> run_group(Machine& machine, std::vector<PausedLane> lanes, const Schedule& schedule) {
  const size_t wave_size = machine.lane.launch.wave_size;
  std::vector<Wave> waves;
  for (size_t first = 0; first < lanes.size(); first += wave_size)
    waves.emplace_back(machine, std::span(lanes).subspan(first, std::min(wave_size, lanes.size() - first)), schedule);

  for (bool signalled = false;;) {
    for (size_t n = 0; n < waves.size(); ++n)
      RAVEL_TRY(waves[schedule.backwards ? waves.size() - 1 - n : n].run());
    const auto waiting = std::ranges::find_if(lanes, [](const PausedLane& lane) { return lane.step != nullptr; });
    if (waiting == lanes.end())
      break;
    RAVEL_TRY(complete_barrier(machine, lanes, *waiting, signalled));
    for (Wave& wave : waves)
      RAVEL_TRY(wave.pass_barrier());
  }

  GroupEnd end{.met_openly = std::ranges::any_of(waves, &Wave::met_openly)};
  for (const PausedLane& lane : lanes)
    end.budgets.push_back(lane.budget);
  return end;
}

} // namespace ravel::llvm_ir

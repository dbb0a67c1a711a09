#include "oracles/spirv/evaluator/group.h"

#include "oracles/spirv/evaluator/subgroups.h"
#include "pipeline/spirv/validator/spelling.h"
#include "support/hash.h"

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using Reason = Incident::Reason;

/// Lanes that run in step would all use up their budgets before one is seen to hang, so they share a limit. This many
/// steps take a few seconds.
constexpr uint64_t max_steps_in_step = 100'000'000;
/// A wait takes about as long as this many instructions.
constexpr uint64_t steps_per_wait = 8;

bool share_a_path(std::span<Lane* const> lanes) {
  return std::ranges::all_of(lanes, [&](const Lane* lane) { return lane->is_with(*lanes.front()); });
}

/// Calls `visit` with each set of lanes that have one key, in the order that they had.
void for_each_set(std::span<Lane*> lanes, const auto& key_of, const auto& visit) {
  if (!std::ranges::is_sorted(lanes, {}, key_of))
    std::ranges::stable_sort(lanes, {}, key_of);
  while (!lanes.empty()) {
    const auto end = std::ranges::upper_bound(lanes, key_of(lanes.front()), {}, key_of);
    visit(std::span(lanes.begin(), end));
    lanes = {end, lanes.end()};
  }
}

uint32_t subgroup_of(const Lane* lane) { return lane->seat().subgroup; }
uint32_t index_of(const Lane* lane) { return lane->seat().index; }
uint64_t path_of(const Lane* lane) { return lane->convergence().path(); }

} // namespace

std::vector<uint32_t> in_order(uint32_t count, uint32_t order) {
  std::vector<uint32_t> numbers(count);
  for (uint32_t n = 0; n < count; ++n)
    numbers[n] = n;
  if (order == Schedule::descending)
    std::ranges::reverse(numbers);
  else if (order != Schedule::ascending)
    std::ranges::sort(numbers, {}, [&](uint32_t number) { return hash_combine(order, number); });
  return numbers;
}

GroupRunner::GroupRunner(Machine& machine, const Module& module, const ir::Launch& launch)
    : machine_(machine), layout_(machine.layout), schedule_(machine.dispatch.schedule), launch_(launch),
      turns_(in_order(launch.lanes_per_group(), schedule_.turns)),
      seating_(in_order(launch.lanes_per_group(), schedule_.seating)) {
  if (layout_.runs_in_step) {
    meter_.emplace(module);
    progress_.resize(launch.lanes_per_group());
  }
}

uint32_t GroupRunner::lanes_in(uint32_t subgroup) const {
  return std::min(schedule_.subgroup_size, launch_.lanes_per_group() - (subgroup * schedule_.subgroup_size));
}

void GroupRunner::run(uint32_t group) {
  machine_.group_cells = layout_.group_cells;
  machine_.accesses[group_memory].forget();
  std::vector<Lane> lanes;
  for (size_t n = 0; n < turns_.size() && !stopped(); ++n) {
    const uint32_t place = seating_[turns_[n]];
    Lane lane(machine_, launch_, (group * launch_.lanes_per_group()) + turns_[n],
              {group, place / schedule_.subgroup_size, place % schedule_.subgroup_size});
    if (layout_.lanes_wait)
      lanes.push_back(std::move(lane));
    else
      lane.run();
  }
  if (lanes.empty())
    return;

  Lanes all;
  std::vector<Lanes> teams;
  for (Lane& lane : lanes) {
    all.push_back(&lane);
    const auto team = std::ranges::find_if(teams, [&](const Lanes& others) {
      return !schedule_.runs_ahead || subgroup_of(others.front()) == subgroup_of(&lane);
    });
    (team == teams.end() ? teams.emplace_back() : *team).push_back(&lane);
  }
  do {
    for (const Lanes& team : teams)
      run_to_group_barrier(team);
  } while (!stopped() && pass_group_barrier(all));
}

void GroupRunner::resume(Lane& lane) {
  lane.run();
  if (lane.waits_in_step())
    meter_->measure(lane.convergence(), lane.block(), lane.awaited(),
                    schedule_.meeting == Meeting::AfterLoops && !layout_.reconverges_maximally, progress_of(lane));
}

void GroupRunner::run_to_group_barrier(const Lanes& team) {
  for (Lane* lane : team)
    resume(*lane);
  Lanes arrived;
  while (!stopped()) {
    arrived.clear();
    for (Lane* lane : team) {
      if (!lane->waits_in_step())
        continue;
      const auto order =
          arrived.empty() ? std::strong_ordering::equal : progress_of(*lane) <=> progress_of(*arrived.front());
      if (std::is_lt(order))
        arrived.clear();
      if (std::is_lteq(order))
        arrived.push_back(lane);
    }
    if (arrived.empty())
      return;
    // Each lane runs an atomic itself, as it goes on.
    if (!is_atomic(arrived.front()->awaited().opcode))
      meet(arrived);
    for (Lane* lane : arrived) {
      const uint64_t before = lane->steps();
      resume(*lane);
      steps_in_step_ += lane->steps() - before + steps_per_wait;
    }
    if (steps_in_step_ > max_steps_in_step)
      arrived.front()->stop(Reason::Unsupported, "the lanes run in step for longer than the evaluator follows them");
  }
}

void GroupRunner::meet(const Lanes& arrived) {
  const bool group_is_uniform = arrived.size() == launch_.lanes_per_group() && share_a_path(arrived);
  Lanes lanes = arrived;
  for_each_set(lanes, subgroup_of, [&](std::span<Lane*> some) { meet_in_subgroup(some, group_is_uniform); });
}

void GroupRunner::meet_in_subgroup(std::span<Lane*> lanes, bool group_is_uniform) {
  const bool is_whole = lanes.size() == lanes_in(subgroup_of(lanes.front()));
  const bool paths_decide = layout_.reconverges_maximally || (layout_.subgroups_reconverge && is_whole);
  if (group_is_uniform || (paths_decide && share_a_path(lanes)))
    return run_together(lanes);
  machine_.evaluation.freedoms.meeting = true;
  const auto run = [&](std::span<Lane*> tangle) { run_together(tangle); };
  if (schedule_.meeting == Meeting::Least && !layout_.reconverges_maximally)
    for_each_set(lanes, index_of, run);
  else if (schedule_.meeting == Meeting::Least || schedule_.meeting == Meeting::AtMerges)
    for_each_set(lanes, path_of, run);
  else
    run(lanes);
}

void GroupRunner::run_together(std::span<Lane*> tangle) {
  Lane& first = *tangle.front();
  const Instruction& instruction = first.awaited();
  if (instruction.opcode == spv::Op::OpControlBarrier) {
    if (tangle.size() == lanes_in(subgroup_of(&first)))
      order_memory(tangle, Reach::Subgroup);
    return;
  }
  std::vector<Member> members;
  members.reserve(tangle.size());
  for (Lane* lane : tangle)
    members.push_back({index_of(lane), &lane->values()});
  std::ranges::sort(members, {}, &Member::index);
  if (!compute_together(instruction, {layout_, members, schedule_.subgroup_size, machine_.dispatch.junk}))
    first.stop(Reason::Unsupported, fmt::format("the evaluator lacks this form of {}", spell(instruction.opcode)));
}

bool GroupRunner::pass_group_barrier(const Lanes& all) {
  for (Lane* lane : all)
    if (!lane->is_with(*all.front())) {
      lane->stop(Reason::DivergentBarrier, "a barrier is not in uniform control flow");
      return false;
    }
  if (all.front()->finished())
    return false;
  order_memory(all, Reach::Group);
  return true;
}

void GroupRunner::order_memory(std::span<Lane* const> lanes, Reach reach) {
  for (const size_t memory : {group_memory, buffer_memory}) {
    if (!std::ranges::all_of(lanes, [&](const Lane* lane) { return lane->fenced(memory) >= reach; }))
      continue;
    if (reach == Reach::Group)
      machine_.accesses[memory].pass_group_barrier();
    else
      machine_.accesses[memory].pass_subgroup_barrier(subgroup_of(lanes.front()));
  }
}

} // namespace ravel::spirv::evaluator

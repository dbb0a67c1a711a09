#include "oracles/amdgpu/call_search.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using oracles::Outcome;

/// A launch is judged by this many inputs: small numbers, any bits, and distinct indices.
constexpr uint32_t probes = 3;
/// A call is dropped as endless once its lanes have on average run `usual_lane_instructions`, plus twice the size of
/// the kernel. Until some call has ended, a few get the longer limit `most_instructions`, which is for all lanes
/// together.
constexpr uint64_t usual_lane_instructions = 400;
constexpr uint64_t least_instructions = 20'000;
constexpr uint64_t most_instructions = 2'000'000;
constexpr uint32_t max_long_runs = 3;

/// One search may do `base_work`, plus `work_per_instruction` for each of the kernel's instructions, so its budget
/// grows as the time to compile does. Once all code has run, more inputs only add variety, and get a share of the
/// budget.
constexpr uint64_t work_per_instruction = 2000;
constexpr uint64_t base_work = 600'000;
constexpr uint64_t variety_share = 4;
constexpr uint32_t max_runs = 400;
constexpr uint32_t max_idle_runs = 60;
/// How many calls are kept. A cheap kernel gets more than `least_calls`, and one with many paths gets as many as it
/// takes to reach them.
constexpr size_t least_calls = 8;
constexpr size_t most_calls = 32;

Outcome reason_to_leave_out(const Outcome& stop) {
  return stop.failed()
             ? oracles::undecided("the kernel's own IR is undefined or endless for these arguments; set args=",
                                  stop.message + (stop.detail.empty() ? "" : "\n" + stop.detail))
             : stop;
}

/// Whether the evaluator lacks something, rather than the IR leaving the result open.
bool is_unevaluated(const Outcome& stop) {
  return !stop.failed() && !stop.message.starts_with("a value that the IR leaves open") &&
         !stop.message.starts_with("the result depends on which lanes meet");
}

} // namespace

oracles::OrOutcome<llvm_ir::KernelResult> CallSearch::run(const Call& call, Owners& accesses) {
  llvm_ir::KernelCall watched = call.call;
  watched.original = true;
  watched.watch = &watch_;
  watched.on_access = [&](const llvm_ir::Access& access) { accesses.observe(access); };
  const uint64_t lanes = call.call.launch.lanes();
  const uint64_t usual = std::max(lane_instructions_, usual_lane_instructions + (uint64_t{2} * outline_.instructions));
  const auto within = [&](uint64_t instructions) {
    accesses = {};
    watch_.start({});
    watch_.max_instructions = instructions;
    return llvm_ir::run_kernel(module_, watched);
  };
  if (!calls_.vary())
    return within(UINT64_MAX);
  // The smallest launch gets more tries with the longer limit, since it is the likeliest to end within that.
  const uint32_t allowed = call.call.launch == calls_.launches.back() ? max_long_runs : 1;
  auto result = within(std::max(lanes * usual, least_instructions));
  if (watch_.instructions > watch_.max_instructions && !has_ended_ && long_runs_ < allowed) {
    ++long_runs_;
    result = within(most_instructions);
    if (result)
      lane_instructions_ = 2 * watch_.instructions / lanes;
  }
  has_ended_ |= result.has_value();
  return result;
}

CallSearch::Attempt CallSearch::attempt(search::Search& inputs, const ir::Launch& launch) {
  Expectation expected{make_call(calls_, launch, inputs.next())};
  auto result = run(expected.call, expected.accesses);
  Attempt made{.blocks = watch_.blocks, .raced = result && result->raced, .writers = watch_.writers()};
  // Each run also decodes the kernel, and fills and reads its buffers.
  made.work = watch_.instructions + (uint64_t{10} * outline_.instructions) + 500;
  for (const llvm_ir::Bytes& bytes : expected.call.call.arguments)
    made.work += bytes.size() / 16;
  if (result && !made.raced) {
    const auto is_settled = [&](llvm_ir::ObjectId object, uint32_t offset) {
      const auto position = watch_.position(object);
      return position && result->defined[*position][offset];
    };
    made.seen = watch_.observation(is_settled);
    made.settled_writers = watch_.settled_writers(is_settled);
    expected.result = *std::move(result);
    made.expected = std::move(expected);
  } else {
    made.seen = watch_.observation(nullptr);
    const Outcome reason = result ? oracles::undecided("lanes race: one writes memory that another uses")
                                  : reason_to_leave_out(result.error());
    made.expected = std::unexpected(of_call(reason, expected.call));
    if (!result && is_unevaluated(result.error()) && !unevaluated)
      unevaluated = made.expected.error();
  }
  inputs.report(made.seen);
  slots_ = inputs.slots();
  return made;
}

CallSearch::Probe CallSearch::probe(const ir::Launch& launch) {
  search::Search inputs(slots_, outline_.constants);
  Probe found;
  bool is_quiet = true;
  bool is_usable = false;
  for (uint32_t done = 0; done < (calls_.vary() ? probes : 1) && !found.is_clean; done += inputs.repeats() ? 0 : 1) {
    const Attempt made = attempt(inputs, launch);
    found.settled_writers = std::max(found.settled_writers, made.settled_writers);
    found.is_clean = made.writers != 0 && made.settled_writers == made.writers && !inputs.repeats();
    is_quiet &= !made.raced && made.writers == 0;
    is_usable |= made.expected.has_value();
  }
  found.is_clean |= is_quiet && is_usable;
  return found;
}

bool CallSearch::is_complete(const llvm_ir::Blocks& reached, bool effects) const {
  return outline_.is_covered_by(reached) && (effects || !outline_.has_effect);
}

void CallSearch::keep(Attempt& attempt) {
  goals_.insert(attempt.seen.goals.begin(), attempt.seen.goals.end());
  blocks.merge(attempt.blocks);
  has_writes |= attempt.writers != 0;
  has_effects |= attempt.seen.effects != 0;
  kept.push_back(*std::move(attempt.expected));
}

void CallSearch::search(const ir::Launch& launch) {
  if (unevaluated && !kept.empty())
    return;
  search::Search inputs(slots_, outline_.constants);
  const bool adds_variety = !has_effects;
  const uint64_t budget = base_work + (work_per_instruction * outline_.instructions);
  std::vector<Attempt> attempts;
  llvm_ir::Blocks reached = blocks;
  bool effects = has_effects;
  uint64_t work = 0;
  // The number of usable calls that are worth keeping for variety.
  size_t telling = 0;
  const auto goes_on = [&] {
    if (!calls_.vary() || attempts.size() == max_runs)
      return false;
    if (adds_variety && !inputs.has_opened() && telling < least_calls)
      return true;
    if (unevaluated)
      return false;
    if (!is_complete(reached, effects))
      return work < budget && inputs.idle_runs() < max_idle_runs;
    return adds_variety && telling < 2 * most_calls && work < (telling < least_calls ? budget : budget / variety_share);
  };
  do {
    const Attempt& made = attempts.emplace_back(attempt(inputs, launch));
    work += made.work;
    left_out += made.expected ? 0 : 1;
    if (made.expected) {
      telling += made.seen.effects != 0 || !outline_.has_effect ? 1 : 0;
      reached.insert(made.blocks.begin(), made.blocks.end());
      effects |= made.seen.effects != 0;
    }
  } while (goes_on());

  if (const auto first = std::ranges::find_if(attempts, [](const Attempt& each) { return !each.expected; });
      first != attempts.end() && (kept.empty() || !doubt))
    doubt = first->expected.error();
  uint64_t kept_work = 0;
  for (const size_t n : inputs.choose(most_calls)) {
    const bool is_new =
        std::ranges::any_of(attempts[n].seen.goals, [&](uint64_t goal) { return !goals_.contains(goal); });
    const bool has_room = kept.size() < least_calls || kept_work < budget / variety_share / 2;
    if (!is_new && !(adds_variety && has_room))
      continue;
    kept_work += attempts[n].work;
    keep(attempts[n]);
  }
}

} // namespace ravel::amdgpu

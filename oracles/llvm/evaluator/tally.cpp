#include "oracles/llvm/evaluator/tally.h"

#include "oracles/llvm/evaluator/side.h"
#include "support/text.h"

#include <llvm/IR/Module.h>

#include <map>

namespace ravel::llvm_ir {
namespace {

using oracles::Outcome;

/// The number of edges and calls after which the original counts as endless.
constexpr uint64_t original_budget = 20'000;
/// Endless inputs are the costly ones, so after this many the budget falls to a twentieth.
constexpr uint32_t max_long_runs = 12;
/// This many endless inputs are compared as far as they get, if the passes only change graphs. Such passes keep every
/// block that runs, so the output cannot get further in `endless_output_budget` edges than the original does in its
/// whole budget.
constexpr uint32_t max_endless_used = 8;
constexpr uint64_t endless_output_budget = original_budget / 4;
/// How many inputs the search tries: `least_searched` once every block has run, and up to `most_searched` until then.
constexpr uint32_t least_searched = 48;
constexpr uint32_t most_searched = 600;
constexpr uint32_t max_idle_runs = 200;
/// An input is left out if the branches on frozen values give the original more paths than this.
constexpr uint32_t max_paths = 32;
constexpr size_t max_shown_reads = 12;

/// The part of an input that the arguments do not show: what the original read from its buffers and was told by calls.
std::string describe_reads(Side& side, const Trials& trials, const Trial& trial) {
  const std::vector<std::string> buffers = trials.buffer_names();
  std::vector<std::string> reads;
  side.machine.on_access = [&](ObjectId object, uint32_t offset, uint32_t size, bool writes, bool) {
    const size_t position = index(object) - index(side.buffer_at(0));
    if (!writes && position < buffers.size() && size <= 8)
      reads.push_back(fmt::format("{} at byte {} of {}", side.machine.memory[object].read(offset, size).bits, offset,
                                  buffers[position]));
  };
  side.machine.on_outside_result = [&](std::string_view call, const Cell* cells, const Leaf& leaf) {
    reads.push_back(fmt::format("{} from {}", scalar_text(cells, leaf), call));
  };
  side.run(trials, trial, original_budget);
  if (reads.size() > max_shown_reads) {
    reads.resize(max_shown_reads);
    reads.emplace_back("...");
  }
  return reads.empty() ? "" : fmt::format("reads:    {}\n", join(reads, "; "));
}

/// Runs the original down each of its paths, and returns the most edges and calls that one takes.
std::expected<uint64_t, Stop> run_all_paths(Side& before, const Trials& trials, const Trial& trial, uint64_t budget) {
  Forks& forks = *before.machine.forks;
  forks.reset();
  uint64_t longest = 0;
  for (uint32_t paths = 0; paths < max_paths; ++paths) {
    before.run(trials, trial, budget);
    if (!before.ended())
      return std::unexpected(before.result.error());
    longest = std::max(longest, budget - before.machine.budget_left());
    if (!forks.advance())
      return longest;
  }
  return std::unexpected(
      Stop{Stop::Reason::Open, "branches on frozen values give too many paths", &before.function.front().front()});
}

/// The run of `after` may match any path of the original. If it matches none, the outcome is that of the last path.
Outcome judge_by_any_path(Side& before, Side& after, const Trials& trials, const Trial& trial,
                          std::span<const std::string> buffers) {
  Outcome outcome = judge(before, after, buffers);
  Forks& forks = *before.machine.forks;
  if (!outcome.failed() || !after.ended() || !forks.were_met())
    return outcome;
  forks.reset();
  do {
    before.run(trials, trial, original_budget);
    outcome = judge(before, after, buffers);
  } while (outcome.failed() && forks.advance());
  return outcome;
}

class Comparer {
public:
  explicit Comparer(const FunctionPair& pair)
      : pair_(pair), trials_(pair.trials), before_(pair.original, rules({.reference = true, .original = true})) {
    before_.machine.forks.emplace();
    before_.machine.watch = &watch_;
    watch_.counts_lds = true;
    for (const llvm::Function& function : *pair.changed.getParent())
      edges_per_edge_ += function.size();
    tally.lacks_effect = pair.outline.has_effect || !pair.original.getReturnType()->isVoidTy();
  }

  /// Runs one trial on both functions, and returns what the original did.
  search::Observation attempt(const Trial& trial) {
    const bool is_long = long_runs_ < max_long_runs;
    const auto steps = run_all_paths(before_, trials_, trial, is_long ? original_budget : original_budget / 20);
    const bool is_endless = !steps && steps.error().reason == Stop::Reason::Endless;
    long_runs_ += is_endless ? 1 : 0;
    const bool uses_start = is_endless && is_long && !trial.poisoned && can_use_start();
    if (!steps && !uses_start) {
      leave_out(trial, steps.error());
      return watch_.observation(nullptr);
    }
    search::Observation seen = observe();
    ++tally.used;
    tally.lacks_effect &= seen.effects == 0;
    tally.blocks.insert(watch_.blocks.begin(), watch_.blocks.end());
    has_written_ |= watch_.writers() != 0;
    // Once every block has run, it is known that the stores are all to the stack.
    tally.lacks_effect &= has_written_ || !has_run_all() || !pair_.original.getReturnType()->isVoidTy();
    Outcome outcome = steps ? compare(trial, *steps) : compare_start(trial);
    if (outcome.failed())
      outcome.detail = fmt::format("input:    {}\n{}{}\nwith {}", trials_.describe(trial),
                                   describe_reads(before_, trials_, trial), outcome.detail, settings(trial));
    if (tally.outcome.passed() || outcome.failed())
      tally.outcome = std::move(outcome);
    return seen;
  }

  bool is_complete() const { return !tally.lacks_effect && has_run_all(); }

  Tally tally;

private:
  bool has_run_all() const { return pair_.outline.is_covered_by(tally.blocks); }

  /// Adds the rules that follow from how much the passes may change.
  Rules rules(Rules own) const {
    own.outside = pair_.comparison.reach == Reach::ControlFlow ? Outside::Events : Outside::EventsExceptLibrary;
    own.compares_internals = pair_.comparison.reach != Reach::Module;
    return own;
  }

  Side& after(Choice choice) {
    return afters_.try_emplace(choice, pair_.changed, rules({.choice = choice})).first->second;
  }

  /// A run that has recursed too deep has not used up its budget, so it sets no bound on the output's run.
  bool can_use_start() const {
    return pair_.comparison.reach == Reach::ControlFlow && endless_used_ < max_endless_used &&
           before_.machine.budget_left() > original_budget && !before_.machine.forks->were_met();
  }

  void leave_out(const Trial& trial, const Stop& stop) {
    if (stop.reason == Stop::Reason::Unsupported && tally.outcome.passed())
      tally.outcome = before_.machine.outcome(stop);
    // Most functions are undefined for a poison argument, which is not worth a mention.
    if (stop.reason != Stop::Reason::Unsupported && !trial.poisoned)
      ++(stop.reason == Stop::Reason::Endless ? tally.endless : tally.undefined);
    if (!tally.left_out)
      tally.left_out = before_.machine.outcome(stop);
  }

  search::Observation observe() {
    Memory& memory = before_.machine.memory;
    search::Observation seen = watch_.observation([&](ObjectId object, uint32_t offset) {
      return before_.result && memory[object].is_compared(offset) &&
             level(memory[object].taint(offset)) <= Level::Frozen;
    });
    seen.effects += before_.machine.events.size();
    if (before_.result)
      seen.effects +=
          std::ranges::count_if(*before_.result, [&](Cell cell) { return level(cell.taint) <= Level::Frozen; });
    return seen;
  }

  Outcome compare(const Trial& trial, uint64_t steps) {
    Outcome worst;
    for (const Choice choice : all_choices) {
      Side& side = after(choice);
      side.run(trials_, trial, (steps + 16) * edges_per_edge_);
      Outcome outcome = judge_by_any_path(before_, side, trials_, trial, buffers_);
      if (worst.passed() || outcome.failed())
        worst = std::move(outcome);
      if (worst.failed() || !side.machine.steered)
        break;
    }
    return worst;
  }

  Outcome compare_start(const Trial& trial) {
    ++endless_used_;
    before_.run(trials_, trial, endless_output_budget / edges_per_edge_ / 2);
    const size_t least_events = before_.machine.events.size();
    before_.run(trials_, trial, original_budget);
    Side& side = after(Choice::Zeros);
    side.run(trials_, trial, endless_output_budget);
    return judge_endless(before_, side, least_events);
  }

  /// The trials are the same on every run, so the function's name is enough where its arguments are not.
  std::string settings(const Trial& trial) const {
    const std::vector<std::string> words = trials_.words(trial).value_or(pair_.comparison.arguments);
    return fmt::format("{}function={}{}{}", pair_.comparison.settings, pair_.name,
                       words.empty() ? "" : ",args=", join(words, ","));
  }

  const FunctionPair& pair_;
  const Trials& trials_;
  const std::vector<std::string> buffers_ = trials_.buffer_names();

  Watch watch_;
  Side before_;
  std::map<Choice, Side> afters_;
  /// The most edges that the output may need for each of the original's.
  uint64_t edges_per_edge_ = 16;
  bool has_written_ = false;
  uint32_t long_runs_ = 0;
  uint32_t endless_used_ = 0;
};

} // namespace

void Tally::add(const Tally& other) {
  used += other.used;
  undefined += other.undefined;
  endless += other.endless;
  blocks.insert(other.blocks.begin(), other.blocks.end());
}

Tally compare_function(const FunctionPair& pair) {
  Comparer comparer(pair);
  Tally& tally = comparer.tally;
  for (uint32_t number = 0; number < pair.trials.count() && !tally.outcome.failed(); ++number)
    comparer.attempt(pair.trials.make(number));

  search::Search inputs(pair.trials.slots(), pair.outline.constants);
  for (uint32_t number = 0; pair.trials.count() > 1 && number < most_searched && tally.outcome.passed(); ++number) {
    if (number >= least_searched && (comparer.is_complete() || inputs.idle_runs() > max_idle_runs))
      break;
    inputs.report(comparer.attempt(pair.trials.make(inputs.next())));
  }
  return std::move(tally);
}

} // namespace ravel::llvm_ir

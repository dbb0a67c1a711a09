#include "oracles/llvm/evaluator/compare.h"

#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/side.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

#include <llvm/IR/Module.h>

#include <map>

namespace ravel::llvm_ir {
namespace {

using oracles::Kind;
using oracles::Outcome;

/// The edges and calls after which the original counts as endless.
constexpr uint64_t original_budget = 20'000;
/// Endless inputs are the costly ones, so a function is given up once this many have shown no other.
constexpr uint32_t max_endless_start = 32;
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
std::expected<uint64_t, Stop> run_all_paths(Side& before, const Trials& trials, const Trial& trial) {
  Forks& forks = *before.machine.forks;
  forks.reset();
  uint64_t longest = 0;
  for (uint32_t paths = 0; paths < max_paths; ++paths) {
    before.run(trials, trial, original_budget);
    if (!before.ended())
      return std::unexpected(before.result.error());
    longest = std::max(longest, original_budget - before.machine.budget_left());
    if (!forks.advance())
      return longest;
  }
  return std::unexpected(
      Stop{Stop::Reason::Open, "branches on frozen values give too many paths", &before.function.front().front()});
}

/// The run of `after` may match any path of the original. If it matches none, the outcome is by the last one.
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

struct Tally {
  uint32_t used = 0;
  uint32_t undefined = 0;
  uint32_t endless = 0;
  /// Why the first input was left out.
  std::optional<Outcome> left_out;
  /// A failure, or the first instruction that could not be run.
  Outcome outcome;
};

Tally compare_function(const llvm::Function& original, const llvm::Function& changed, const Trials& trials,
                       Outside outside) {
  Side before(original, {.reference = true, .original = true, .outside = outside});
  before.machine.forks.emplace();
  std::map<Choice, Side> afters;
  const std::vector<std::string> buffers = trials.buffer_names();
  uint64_t blocks = 16;
  for (const llvm::Function& function : *changed.getParent())
    blocks += function.size();

  Tally tally;
  for (uint32_t number = 0; number < trials.count() && (tally.used != 0 || tally.endless < max_endless_start);
       ++number) {
    const Trial trial = trials.make(number);
    const auto steps = run_all_paths(before, trials, trial);
    if (!steps) {
      const Stop& stop = steps.error();
      if (stop.reason == Stop::Reason::Unsupported && tally.outcome.passed())
        tally.outcome = before.machine.outcome(stop);
      // Most functions are undefined for a poison argument, which is not worth a mention.
      if (stop.reason != Stop::Reason::Unsupported && !trial.poisoned)
        ++(stop.reason == Stop::Reason::Endless ? tally.endless : tally.undefined);
      if (!tally.left_out)
        tally.left_out = before.machine.outcome(stop);
      continue;
    }
    ++tally.used;
    for (const Choice choice : all_choices) {
      Side& after = afters.try_emplace(choice, changed, Rules{.choice = choice, .outside = outside}).first->second;
      after.run(trials, trial, (*steps + 16) * blocks);
      Outcome outcome = judge_by_any_path(before, after, trials, trial, buffers);
      if (outcome.failed()) {
        outcome.detail = fmt::format("input:    {}\n{}{}", trials.describe(trial),
                                     describe_reads(before, trials, trial), outcome.detail);
        return {.outcome = std::move(outcome)};
      }
      if (tally.outcome.passed())
        tally.outcome = std::move(outcome);
      if (!after.machine.steered)
        break;
    }
  }
  return tally;
}

/// An unnamed function goes by its number.
std::map<std::string, const llvm::Function*> definitions(const llvm::Module& module) {
  std::map<std::string, const llvm::Function*> found;
  for (const llvm::Function& function : module)
    if (!function.isDeclaration())
      found[function.hasName() ? function.getName().str() : operand_name(function).substr(1)] = &function;
  return found;
}

Result<std::map<std::string, const llvm::Function*>> chosen_functions(const llvm::Module& module,
                                                                      const Comparison& comparison) {
  auto chosen = definitions(module);
  if (!comparison.function.empty() && !chosen.contains(comparison.function))
    return error("function=: the file does not define @{}", comparison.function);
  std::erase_if(chosen, [&](const auto& entry) {
    if (!comparison.function.empty())
      return entry.first != comparison.function;
    return comparison.reach == Reach::Module && entry.second->isDiscardableIfUnused();
  });
  if (!comparison.arguments.empty() && chosen.size() != 1)
    return error("args= needs function=, since the file has {} functions to compare", chosen.size());
  return chosen;
}

std::string type_text(const llvm::Function& function) {
  std::string text;
  llvm::raw_string_ostream(text) << *function.getFunctionType();
  return text;
}

} // namespace

Result<> admit(const oracles::Artifact& module, const Comparison& comparison) {
  // IR that is too new for the linked library is no fault of the user's.
  const auto parsed = parse(module);
  if (!parsed)
    return {};
  RAVEL_LET(functions, chosen_functions((*parsed)->module(), comparison));
  for (const auto& [name, function] : functions)
    RAVEL_TRY(Trials::create(*function, comparison.arguments));
  return {};
}

Outcome compare_functions(const oracles::Artifact& before, const oracles::Artifact& after,
                          const Comparison& comparison) {
  const auto original = parse(before);
  const auto changed = parse(after);
  if (!original || !changed)
    return original ? changed.error() : original.error();
  if (lost_lifetime_markers(before.bytes(), (*original)->module()))
    return oracles::undecided("a lifetime marker is not for a whole `alloca`");
  const auto functions = chosen_functions((*original)->module(), comparison);
  if (!functions || functions->empty())
    return oracles::undecided(functions ? "the file has no function to compare" : functions.error().message);
  const auto twins = definitions((*changed)->module());

  Outcome verdict;
  Tally total;
  std::vector<std::string> lines;
  const auto doubt = [&](const std::string& name, const Outcome& reason) {
    lines.push_back(fmt::format("@{}: {} {}", name, reason.message, first_line(reason.detail)));
    if (verdict.passed())
      verdict = reason;
  };
  for (const auto& [name, function] : *functions) {
    const auto trials = Trials::create(*function, comparison.arguments);
    const auto twin = twins.find(name);
    if (comparison.reach == Reach::Module && function->isDiscardableIfUnused()) {
      doubt(name, oracles::undecided("these passes may change what an internal function does"));
    } else if (twin == twins.end() || type_text(*twin->second) != type_text(*function)) {
      return oracles::fail(Kind::InvalidOutput, fmt::format("@{} is gone, or its type has changed", name));
    } else if (!trials || !trials->possible()) {
      doubt(name, oracles::undecided("the evaluator has no values of a parameter's type", type_text(*function)));
    } else {
      Tally tally =
          compare_function(*function, *twin->second, *trials,
                           comparison.reach == Reach::ControlFlow ? Outside::Events : Outside::EventsExceptLibrary);
      if (tally.outcome.failed())
        return std::move(tally.outcome);
      total = {total.used + tally.used, total.undefined + tally.undefined, total.endless + tally.endless};
      if (!tally.outcome.passed())
        doubt(name, tally.outcome);
      else if (tally.used == 0)
        doubt(name, oracles::undecided("no input is usable: " + tally.left_out->message, tally.left_out->detail));
    }
  }
  const std::string counts =
      fmt::format("{} inputs agree; left out: {} on which the original is undefined, {} on which it does not end",
                  total.used, total.undefined, total.endless);
  if (verdict.passed())
    return {.message = counts};
  lines.push_back(counts);
  verdict.detail = join(lines, "\n");
  return verdict;
}

} // namespace ravel::llvm_ir

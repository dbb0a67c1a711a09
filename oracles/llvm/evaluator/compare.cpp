#include "oracles/llvm/evaluator/compare.h"

#include "oracles/llvm/evaluator/trial.h"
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
constexpr size_t max_shown_reads = 12;

/// One function in one module, with a machine that starts each trial afresh.
struct Side {
  Side(const llvm::Function& subject, Rules rules)
      : function(subject), machine(*subject.getParent(), rules), initial(machine.memory) {}

  void run(const Trials& trials, const Trial& trial, uint64_t budget) {
    machine.memory = initial;
    result = machine.run(function, trials.load(trial, machine), budget);
  }
  /// A call that never returns ends a run as well as a return does.
  bool ended() const { return result || result.error().reason == Stop::Reason::NoReturn; }

  const llvm::Function& function;
  Machine machine;
  Memory initial;
  std::expected<std::vector<Cell>, Stop> result;
};

struct Difference {
  std::string what;
  std::string expected;
  std::string actual;
  Taint taint = Taint::None;
};

/// What the original leaves open, any value matches.
const Cell* first_unmatched(std::span<const Cell> expected, std::span<const Cell> actual, Machine& machine) {
  for (size_t n = 0; n < expected.size(); ++n) {
    if (expected[n].taint != Taint::None)
      continue;
    machine.steered |= actual[n].taint != Taint::None;
    if (level(actual[n].taint) >= Level::Undef || actual[n].bits != expected[n].bits)
      return &actual[n];
  }
  return nullptr;
}

std::string or_taint(Cell cell, std::string text) {
  return level(cell.taint) < Level::Undef ? std::move(text) : level(cell.taint) == Level::Undef ? "undef" : "poison";
}

std::string event_text(std::span<const Event> events, size_t position) {
  if (position >= events.size())
    return "no more events";
  std::vector<std::string> values;
  for (const Cell cell : events[position].values)
    values.push_back(or_taint(cell, std::to_string(cell.bits)));
  return fmt::format("{}({})", events[position].name, join(values, ", "));
}

std::optional<Difference> compare_events(Side& before, Side& after) {
  const auto& expected = before.machine.events;
  const auto& actual = after.machine.events;
  for (size_t n = 0; n < std::max(expected.size(), actual.size()); ++n) {
    const bool alike = n < std::min(expected.size(), actual.size()) && expected[n].name == actual[n].name &&
                       expected[n].values.size() == actual[n].values.size();
    const Cell* unmatched = alike ? first_unmatched(expected[n].values, actual[n].values, after.machine) : nullptr;
    if (!alike || unmatched)
      return Difference{fmt::format("event {}", n + 1), event_text(expected, n), event_text(actual, n),
                        unmatched ? unmatched->taint : Taint::None};
  }
  return std::nullopt;
}

std::optional<Difference> compare_results(Side& before, Side& after) {
  if (!before.result || !after.result)
    return std::nullopt;
  const Cell* unmatched = first_unmatched(*before.result, *after.result, after.machine);
  if (!unmatched)
    return std::nullopt;
  const Shape shape = *shape_of(before.function.getReturnType(), before.machine.layout);
  const auto text = [&](std::span<const Cell> cells) {
    std::vector<std::string> scalars;
    for (const Leaf& leaf : shape.leaves)
      scalars.push_back(or_taint(cells[leaf.cell], scalar_text(&cells[leaf.cell], leaf)));
    return join(scalars, ", ");
  };
  return Difference{"the result", text(*before.result), text(*after.result), unmatched->taint};
}

std::optional<Difference> compare_objects(const Object& expected, const Object& actual, const std::string& name,
                                          Machine& machine) {
  if (!expected.visible || (expected.bytes == actual.bytes && actual.taints.empty()))
    return std::nullopt;
  const size_t size = std::min(expected.bytes.size(), actual.bytes.size());
  for (size_t offset = 0; offset < size; ++offset) {
    const Cell wanted = expected.read(offset, 1);
    const Cell found = actual.read(offset, 1);
    if (!first_unmatched({&wanted, 1}, {&found, 1}, machine))
      continue;
    const size_t start = offset / 4 * 4;
    const size_t count = std::min<size_t>(4, size - start);
    return Difference{fmt::format("the word at byte {} of {}", start, name),
                      std::to_string(expected.read(start, count).bits),
                      or_taint(found, std::to_string(actual.read(start, count).bits)), found.taint};
  }
  return std::nullopt;
}

/// Buffers are allocated in a row, from the one for declared functions on.
ObjectId buffer_at(const Side& side, size_t position) {
  return id_at<ObjectId>(index(side.machine.outside_buffer.object) + position);
}

std::optional<Difference> compare_memory(Side& before, Side& after, std::span<const std::string> buffers) {
  for (size_t n = 0; n < buffers.size(); ++n)
    if (auto difference = compare_objects(before.machine.memory[buffer_at(before, n)],
                                          after.machine.memory[buffer_at(after, n)], buffers[n], after.machine))
      return difference;
  for (const llvm::GlobalVariable& variable : before.function.getParent()->globals())
    if (const auto* twin = after.function.getParent()->getNamedGlobal(variable.getName()))
      if (auto difference = compare_objects(before.machine.memory[before.machine.address_of(variable).object],
                                            after.machine.memory[after.machine.address_of(*twin).object],
                                            "@" + variable.getName().str(), after.machine))
        return difference;
  return std::nullopt;
}

/// The part of an input that the arguments do not show: what the original read from its buffers and was told by calls.
std::string describe_reads(Side& side, const Trials& trials, const Trial& trial) {
  const std::vector<std::string> buffers = trials.buffer_names();
  std::vector<std::string> reads;
  side.machine.on_access = [&](ObjectId object, uint32_t offset, uint32_t size, bool writes, bool) {
    const size_t position = index(object) - index(buffer_at(side, 0));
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

/// Judges the run of `after` by that of `before`, which has ended.
Outcome judge(Side& before, Side& after, std::span<const std::string> buffers) {
  if (!after.ended())
    return after.machine.outcome(after.result.error());
  auto difference = compare_events(before, after);
  if (!difference)
    difference = compare_results(before, after);
  // After a call that does not return, nobody looks.
  if (!difference && before.result)
    difference = compare_memory(before, after, buffers);
  if (!difference)
    return oracles::pass();
  const auto& [what, expected, actual, taint] = *difference;
  const bool poison = level(taint) >= Level::Undef;
  return oracles::fail(poison ? Kind::Poison : Kind::WrongResult,
                       fmt::format("{} should be {}, but is {}", what, expected, actual),
                       fmt::format("expected: {}\nactual:   {}{}", expected, actual,
                                   poison ? "\n" + after.machine.describe(taint) : ""));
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
  Side before(original, {.reference = true, .outside = outside});
  std::map<Choice, Side> afters;
  const std::vector<std::string> buffers = trials.buffer_names();
  uint64_t blocks = 16;
  for (const llvm::Function& function : *changed.getParent())
    blocks += function.size();

  Tally tally;
  for (uint32_t number = 0; number < trials.count() && (tally.used != 0 || tally.endless < max_endless_start);
       ++number) {
    const Trial trial = trials.make(number);
    before.run(trials, trial, original_budget);
    if (!before.ended()) {
      const Stop& stop = before.result.error();
      if (stop.reason == Stop::Reason::Unsupported && tally.outcome.passed())
        tally.outcome = before.machine.outcome(stop);
      if (stop.reason != Stop::Reason::Unsupported)
        ++(stop.reason == Stop::Reason::Endless ? tally.endless : tally.undefined);
      if (!tally.left_out)
        tally.left_out = before.machine.outcome(stop);
      continue;
    }
    ++tally.used;
    for (const Choice choice : all_choices) {
      Side& after = afters.try_emplace(choice, changed, Rules{.choice = choice, .outside = outside}).first->second;
      after.run(trials, trial, (original_budget - before.machine.budget_left() + 16) * blocks);
      Outcome outcome = judge(before, after, buffers);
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

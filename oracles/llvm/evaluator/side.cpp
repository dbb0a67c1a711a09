#include "oracles/llvm/evaluator/side.h"

#include "support/text.h"

#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

using oracles::Kind;
using oracles::Outcome;

struct Difference {
  std::string what;
  std::string expected;
  std::string actual;
  Taint taint = Taint::None;
};

/// Whether a value is one that the original allows.
bool refines(Cell actual, Cell expected) {
  switch (level(expected.taint)) {
  case Level::Defined:
    return level(actual.taint) < Level::Undef && actual.bits == expected.bits;
  case Level::Frozen:
    return level(actual.taint) < Level::Undef;
  case Level::Undef:
    return level(actual.taint) != Level::Poison;
  default:
    return true;
  }
}

const Cell* first_unmatched(std::span<const Cell> expected, std::span<const Cell> actual, Machine& machine) {
  for (size_t n = 0; n < expected.size(); ++n) {
    machine.steered |= level(expected[n].taint) <= Level::Frozen && actual[n].taint != Taint::None;
    if (!refines(actual[n], expected[n]))
      return &actual[n];
  }
  return nullptr;
}

std::string or_taint(Cell cell, std::string text) {
  return level(cell.taint) < Level::Undef ? std::move(text) : level(cell.taint) == Level::Undef ? "undef" : "poison";
}

/// Like `or_taint`, for a value of the original, whose bits are only an example if it is frozen.
std::string or_freedom(Cell cell, std::string text) {
  return level(cell.taint) == Level::Frozen ? "some fixed value" : or_taint(cell, std::move(text));
}

using Spelling = std::string (*)(Cell, std::string);

std::string event_text(std::span<const Event> events, size_t position, Spelling spell) {
  if (position >= events.size())
    return "no more events";
  std::vector<std::string> values;
  for (const Cell cell : events[position].values)
    values.push_back(spell(cell, std::to_string(cell.bits)));
  return fmt::format("{}({})", events[position].name, join(values, ", "));
}

std::optional<Difference> compare_events(Side& before, Side& after, size_t count) {
  const auto& expected = before.machine.events;
  const auto& actual = after.machine.events;
  for (size_t n = 0; n < count; ++n) {
    const bool alike = n < std::min(expected.size(), actual.size()) && expected[n].name == actual[n].name &&
                       expected[n].values.size() == actual[n].values.size();
    const Cell* unmatched = alike ? first_unmatched(expected[n].values, actual[n].values, after.machine) : nullptr;
    if (!alike || unmatched)
      return Difference{fmt::format("event {}", n + 1), event_text(expected, n, or_freedom),
                        event_text(actual, n, or_taint), unmatched ? unmatched->taint : Taint::None};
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
  const auto text = [&](std::span<const Cell> cells, Spelling spell) {
    std::vector<std::string> scalars;
    for (const Leaf& leaf : shape.leaves)
      scalars.push_back(spell(cells[leaf.cell], scalar_text(&cells[leaf.cell], leaf)));
    return join(scalars, ", ");
  };
  return Difference{"the result", text(*before.result, or_freedom), text(*after.result, or_taint), unmatched->taint};
}

std::optional<Difference> compare_objects(const Object& expected, const Object& actual, const std::string& name,
                                          Machine& machine) {
  if (expected.bytes == actual.bytes && actual.taints.empty())
    return std::nullopt;
  const size_t size = std::min(expected.bytes.size(), actual.bytes.size());
  for (size_t offset = 0; offset < size; ++offset) {
    const Cell wanted = expected.read(offset, 1);
    const Cell found = actual.read(offset, 1);
    if (!expected.is_compared(offset) || !first_unmatched({&wanted, 1}, {&found, 1}, machine))
      continue;
    const size_t start = offset / 4 * 4;
    const size_t count = std::min<size_t>(4, size - start);
    return Difference{fmt::format("the word at byte {} of {}", start, name),
                      or_freedom(wanted, std::to_string(expected.read(start, count).bits)),
                      or_taint(found, std::to_string(actual.read(start, count).bits)), found.taint};
  }
  return std::nullopt;
}

std::optional<Difference> compare_memory(Side& before, Side& after, std::span<const std::string> buffers) {
  for (size_t n = 0; n < buffers.size(); ++n)
    if (auto difference = compare_objects(before.machine.memory[before.buffer_at(n)],
                                          after.machine.memory[after.buffer_at(n)], buffers[n], after.machine))
      return difference;
  for (const llvm::GlobalVariable& variable : before.function.getParent()->globals())
    if (const auto* twin = after.function.getParent()->getNamedGlobal(variable.getName()))
      if (auto difference = compare_objects(before.machine.memory[before.machine.address_of(variable).object],
                                            after.machine.memory[after.machine.address_of(*twin).object],
                                            "@" + variable.getName().str(), after.machine))
        return difference;
  return std::nullopt;
}

Outcome verdict(const std::optional<Difference>& difference, const Side& after) {
  if (!difference)
    return oracles::pass();
  const auto& [what, expected, actual, taint] = *difference;
  const bool poison = level(taint) >= Level::Undef;
  return oracles::fail(poison ? Kind::Poison : Kind::WrongResult,
                       fmt::format("{} should be {}, but is {}", what, expected, actual),
                       fmt::format("expected: {}\nactual:   {}{}", expected, actual,
                                   poison ? "\n" + after.machine.describe(taint) : ""));
}

} // namespace

Outcome judge(Side& before, Side& after, std::span<const std::string> buffers) {
  if (!after.ended())
    return after.machine.outcome(after.result.error());
  auto difference = compare_events(before, after, std::max(before.machine.events.size(), after.machine.events.size()));
  if (!difference)
    difference = compare_results(before, after);
  // After a call that does not return, memory is not compared, since nothing can observe it.
  if (!difference && before.result)
    difference = compare_memory(before, after, buffers);
  return verdict(difference, after);
}

Outcome judge_endless(Side& before, Side& after, size_t least_events) {
  if (after.ended())
    return oracles::fail(Kind::WrongResult, "the function should go on, but ends");
  if (after.result.error().reason != Stop::Reason::Endless)
    return after.machine.outcome(after.result.error());
  return verdict(compare_events(before, after, std::max(least_events, after.machine.events.size())), after);
}

} // namespace ravel::llvm_ir

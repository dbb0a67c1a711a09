#include "oracles/iree/registers.h"

#include "support/text.h"

#include <fmt/core.h>

#include <map>

namespace ravel::iree {
namespace {

using oracles::Outcome;
using Strings = std::vector<std::string>;

/// Whether two registers overlap. `i3` is one word, `i4+5` is two, and `r1` is a reference, which is spelt `R1` where
/// it is moved.
bool overlap(std::string_view a, std::string_view b) {
  if (a.starts_with('i') != b.starts_with('i'))
    return false;
  for (const std::string& word : split(a.substr(1), '+'))
    for (const std::string& other : split(b.substr(1), '+'))
      if (word == other)
        return true;
  return false;
}

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  if (start == std::string_view::npos)
    return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

Strings strings_in(std::string_view text) {
  Strings strings;
  for (const std::string& part : split(text, ','))
    if (const std::string_view inside = between(part, "\"", "\""); !inside.empty())
      strings.emplace_back(inside);
  return strings;
}

Strings attribute(std::string_view line, std::string_view key) {
  return strings_in(between(line, fmt::format("{} = [", key), "]"));
}

Outcome fault(std::string message, std::string detail) {
  Outcome outcome = fail(oracles::Kind::InvalidOutput, std::move(message), std::move(detail));
  outcome.blame = "register-allocation";
  return outcome;
}

/// Checks the moves on the edges of a branch. A cycle of moves rightly reads its scratch register after writing it, but
/// reads the whole of what it wrote.
Outcome check_moves(std::string_view line) {
  for (const std::string& edge : split(between(line, "remap_registers = [", "]]"), ']')) {
    Strings written;
    for (const std::string& move : strings_in(edge)) {
      const std::string from = move.substr(0, move.find("->"));
      for (const std::string& to : written)
        if (from.starts_with('i') && from != to && overlap(from, to))
          return fault("a move reads a register that a move of another width has overwritten",
                       fmt::format("an edge does {}, in that order", join(strings_in(edge), ", ")));
      written.emplace_back(between(move, "->", " "));
    }
  }
  return oracles::pass();
}

/// The names that annotations give to an op's results, as in `%a, %b:2 = vm.call`.
Strings result_names(std::string_view line) {
  Strings names;
  for (const std::string& group : split(line.substr(0, line.find(" = ")), ',')) {
    const std::string name = group.substr(0, group.find(':'));
    const std::optional<uint64_t> count = parse_unsigned(between(group, ":", " "));
    for (uint64_t i = 0; i < count.value_or(1); ++i)
      names.push_back(count ? fmt::format("{}#{}", name, i) : name);
  }
  return names;
}

Outcome check_function(std::span<const std::string> lines) {
  std::map<std::string, std::string> registers;
  std::string block;
  for (const std::string& line : lines) {
    if (line.starts_with('^'))
      block = line.substr(1, line.find_first_of("(:") - 1) + "_";
    const Strings arguments = attribute(line, "block_registers");
    for (size_t i = 0; i < arguments.size(); ++i)
      registers[fmt::format("%{}arg{}", block, i)] = arguments[i];
    const Strings results = attribute(line, "result_registers");
    const Strings names = results.empty() ? Strings() : result_names(line);
    for (size_t i = 0; i < std::min(results.size(), names.size()); ++i)
      registers[names[i]] = results[i];
  }

  for (const std::string& line : lines) {
    if (Outcome outcome = check_moves(line); !outcome.passed())
      return outcome;
    const Strings live = attribute(line, "block_live_in");
    for (const std::string& argument : attribute(line, "block_registers"))
      for (const std::string& value : live)
        if (const auto held = registers.find(value); held != registers.end() && overlap(argument, held->second))
          return fault("a block's argument shares a register with a live value",
                       fmt::format("{} is in {}, and an argument in {}, at: {}", value, held->second, argument,
                                   line.substr(0, line.find(" {"))));
  }
  return oracles::pass();
}

} // namespace

Outcome check_registers(std::string_view annotated) {
  Strings function;
  for (std::string& line : split(annotated, '\n')) {
    function.push_back(std::move(line));
    if (function.back() != "}")
      continue;
    if (Outcome outcome = check_function(function); !outcome.passed())
      return outcome;
    function.clear();
  }
  return oracles::pass();
}

} // namespace ravel::iree

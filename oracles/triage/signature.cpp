#include "oracles/triage/signature.h"

#include "oracles/triage/entry_shapes.h"
#include "oracles/triage/traits.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace ravel::triage {
namespace {

using oracles::Kind;
using oracles::Outcome;

constexpr size_t max_message_words = 24;

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

/// What else a program uses. Where no pass can be blamed, these keep apart the bugs of one stage.
std::set<std::string> features(const ir::Program& program) {
  std::set<std::string> found;
  for (const ir::Function& function : program.functions) {
    if (std::ranges::count(function.value_types, ir::Type::I64) != 0)
      found.insert("i64");
    for (const ir::Block& block : function.blocks) {
      if (block.terminator.kind == ir::TerminatorKind::Switch)
        found.insert("switch");
      if (block.terminator.kind == ir::TerminatorKind::Yield)
        found.insert("yield");
      for (const ir::Instruction& instruction : block.instructions) {
        const ir::Effect effect = info(instruction.op).effect;
        if (effect == ir::Effect::Calls)
          found.insert("call");
        if (effect == ir::Effect::ReadsArray || effect == ir::Effect::WritesArray)
          found.insert("array");
      }
    }
  }
  return found;
}

/// For a pass whose job is irreducible cycles, the likeliest thing about their entries to have tripped it.
std::optional<ir::Shape> entry_trigger(ir::ShapeSet shapes, const Outcome& outcome) {
  using enum ir::Shape;
  if (outcome.blame.contains("irreducible"))
    for (const ir::Shape shape : {UnreachableBlock, DuplicateEdge, LatchToTwoEntries, EntrySelfLoop})
      if (with_input_shapes(shapes, outcome).contains(shape))
        return shape;
  return std::nullopt;
}

} // namespace

bool is_wrong_code(const Outcome& outcome) {
  return outcome.kind == Kind::WrongResult || outcome.kind == Kind::Poison ||
         (outcome.kind == Kind::Hang && !outcome.timed_out);
}

bool is_own_assertion(const Outcome& outcome) {
  if (!outcome.failed() || outcome.kind != Kind::Crash || !outcome.message.starts_with("Assertion `"))
    return false;
  // The C library prints `PROGRAM: FILE:LINE: FUNCTION: ` before the message.
  const std::string_view before = std::string_view(outcome.detail).substr(0, outcome.detail.find("Assertion `"));
  const std::string_view place = before.substr(before.rfind('\n') + 1);
  return !place.contains("/ADT/") && !place.contains("/Support/");
}

std::string normalise(std::string_view message) {
  // LLVM ends many messages with the function's name.
  std::string text(message.substr(0, message.find("(in function")));
  constexpr std::string_view sigils = "%^@$#/";
  for (char& c : text)
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && !sigils.contains(c) && !std::string_view("_.-").contains(c))
      c = ' ';
  std::vector<std::string> words;
  for (std::string word : split(text, ' ')) {
    if (sigils.contains(word[0]) || is_digit(word[0]))
      continue;
    std::erase_if(word, is_digit);
    word.erase(word.find_last_not_of(".-") + 1);
    if (word.size() > 1 && words.size() < max_message_words && std::ranges::count(words, word) == 0)
      words.push_back(std::move(word));
  }
  // All that tells apart two crashes in a stripped library.
  if (const size_t place = message.rfind(".so+0x"); place != std::string_view::npos)
    words.emplace_back(message.substr(place + 3));
  return join(words, " ");
}

std::string symptom(const Outcome& outcome) {
  const std::string_view prefix = outcome.verdict == oracles::Verdict::Internal ? "internal " : "";
  if (is_wrong_code(outcome))
    return fmt::format("{}wrong code in {}", prefix, outcome.blame);
  return fmt::format("{}{} in {}: {}", prefix, name(outcome.kind), outcome.blame, normalise(outcome.message));
}

bool fails_alike(const Outcome& original, const Outcome& candidate) {
  return candidate.verdict == original.verdict && candidate.kind == original.kind &&
         symptom(candidate) == symptom(original);
}

std::string_view graph_class(ir::ShapeSet shapes, const Outcome& outcome) {
  if (const auto trigger = entry_trigger(shapes, outcome))
    return name(*trigger);
  if (outcome.exact_blame)
    return shapes.intersects({ir::Shape::Loop, ir::Shape::Irreducible}) ? "cyclic" : "acyclic";
  if (shapes.contains(ir::Shape::Irreducible))
    return "irreducible";
  return shapes.contains(ir::Shape::Loop) ? "loop" : "acyclic";
}

std::string signature(std::string_view version, const Outcome& outcome, const ir::Case* reduced,
                      const ir::Settings& settings) {
  const std::string_view project = version.substr(0, version.find(' '));
  // One misplaced edge breaks whichever rule the verifier comes to first.
  if (outcome.failed() && outcome.kind == Kind::InvalidOutput)
    if (const auto trigger = entry_trigger(reduced ? traits_of(*reduced, settings).shapes : ir::ShapeSet(), outcome))
      return fmt::format("{}: invalid-output in {} ({})", project, outcome.blame, name(*trigger));
  if (is_own_assertion(outcome))
    return fmt::format("{}: crash: {}", project, normalise(outcome.message));
  std::string text = fmt::format("{}: {}", project, symptom(outcome));
  if (!is_wrong_code(outcome) || reduced == nullptr)
    return text;
  std::vector<std::string> traits{std::string(graph_class(traits_of(*reduced, settings).shapes, outcome))};
  if (!outcome.exact_blame) {
    for (const std::string& feature : features(reduced->program))
      traits.push_back(feature);
    for (const auto& [key, value] : settings)
      traits.push_back(fmt::format("{}={}", key, value));
  }
  return fmt::format("{} ({})", text, join(traits, ", "));
}

} // namespace ravel::triage

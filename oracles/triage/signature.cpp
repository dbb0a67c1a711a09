#include "oracles/triage/signature.h"

#include "ir/shapes.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>

namespace ravel::triage {
namespace {

using oracles::Kind;
using oracles::Outcome;

constexpr size_t max_message_words = 24;

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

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
  // The offset is kept, since it is all that tells apart two crashes in a stripped library.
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
         symptom(candidate) == symptom(original) && candidate.facts.frame == original.facts.frame;
}

bool has_telling_message(const Outcome& outcome) {
  if (outcome.kind == Kind::Crash)
    return !outcome.facts.frame.empty() || !oracles::crash_message(outcome.detail).empty();
  return outcome.kind == Kind::VerdictMismatch || (outcome.exact_blame && outcome.kind == Kind::InvalidOutput);
}

std::set<std::string> features(const ir::Case& subject) {
  using enum ir::Shape;
  const ir::ShapeSet shapes = shapes_of(subject);
  std::set<std::string> found;
  for (const ir::Shape shape : {Loop, Irreducible, Switch, Call, Yield, Array, I64, Ref})
    if (shapes.contains(shape))
      found.emplace(name(shape));
  for (const ir::Feature feature : features_of(subject.program).without(ir::basic_features).list())
    found.emplace(name(feature));
  return found;
}

std::string blamed_projects(std::string_view project, const Outcome& outcome) {
  return outcome.facts.projects.empty() ? std::string(project) : join(outcome.facts.projects, " or ");
}

std::string signature(std::string_view project, const Outcome& outcome, const std::set<std::string>& needs) {
  const std::string blamed = blamed_projects(project, outcome);
  if (is_own_assertion(outcome))
    return fmt::format("{}: crash: {}", blamed, normalise(outcome.message));
  std::string text = fmt::format("{}: {}", blamed, symptom(outcome));
  if (!needs.empty())
    text += fmt::format(" ({})", join(std::vector(needs.begin(), needs.end()), ", "));
  return text;
}

} // namespace ravel::triage

#include "oracles/search/value.h"

#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ravel::search {
namespace {

static_assert(std::endian::native == std::endian::little);

uint8_t byte_at(const Value& value, uint32_t offset) {
  if (const auto word = value.words.find(offset / 4); word != value.words.end())
    return static_cast<uint8_t>(word->second >> (8 * (offset % 4)));
  uint32_t period = 0;
  for (const Scalar scalar : value.layout)
    period += scalar.bytes;
  size_t field = 0;
  uint32_t within = offset % period;
  while (within >= value.layout[field].bytes)
    within -= value.layout[field++].bytes;
  const uint64_t position = (offset / period * value.layout.size()) + field;
  return static_cast<uint8_t>(make_number(value.layout[field], value.style, value.seed, position) >> (8 * within));
}

/// Removes a text's start up to a mark, and the mark, and returns that start. Without the mark it takes the whole text.
std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view start = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(start.size() + 1, text.size()));
  return start;
}

std::optional<uint32_t> parse_word(std::string_view text) {
  const auto word = parse_unsigned(text);
  return word && *word <= UINT32_MAX ? std::optional(static_cast<uint32_t>(*word)) : std::nullopt;
}

std::optional<Value> read_value(std::string_view text, uint32_t max_words) {
  if (text.contains('[') != text.ends_with(']'))
    return std::nullopt;
  Value value{.layout = {}};
  for (const std::string& word : split(take_until(text, '.'), '+')) {
    const auto scalar = find_scalar(word);
    if (!scalar)
      return std::nullopt;
    value.layout.push_back(*scalar);
  }
  const auto style = find_style(take_until(text, '('));
  const auto words = text.contains(')') ? parse_word(take_until(text, ')')) : std::nullopt;
  const std::string_view mark = take_until(text, '[');
  const auto seed = mark.empty() ? 0 : mark.starts_with('#') ? parse_word(mark.substr(1)) : std::nullopt;
  if (value.layout.empty() || !style || !words || *words > max_words || !seed)
    return std::nullopt;
  value = {std::move(value.layout), 4 * *words, *style, *seed};
  for (const std::string& change : split(take_until(text, ']'), ' ')) {
    std::string_view rest = change;
    const auto position = parse_word(take_until(rest, ':'));
    const auto word = parse_word(rest);
    if (!position || *position >= *words || !word)
      return std::nullopt;
    value.words[*position] = *word;
  }
  return text.empty() ? std::optional(value) : std::nullopt;
}

} // namespace

std::vector<uint8_t> Value::bytes() const {
  // There is room for a last scalar or word that sticks out.
  std::vector<uint8_t> made(size + sizeof(uint64_t));
  for (size_t at = 0, position = 0, field = 0; style != Style::Zeros && at < size; ++position) {
    const uint64_t bits = make_number(layout[field], style, seed, position);
    std::memcpy(&made[at], &bits, sizeof bits);
    at += layout[field].bytes;
    field = field + 1 == layout.size() ? 0 : field + 1;
  }
  for (const auto& [position, word] : words)
    std::memcpy(&made[size_t{4} * position], &word, sizeof word);
  made.resize(size);
  return made;
}

uint64_t Value::read(uint32_t offset, uint32_t count) const {
  uint64_t bits = 0;
  for (uint32_t n = 0; n < count && offset + n < size; ++n)
    bits |= uint64_t{byte_at(*this, offset + n)} << (8 * n);
  return bits;
}

void Value::write(uint32_t offset, uint32_t count, uint64_t bits) {
  for (uint32_t at = offset; at < std::min(offset + count, size); ++at, bits >>= 8) {
    const uint32_t shift = 8 * (at % 4);
    const uint64_t others = read(at / 4 * 4, 4) & ~(uint64_t{0xff} << shift);
    words[at / 4] = static_cast<uint32_t>(others | ((bits & 0xff) << shift));
  }
}

std::string value_text(const Value& value) {
  std::vector<std::string> scalars;
  scalars.reserve(value.layout.size());
  for (const Scalar scalar : value.layout)
    scalars.push_back(name(scalar));
  std::string text = fmt::format("{}.{}({})", join(scalars, "+"), name(value.style), (value.size + 3) / 4);
  if (value.seed != 0)
    text += fmt::format("#{}", value.seed);
  std::vector<std::string> changes;
  changes.reserve(value.words.size());
  for (const auto& [position, word] : value.words)
    changes.push_back(fmt::format("{}:{:#x}", position, word));
  return changes.empty() ? text : fmt::format("{}[{}]", text, join(changes, " "));
}

bool is_value_text(std::string_view text) { return find_scalar(text.substr(0, text.find_first_of("+."))).has_value(); }

Result<Value> parse_value(std::string_view text, uint32_t max_words) {
  if (auto value = read_value(text, max_words))
    return *std::move(value);
  return error("'{}' is not TYPE.STYLE(WORDS)#SEED[POSITION:WORD ...], as in f32.small(64)#1, with at most {} words",
               text, max_words);
}

} // namespace ravel::search

#pragma once

#include "oracles/search/numbers.h"
#include "support/result.h"

#include <map>
#include <vector>

namespace ravel::search {

/// The recipe for an argument or a buffer. It is short to write down however large the buffer is, and gives the same
/// bytes whatever program it is for.
struct Value {
  /// The scalars that lie in it one after another, over and over. There is at least one.
  std::vector<Scalar> layout{Scalar{}};
  /// The size in bytes.
  uint32_t size = 0;
  Style style = Style::Zeros;
  uint32_t seed = 0;
  /// The 32-bit words that differ from what the layout, the style and the seed give, by position.
  std::map<uint32_t, uint32_t> words;

  std::vector<uint8_t> bytes() const;
  /// These read and write up to 8 bytes, least significant first. Bytes past the end read as zero, and are not written.
  uint64_t read(uint32_t offset, uint32_t count) const;
  void write(uint32_t offset, uint32_t count, uint64_t bits);

  bool operator==(const Value&) const = default;
};

/// A value for each argument or buffer of a program.
using Input = std::vector<Value>;

/// The recipe as text, as in `f32.small(4096)#7[0:0x3 12:0xff]`: the layout, with `+` between its scalars, the style,
/// the size in words, the seed, and the words that differ. It has no comma.
std::string value_text(const Value& value);
/// Whether a text starts as those of `value_text` do.
bool is_value_text(std::string_view text);
Result<Value> parse_value(std::string_view text, uint32_t max_words);

} // namespace ravel::search

#pragma once

#include "ir/types.h"
#include "support/result.h"

#include <string_view>

namespace ravel::ir {

struct Position {
  uint32_t line = 1;
  uint32_t column = 1;
};

/// Reads the tokens of a text with one statement on each line and `;` comments.
class Scanner {
public:
  Scanner(std::string_view text, std::string_view file);

  /// Moves to the next line that holds a statement. Returns false at the end of the text.
  bool next_line();
  /// Where the next token starts.
  Position position() const;
  /// The next character, or 0 at the end of the statement.
  char peek() const;
  /// Takes this punctuation or whole word, if it is next.
  bool accept(std::string_view token);
  Result<> expect(std::string_view token);
  Result<> expect_end() const;
  /// Reads a word of letters, digits, `_` and `.`. An error says that `what` was expected.
  Result<std::string_view> word(std::string_view what);
  /// Reads a word directly after a sigil such as `%`, and returns it with the sigil.
  Result<std::string_view> name(char sigil, std::string_view what);
  /// Reads a number that fits the type as signed or unsigned, and returns it zero-extended.
  Result<uint64_t> number(Type type);
  /// Reads a decimal number, `inf`, `-inf` or `nan`, and returns the bits of the nearest float. A number that starts
  /// with `0x` gives the bits themselves.
  Result<uint64_t> real(Type type);
  /// Reads text in double quotes with backslash escapes, or else all up to the end of the statement.
  Result<std::string> text();

  std::unexpected<Error> error_at(Position position, std::string_view message) const;
  /// An error which says that `what` should have come next.
  std::unexpected<Error> expected(std::string_view what) const;

private:
  std::string_view take(size_t length);
  size_t word_length(size_t from) const;

  std::string_view file_;
  std::string_view later_lines_;
  std::string_view line_;
  /// What is left of the line, from the next token on.
  std::string_view rest_;
  uint32_t line_number_ = 0;
};

} // namespace ravel::ir

#include "ir/scanner.h"

#include "ir/floats.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iomanip>
#include <sstream>

namespace ravel::ir {
namespace {

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

} // namespace

Scanner::Scanner(std::string_view text, std::string_view file) : file_(file), later_lines_(without_bom(text)) {}

bool Scanner::next_line() {
  while (!later_lines_.empty()) {
    rest_ = line_ = later_lines_.substr(0, later_lines_.find_first_of("\r\n"));
    later_lines_.remove_prefix(line_.size());
    later_lines_.remove_prefix(later_lines_.starts_with("\r\n") ? 2 : std::min<size_t>(1, later_lines_.size()));
    ++line_number_;
    take(0);
    if (!rest_.empty() && rest_[0] != ';')
      return true;
  }
  return false;
}

Position Scanner::position() const {
  return {std::max(line_number_, 1U), static_cast<uint32_t>(line_.size() - rest_.size() + 1)};
}

char Scanner::peek() const { return rest_.empty() || rest_[0] == ';' ? '\0' : rest_[0]; }

std::string_view Scanner::take(size_t length) {
  const std::string_view token = rest_.substr(0, length);
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t", length), rest_.size()));
  return token;
}

size_t Scanner::word_length(size_t from) const {
  while (from < rest_.size() && in_word(rest_[from]))
    ++from;
  return from;
}

bool Scanner::accept(std::string_view token) {
  if (!rest_.starts_with(token) || (in_word(token[0]) && word_length(0) != token.size()))
    return false;
  take(token.size());
  return true;
}

Result<> Scanner::expect(std::string_view token) {
  return accept(token) ? Result<>() : expected(fmt::format("'{}'", token));
}

Result<> Scanner::expect_end() const {
  return rest_.empty() || rest_[0] == ';' ? Result<>() : expected("the end of the line");
}

Result<std::string_view> Scanner::word(std::string_view what) {
  if (word_length(0) == 0)
    return expected(what);
  return take(word_length(0));
}

Result<std::string_view> Scanner::name(char sigil, std::string_view what) {
  if (peek() != sigil || word_length(1) == 1)
    return expected(fmt::format("{} such as '{}a'", what, sigil));
  return take(word_length(1));
}

Result<uint64_t> Scanner::number(Type type) {
  const size_t sign = peek() == '-' ? 1 : 0;
  if (sign >= rest_.size() || std::isdigit(static_cast<unsigned char>(rest_[sign])) == 0)
    return expected("a number");
  const Position start = position();
  const std::string_view token = take(word_length(sign));
  const auto magnitude = parse_unsigned(token.substr(sign));
  if (!magnitude || *magnitude > (sign != 0 ? (bit_mask(type) / 2) + 1 : bit_mask(type)))
    return error_at(start, fmt::format("'{:.40}' is not a number that fits in {}", token, ir::name(type)));
  return (sign != 0 ? 0 - *magnitude : *magnitude) & bit_mask(type);
}

Result<uint64_t> Scanner::real(Type type) {
  if (rest_.starts_with("0x"))
    return number(type);
  const std::string token(rest_.substr(0, rest_.find_first_of(" \t;")));
  char* end = nullptr;
  const double value = std::strtod(token.c_str(), &end);
  if (token.empty() || end != token.c_str() + token.size())
    return expected("a number such as 1.5, inf or nan");
  take(token.size());
  return float_bits(value, type);
}

Result<std::string> Scanner::text() {
  if (peek() != '"')
    return std::string(trim(take(std::min(rest_.find(';'), rest_.size()))));
  std::istringstream stream{std::string(rest_)};
  std::string unquoted;
  if (!(stream >> std::quoted(unquoted)))
    return error_at(position(), "the quotation does not end on its line");
  take(static_cast<size_t>(stream.tellg()));
  return unquoted;
}

std::unexpected<Error> Scanner::error_at(Position position, std::string_view message) const {
  return error("{}:{}:{}: {}", file_, position.line, position.column, message);
}

std::unexpected<Error> Scanner::expected(std::string_view what) const {
  std::string found = "the end of the line";
  if (!rest_.empty() && std::isprint(static_cast<unsigned char>(rest_[0])) == 0)
    found = fmt::format("the byte {:#04x}", static_cast<unsigned char>(rest_[0]));
  else if (peek() != '\0')
    found = fmt::format("'{:.40}'", rest_.substr(0, word_length(1)));
  return error_at(position(), fmt::format("expected {}, found {}", what, found));
}

} // namespace ravel::ir

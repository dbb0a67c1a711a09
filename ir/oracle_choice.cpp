#include "ir/oracle_choice.h"

#include "support/text.h"

#include <algorithm>

namespace ravel::ir {
namespace {

/// The key that `text` starts with, if `=` follows it.
std::optional<std::string_view> leading_key(std::string_view text) {
  text = trim(text);
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_");
  if (end == 0 || end == std::string_view::npos || text[end] != '=' || text[0] == '-')
    return std::nullopt;
  return text.substr(0, end);
}

} // namespace

Result<OracleChoice> parse_oracle_choice(std::string_view text) {
  const size_t colon = std::min(text.find(':'), text.size());
  OracleChoice choice{std::string(trim(text.substr(0, colon)))};
  if (choice.name.empty())
    return error("expected an oracle's name, as in 'amdgpu:cpu=gfx1030,opt=2'");
  for (std::string_view rest = text.substr(std::min(colon + 1, text.size())); !trim(rest).empty();) {
    const auto key = leading_key(rest);
    if (!key)
      return error("expected KEY=VALUE after '{}:', not '{}'", choice.name, rest);
    rest.remove_prefix(rest.find('=') + 1);
    size_t end = rest.find(',');
    while (end != std::string_view::npos && !leading_key(rest.substr(end + 1)))
      end = rest.find(',', end + 1);
    if (!choice.settings.emplace(*key, trim(rest.substr(0, end))).second)
      return error("the setting '{}' of '{}' is given twice", *key, choice.name);
    rest = end == std::string_view::npos ? "" : rest.substr(end + 1);
  }
  return choice;
}

std::string to_string(const OracleChoice& choice) {
  std::string text = choice.name;
  char separator = ':';
  for (const auto& [key, value] : choice.settings)
    text += fmt::format("{}{}={}", std::exchange(separator, ','), key, value);
  return text;
}

} // namespace ravel::ir

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ravel {

/// The text without the white space at both ends.
std::string_view trim(std::string_view text);
/// The non-empty pieces between separators, each trimmed.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);
/// The first line that is not blank, trimmed.
std::string first_line(std::string_view text);
/// The text with each ASCII letter in lower case.
std::string lower_case(std::string text);
/// The text without a leading UTF-8 byte-order mark.
std::string_view without_bom(std::string_view text);
/// Reads all of `text` as a decimal or `0x` number.
std::optional<uint64_t> parse_unsigned(std::string_view text);
/// A word that a POSIX shell reads back as `text`.
std::string shell_quote(std::string_view text);
std::string shell_command(std::span<const std::string> words);

} // namespace ravel

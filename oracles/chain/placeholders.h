#pragma once

// A placeholder is a name of lower-case letters and dashes between braces, as in `{input}`. Other braces, and those of
// a shell's `${name}`, are plain text.

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace ravel::chain {

inline constexpr std::array common_placeholders{"input", "output", "here"};
inline constexpr std::array runner_placeholders{"data", "words", "lanes", "groups-x", "groups-y", "groups-z"};

std::vector<std::string> placeholders_in(std::string_view word);

using Spelling = std::function<std::string(const std::string&)>;
/// The word with each placeholder, and each piece of text between them, spelt by its own function.
std::string expand(std::string_view word, const Spelling& placeholder, const Spelling& text = std::identity());

} // namespace ravel::chain

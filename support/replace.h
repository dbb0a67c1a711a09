#pragma once

#include <string>
#include <string_view>

namespace ravel {

/// The text with `after` in place of each `before`, which must not be empty. What is put in is not searched again.
inline std::string replace_all(std::string_view text, std::string_view before, std::string_view after) {
  std::string result;
  for (size_t at = text.find(before); at != std::string_view::npos; at = text.find(before)) {
    result.append(text.substr(0, at)).append(after);
    text.remove_prefix(at + before.size());
  }
  return result.append(text);
}

} // namespace ravel

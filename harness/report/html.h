#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace ravel::harness::report {

/// HTML markup, as opposed to plain text. Text becomes markup only through `html`, which escapes it.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  bool empty() const { return markup.empty(); }
};

/// Escapes text, so that it is safe as an element's content, and as an attribute's value within quotes. Control
/// characters other than the tab and the newline become blanks, as in `printable`.
std::string escape(std::string_view text);
/// Encodes text, so that it is safe as any part of a URL.
std::string percent_encode(std::string_view text);

template <class T>
auto as_markup(const T& value) {
  if constexpr (std::is_same_v<T, Html>)
    return value.markup;
  else if constexpr (std::is_arithmetic_v<T>)
    return value;
  else
    return escape(value);
}

/// Formats a literal of markup. Every argument that is not `Html` is text.
template <class... Args>
Html html(fmt::format_string<decltype(as_markup(std::declval<const Args&>()))...> markup, const Args&... args) {
  return {fmt::format(markup, as_markup(args)...)};
}

} // namespace ravel::harness::report

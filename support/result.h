#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <utility>

namespace ravel {

/// A problem that a user can fix. The message says where, what is wrong and, if it can, what to do.
struct Error {
  std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

template <class... Args>
std::unexpected<Error> error(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

} // namespace ravel

/// Returns the error of a `std::expected`, if it holds one.
#define RAVEL_TRY(...)                                                                                                 \
  do {                                                                                                                 \
    if (auto&& ravel_tried = (__VA_ARGS__); !ravel_tried)                                                              \
      return std::unexpected(std::move(ravel_tried).error());                                                          \
  } while (false)

/// Declares `name` as the value of a `std::expected`, or returns its error.
#define RAVEL_LET(name, ...)                                                                                           \
  auto name##_or_error = (__VA_ARGS__);                                                                                \
  if (!name##_or_error)                                                                                                \
    return std::unexpected(std::move(name##_or_error).error());                                                        \
  auto& name = *name##_or_error // NOLINT(bugprone-macro-parentheses): a declarator

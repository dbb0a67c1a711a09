#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

/// Stores an empty `std::optional` as `null`.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

namespace ravel {

using Json = nlohmann::json;

/// The value as indented text, with a final newline. Tools print any bytes, so those that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace ravel

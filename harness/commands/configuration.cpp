#include "harness/commands/configuration.h"

#include "oracles/triage/toml_file.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

constexpr int64_t configuration_format_version = 1;

Result<> assign(bool& flag, const toml::node& value) {
  if (!value.is_boolean())
    return error("takes true or false");
  flag = value.as_boolean()->get();
  return {};
}

Result<> assign(std::string& text, const toml::node& value) {
  if (!value.is_string() && !value.is_integer())
    return error("takes text in quotes");
  text = value.is_string() ? value.as_string()->get() : std::to_string(value.as_integer()->get());
  return {};
}

Result<> assign(std::optional<uint64_t>& number, const toml::node& value) {
  std::string text;
  number = assign(text, value) ? parse_unsigned(text) : std::nullopt;
  if (!number)
    return error("takes a whole number");
  return {};
}

Result<> assign(std::vector<std::string>& list, const toml::node& value) {
  if (!value.is_array())
    return assign(list.emplace_back(), value);
  for (const toml::node& item : *value.as_array())
    RAVEL_TRY(assign(list.emplace_back(), item));
  return {};
}

Result<> apply_key(const Path& file, const toml::key& key, const toml::node& value, std::span<const Option* const> open,
                   const std::vector<std::string>& all_keys) {
  if (std::ranges::count(all_keys, key.str()) == 0)
    return triage::error_at(file, key.source(),
                            fmt::format("unknown key '{}'; there are {}", key.str(), join(all_keys, ", ")));
  const auto option = std::ranges::find(open, fmt::format("--{}", key.str()), &Option::name);
  if (option == open.end())
    return {};
  if (const auto set = std::visit([&](auto* target) { return assign(*target, value); }, (*option)->target); !set)
    return triage::error_at(file, value.source(), fmt::format("'{}' {}", key.str(), set.error().message));
  return {};
}

} // namespace

Result<> apply_configuration(const Path& file, std::span<const Option* const> open,
                             const std::vector<std::string>& all_keys) {
  RAVEL_LET(root, triage::read_toml(file));
  if (const int64_t format = root["format"].value_or(configuration_format_version);
      format > configuration_format_version)
    return error("{}: the file is in format {}, newer than this Ravel's {}; upgrade Ravel", file.string(), format,
                 configuration_format_version);
  root.erase("format");

  // The keys after a mistake are still read, so that the command knows which of its earlier results it has to mark.
  Result<> applied;
  for (const auto& [key, value] : root)
    if (Result<> one = apply_key(file, key, value, open, all_keys); applied)
      applied = std::move(one);
  return applied;
}

} // namespace ravel::harness

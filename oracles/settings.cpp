#include "oracles/settings.h"

#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {

Result<> validate(const ir::OracleChoice& choice, std::span<const SettingSpec> specs) {
  for (const auto& [key, value] : choice.settings) {
    const auto spec = std::ranges::find(specs, key, &SettingSpec::name);
    if (spec == specs.end()) {
      std::vector<std::string> names;
      for (const SettingSpec& known : specs)
        names.push_back(known.name);
      return error("oracle '{}' has no setting '{}'; it has {}", choice.name, key,
                   names.empty() ? "none" : join(names, ", "));
    }
    const std::string& prefix = spec->other_prefix;
    const bool is_other = !prefix.empty() && value.starts_with(prefix) &&
                          value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
    if (spec->type == SettingSpec::Type::Choice && std::ranges::count(spec->values, value) == 0 && !is_other)
      return error("'{}' is not a value of {}'s setting '{}'; use one of {}{}", value, choice.name, key,
                   join(spec->values, ", "), prefix.empty() ? "" : fmt::format(", or another {}...", prefix));
    if (value.find_first_of("\r\n") != std::string::npos)
      return error("{}'s setting '{}' must stand on one line", choice.name, key);
  }
  return {};
}

Settings with_fallbacks(Settings given, std::span<const SettingSpec> specs) {
  for (const SettingSpec& spec : specs)
    given.try_emplace(spec.name, spec.fallback);
  return given;
}

Result<> refuse_file_settings(const Settings& settings, std::initializer_list<const char*> keys) {
  for (const char* key : keys)
    if (!settings.at(key).empty())
      return error("{}= applies only to a file of your own, and not to a case", key);
  return {};
}

std::vector<std::string> list_items(std::string_view list) {
  std::string lines(list);
  int depth = 0;
  for (char& c : lines) {
    depth += static_cast<int>(c == '(' || c == '<') - static_cast<int>(c == ')' || c == '>');
    if (c == ',' && depth == 0)
      c = '\n';
  }
  return split(lines, '\n');
}

} // namespace ravel::oracles

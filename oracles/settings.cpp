#include "oracles/settings.h"

#include "ir/oracle_choice.h"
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
    // A choice also takes the words that its `is_safe` knows.
    const bool is_other = ((!prefix.empty() && value.starts_with(prefix)) || (spec->is_safe && spec->is_safe(value))) &&
                          value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
    if (spec->type == SettingSpec::Type::Choice && std::ranges::count(spec->values, value) == 0 && !is_other)
      return error("'{}' is not a value of {}'s setting '{}'; use one of {}{}", value, choice.name, key,
                   join(spec->values, ", "), prefix.empty() ? "" : fmt::format(", or another {}...", prefix));
    if (value.find_first_of("\r\n") != std::string::npos)
      return error("{}'s setting '{}' must stand on one line", choice.name, key);
  }
  return {};
}

Settings unsafe_settings(Settings settings, std::span<const SettingSpec> specs) {
  std::erase_if(settings, [&](const auto& setting) {
    const auto spec = std::ranges::find(specs, setting.first, &SettingSpec::name);
    // No oracle reads a key that it does not declare.
    return spec == specs.end() || setting.second.empty() || spec->type == SettingSpec::Type::Choice ||
           (spec->is_safe != nullptr && spec->is_safe(setting.second));
  });
  return settings;
}

Result<> refuse_unsafe(const ir::OracleChoice& from_file, const Settings& given, std::span<const SettingSpec> specs) {
  for (const auto& [key, value] : unsafe_settings(from_file.settings, specs))
    if (!given.contains(key))
      return error(
          "this value of '{}' can run a program or write a file, for all that Ravel knows, and so is not taken "
          "from a file; if you trust it, give it with --oracle {}",
          key, shell_quote(to_string(ir::OracleChoice{from_file.name, {{key, value}}})));
  return {};
}

std::string replacing_command(const Settings& settings, std::span<const SettingSpec> specs) {
  for (const SettingSpec& spec : specs)
    if (spec.replaces_target && settings.contains(spec.name))
      return settings.at(spec.name);
  return {};
}

Settings with_fallbacks(Settings given, std::span<const SettingSpec> specs) {
  for (const SettingSpec& spec : specs)
    given.try_emplace(spec.name, spec.fallback);
  return given;
}

Settings without_empty(Settings settings) {
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  return settings;
}

Settings for_files(Settings settings, std::span<const SettingSpec> specs) {
  for (const SettingSpec& spec : specs)
    if (spec.only_for_cases)
      settings.erase(spec.name);
  return settings;
}

std::vector<SettingSpec> only_for_cases(std::vector<SettingSpec> specs, std::initializer_list<std::string_view> names) {
  for (SettingSpec& spec : specs)
    spec.only_for_cases |= std::ranges::count(names, spec.name) != 0;
  return specs;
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

#pragma once

#include "ir/case.h"
#include "support/choices.h"
#include "support/result.h"

#include <functional>

namespace ravel::oracles {

using ir::Settings;

struct SettingSpec {
  enum class Type : uint8_t {
    /// One of `values`.
    Choice,
    /// Items with commas between them, outside any brackets. The reducer drops items, so an oracle skips a list that
    /// breaks a precondition.
    List,
    /// The user's own text, which is never drawn or reduced. An oracle that has been opened sees one value for the life
    /// of its process.
    Text,
  };

  std::string name;
  std::string help;
  Type type = Type::Choice;
  /// The values of a choice, simplest first. The reducer moves towards the front.
  std::vector<std::string> values;
  /// The value that a check uses when the setting is left out. Every choice has one.
  std::string fallback;
  /// How often a campaign draws each value. If this is empty, all are equally likely.
  std::vector<uint32_t> weights;
  /// For a list, the items that a campaign draws. A fuzz target takes no others.
  std::vector<std::string> items;
  /// If set, a choice also takes any other word that starts with this. Those are never drawn, and the oracle says
  /// whether its build offers them.
  std::string other_prefix;
  /// Whether a value of a list or a text is known to run no program and write no file. Only such a value is taken from
  /// a file, which may have come from a stranger. If this is left out, no value is safe.
  std::function<bool(std::string_view value)> is_safe;
  /// Whether its value is a shell command that runs in the place of the system under test.
  bool replaces_target = false;
  /// Whether it only says how a case is generated or written out, so that it does nothing to any other file.
  bool only_for_cases = false;
  /// If set, it chooses a build of the tool of this name, so that a build which the user names takes its place.
  std::string chooses_tool;
};

/// An `is_safe` for a setting whose value is only ever a name or a number.
inline bool any_value(std::string_view /*value*/) { return true; }

/// Those of the settings that only the command line and the configuration may give.
Settings unsafe_settings(Settings settings, std::span<const SettingSpec> specs);
/// Refuses an unsafe setting that was read from a file, unless the user has given that setting too.
Result<> refuse_unsafe(const ir::OracleChoice& from_file, const Settings& given, std::span<const SettingSpec> specs);
/// The command that runs in the place of the system under test, or empty.
std::string replacing_command(const Settings& settings, std::span<const SettingSpec> specs);

/// Refuses an unknown key or value. The error lists the valid ones.
Result<> validate(const ir::OracleChoice& choice, std::span<const SettingSpec> specs);
/// Fills in every setting that is left out with its fallback.
Settings with_fallbacks(Settings given, std::span<const SettingSpec> specs);
/// Leaves out the settings whose values are empty, as a case's `oracle` line does.
Settings without_empty(Settings settings);
/// Leaves out the settings that are only for cases.
Settings for_files(Settings settings, std::span<const SettingSpec> specs);
/// Marks the settings of these names as only for cases.
std::vector<SettingSpec> only_for_cases(std::vector<SettingSpec> specs, std::initializer_list<std::string_view> names);
/// For the check of a case: refuses the first of these settings that is given, since they apply only to a user's file.
Result<> refuse_file_settings(const Settings& settings, std::initializer_list<const char*> keys);
/// The items of a list setting.
std::vector<std::string> list_items(std::string_view list);

} // namespace ravel::oracles

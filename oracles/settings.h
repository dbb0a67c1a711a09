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
    /// The user's own text. Never drawn or reduced. An oracle opened once sees one value for the whole process.
    Text,
  };

  std::string name;
  std::string help;
  Type type = Type::Choice;
  /// For a choice, simplest first: the reducer moves towards the front.
  std::vector<std::string> values;
  /// What a check uses when it is left out. A choice has one.
  std::string fallback;
  /// How often a campaign draws each value. Equal if empty.
  std::vector<uint32_t> weights;
  /// For a list, the items that a campaign draws. A fuzz target takes no others.
  std::vector<std::string> items;
  /// If set, a choice also takes any other word that starts with this. Those are never drawn, and the oracle says
  /// whether its build offers them.
  std::string other_prefix;
  /// Whether a value of a list or a text is known to run no program and write no file. Only such a value is taken from
  /// a file, which may have come from a stranger. Left out, no value is.
  std::function<bool(std::string_view value)> is_safe;
  /// Whether its value is a shell command that runs in the place of the system under test.
  bool replaces_target = false;
  /// Whether it only says how a case is generated or written out, so that it does nothing to any other file.
  bool only_for_cases = false;
  /// If set, it chooses a build of the tool of this name, so that a build which the user names takes its place.
  std::string chooses_tool;
};

/// For `is_safe`, where a value is only ever a name or a number.
inline bool any_value(std::string_view /*value*/) { return true; }

/// Those of the settings that only the command line and the configuration may give.
Settings unsafe_settings(Settings settings, std::span<const SettingSpec> specs);
/// Refuses an unsafe setting that was read from a file, unless the user has given that setting too.
Result<> refuse_unsafe(const ir::OracleChoice& from_file, const Settings& given, std::span<const SettingSpec> specs);
/// The command that runs in the place of the system under test, or empty.
std::string replacing_command(const Settings& settings, std::span<const SettingSpec> specs);

/// Names an unknown key or value, with the valid ones.
Result<> validate(const ir::OracleChoice& choice, std::span<const SettingSpec> specs);
/// Fills in every setting that is left out with its fallback.
Settings with_fallbacks(Settings given, std::span<const SettingSpec> specs);
/// Leaves out the settings whose values are empty, as a case's `oracle` line does.
Settings without_empty(Settings settings);
/// Leaves out the settings that are only for cases.
Settings for_files(Settings settings, std::span<const SettingSpec> specs);
/// Marks the settings of these names as only for cases.
std::vector<SettingSpec> only_for_cases(std::vector<SettingSpec> specs, std::initializer_list<std::string_view> names);
/// For a case: names one of these settings, which apply only to a user's file, if it is given.
Result<> refuse_file_settings(const Settings& settings, std::initializer_list<const char*> keys);
/// The items of a list setting.
std::vector<std::string> list_items(std::string_view list);

} // namespace ravel::oracles

#pragma once

// Helpers for writing an oracle's `from_source`.

#include "ir/case.h"

#include <algorithm>

namespace ravel::oracles {

/// As the `device` of the oracle `glsl`, this stands for the device that the oracle `vulkan` takes by default.
constexpr const char* any_device = "any";

/// A check of an oracle that starts from source, with each of one setting's values and in each style.
inline std::vector<ir::OracleChoice> source_choices(const ir::OracleChoice& base, const std::string& key,
                                                    std::initializer_list<std::string> values) {
  std::vector<ir::OracleChoice> choices;
  for (const std::string& value : values)
    for (const char* style : {"flat", "nested"}) {
      ir::OracleChoice choice = base;
      choice.settings.insert({{key, value}, {"style", style}});
      if (std::ranges::count(choices, choice) == 0)
        choices.push_back(std::move(choice));
    }
  return choices;
}

} // namespace ravel::oracles

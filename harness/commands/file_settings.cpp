#include "harness/commands/file_settings.h"

#include "harness/commands/terminal.h"

namespace ravel::harness {

std::vector<Selection> with_file_settings(const std::vector<Selection>& selections, const Loaded& loaded,
                                          Registry registry) {
  const auto note = [&](const std::string& text) {
    fmt::print(stderr, "{}\n", printable(fmt::format("{}: {}", loaded.input.name, text)));
  };
  std::vector<Selection> checks;
  for (const Selection& usual : selections) {
    const oracles::OracleInfo& info = *find_oracle(registry, usual.choice.name).value();
    const auto asked = info.settings_in_file != nullptr ? info.settings_in_file(loaded.input, usual.choice.settings)
                                                        : std::vector<oracles::FileSettings>();
    if (!asked)
      note(asked.error().message);
    bool is_replaced = false;
    for (const oracles::FileSettings& own : asked.value_or(std::vector<oracles::FileSettings>())) {
      if (const ir::Settings unsafe = unsafe_settings(own.settings, info.settings); !unsafe.empty()) {
        note(fmt::format("it asks {} for a value of {} that is not taken from a file", info.name,
                         unsafe.begin()->first));
        continue;
      }
      note(fmt::format("{} check of {} has {}", own.replaces_usual ? "a" : "the first", info.name, own.in_words));
      checks.emplace_back(usual).choice.settings.insert(own.settings.begin(), own.settings.end());
      is_replaced |= own.replaces_usual;
    }
    if (!is_replaced)
      checks.push_back(usual);
  }
  return checks;
}

} // namespace ravel::harness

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
    const Result<oracles::FileSettings> asked = info.settings_in_file != nullptr
                                                    ? info.settings_in_file(loaded.input, usual.choice.settings)
                                                    : oracles::FileSettings();
    if (!asked) {
      note(asked.error().message);
    } else if (!asked->settings.empty()) {
      note(fmt::format("the first check of {} has {}", info.name, asked->in_words));
      checks.emplace_back(usual).choice.settings.insert(asked->settings.begin(), asked->settings.end());
    }
    checks.push_back(usual);
  }
  return checks;
}

} // namespace ravel::harness

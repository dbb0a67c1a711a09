#include "harness/commands/oracle_options.h"
#include "harness/commands/terminal.h"
#include "support/json.h"
#include "support/text.h"

namespace ravel::harness {
namespace {

std::string text_of(const Opened& oracle) {
  std::string text = fmt::format("{}: {}\n  {}\n", oracle.label, printable(oracle.version), oracle.info->summary);
  for (const oracles::SettingSpec& spec : oracle.info->settings)
    text += fmt::format("    {}={}{}\n        {}\n", spec.name, spec.values.empty() ? "..." : join(spec.values, "|"),
                        spec.fallback.empty() ? "" : " (default: " + spec.fallback + ")", spec.help);
  for (const oracles::ToolSpec& tool : oracle.info->tools)
    text += fmt::format("    --tool {}=PATH\n        use {}\n", tool.name, tool.help);
  return printable(text);
}

Json json_of(const Opened& oracle) {
  Json out{{"name", oracle.label},
           {"present", true},
           {"version", oracle.version},
           {"summary", oracle.info->summary},
           {"settings", Json::array()},
           {"tools", Json::array()},
           {"formats", Json::array({".rvl"})}};
  for (const oracles::SettingSpec& spec : oracle.info->settings)
    out["settings"].push_back(
        {{"name", spec.name}, {"help", spec.help}, {"values", spec.values}, {"default", spec.fallback}});
  for (const oracles::ToolSpec& tool : oracle.info->tools)
    out["tools"].push_back({{"name", tool.name}, {"help", tool.help}});
  for (oracles::Format format : oracle.info->formats)
    out["formats"].push_back(extension(format));
  return out;
}

class Oracles final : public Subcommand {
public:
  std::string name() const override { return "oracles"; }
  std::string summary() const override { return "List the oracles, with their versions and settings"; }
  std::vector<Option> options() override { return oracles_.after({}); }

  Result<Exit> run(const Invocation& invocation) override {
    RAVEL_LET(selections, oracles_.selections(invocation.registry));
    RAVEL_LET(pool_options, oracles_.pool());
    Pool pool(invocation.registry, pool_options);
    const Opening opening = open_oracles(pool, selections);
    std::string text;
    Json list = Json::array();
    for (const Opened& oracle : opening.present) {
      const std::vector<std::string> lacking = lacking_values(pool, oracle);
      text +=
          text_of(oracle) + (lacking.empty() ? "" : fmt::format("  This build lacks {}\n", join(lacking, ", "))) + "\n";
      list.emplace_back(json_of(oracle))["lacks"] = lacking;
    }
    for (const Missing& oracle : opening.missing) {
      text += fmt::format("{}: {}\n{}\n", oracle.name, oracle.broken ? "broken" : "missing", indented(oracle.reason));
      list.push_back({{"name", oracle.name}, {"present", false}, {"broken", oracle.broken}, {"reason", oracle.reason}});
    }
    fmt::print("{}", invocation.json ? json_text({{"format", results_format_version}, {"oracles", list}}) : text);
    return oracles_.named() && !opening.missing.empty() ? Exit::NothingDecided : Exit::Success;
  }

private:
  OracleOptions oracles_;
};

} // namespace

std::unique_ptr<Subcommand> oracles_command() { return std::make_unique<Oracles>(); }

} // namespace ravel::harness

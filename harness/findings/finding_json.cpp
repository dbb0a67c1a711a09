#include "harness/findings/finding_json.h"

#include "support/replace.h"

#include <algorithm>
#include <stdexcept>

namespace ravel::harness {

/// The key for the target files among the tools. No tool can have such a name.
constexpr const char* target_files_key = "--target";

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Trial, change, result, other_release, how)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variant, file, outcome)

constexpr std::array<std::string_view, 3> source_results{"shows", "does not show", "not tried"};

void to_json(Json& out, const FromSource& tried) {
  out = {{"result", source_results[std::to_underlying(tried.state)]}, {"why", tried.why}};
  if (tried.shows())
    out.update({{"oracle", tried.choice.name},
                {"settings", tried.choice.settings},
                {"version", tried.version},
                {"case", tried.case_file},
                {"reproducer", tried.reproducer_file},
                {"attachments", tried.attachments},
                {"command", tried.command}});
}

void from_json(const Json& in, FromSource& tried) {
  const auto* const result = std::ranges::find(source_results, in.at("result").get<std::string>());
  if (result == source_results.end())
    throw std::invalid_argument("a finding has an unknown result from source");
  tried = {static_cast<FromSource::State>(result - source_results.begin()), in.at("why")};
  if (!tried.shows())
    return;
  tried.choice = {in.at("oracle"), in.at("settings")};
  in.at("version").get_to(tried.version);
  in.at("case").get_to(tried.case_file);
  in.at("reproducer").get_to(tried.reproducer_file);
  in.at("attachments").get_to(tried.attachments);
  in.at("command").get_to(tried.command);
}

Json tools_json(const oracles::Tools& tools) {
  // A tool's key has `_` for each `-` of its name, and a common tool has its key even if no build was named.
  Json out{{"fuzzer", tools.fuzzer}};
  for (const oracles::ToolSpec& tool : oracles::common_tools())
    out[replace_all(tool.name, "-", "_")] = "";
  for (const auto& [name, path] : tools.paths)
    out[replace_all(name, "-", "_")] = path;
  if (!tools.target_files.empty())
    out[target_files_key] = tools.target_files;
  return out;
}

oracles::Tools read_tools(const Json& in) {
  oracles::Tools tools;
  for (const auto& [key, value] : in.items())
    if (key == "fuzzer")
      tools.fuzzer = value;
    else if (key == target_files_key)
      value.get_to(tools.target_files);
    else
      tools = tools.with(replace_all(key, "_", "-"), value);
  return tools;
}

void to_json(Json& out, const Finding& finding) {
  out = finding.outcome;
  out.update({{"id", finding.id},
              {"signature", finding.signature},
              {"title", finding.title},
              {"oracle", finding.selection.choice.name},
              {"settings", finding.selection.choice.settings},
              {"tools", tools_json(finding.selection.tools)},
              {"version", finding.version},
              {"known", !finding.is_new()},
              {"known_issue", finding.known_issue},
              {"flaky", finding.flaky},
              {"regressed", finding.on_baseline == OnBaseline::Passes       ? Json(true)
                            : finding.on_baseline == OnBaseline::FailsAlike ? Json(false)
                                                                            : Json()},
              {"differs_on_baseline", finding.on_baseline == OnBaseline::Differs},
              {"build", finding.build},
              {"has_unsafe_setting", finding.has_unsafe_setting},
              {"fully_reduced", finding.fully_reduced},
              {"reduced", finding.reduced_file},
              {"reproducer", finding.reproducer_file},
              {"blocks", finding.blocks},
              {"instructions", finding.instructions},
              {"tries", finding.tries},
              {"trials", finding.trials},
              {"passing", finding.passing_file},
              {"needs", finding.needs},
              {"resembles", finding.resembles},
              {"cured_by", finding.cured_by},
              {"variants", finding.variants},
              {"failures", finding.failures}});
  if (finding.from_source)
    out["from_source"] = *finding.from_source;
}

void from_json(const Json& in, Finding& finding) {
  using Names = std::set<std::string>;

  finding = {.id = in.at("id"),
             .signature = in.at("signature"),
             .title = in.value("title", ""),
             .selection = {{in.at("oracle"), in.at("settings")}, read_tools(in.at("tools"))},
             .version = in.at("version"),
             .outcome = in,
             .known_issue = in.at("known_issue"),
             .flaky = in.at("flaky"),
             .fully_reduced = in.at("fully_reduced"),
             .reduced_file = in.at("reduced"),
             .reproducer_file = in.at("reproducer"),
             .blocks = in.at("blocks"),
             .instructions = in.at("instructions"),
             .tries = in.at("tries"),
             .trials = in.at("trials"),
             .build = in.value("build", ""),
             .passing_file = in.value("passing", ""),
             .needs = in.value("needs", Names()),
             .resembles = in.value("resembles", Names()),
             .cured_by = in.value("cured_by", Names()),
             .variants = in.value("variants", std::vector<Variant>()),
             .failures = in.value("failures", Names())};
  if (!finding.outcome.is_fault())
    throw std::invalid_argument("a finding's verdict is no failure");
  if (const Json& regressed = in.at("regressed"); !regressed.is_null())
    finding.on_baseline = regressed ? OnBaseline::Passes : OnBaseline::FailsAlike;
  else if (in.value("differs_on_baseline", false))
    finding.on_baseline = OnBaseline::Differs;
  // Release 0.1.0 did not store this key. Its only unsafe settings were `command` and `flags`.
  const ir::Settings& settings = finding.selection.choice.settings;
  finding.has_unsafe_setting =
      in.value("has_unsafe_setting", settings.contains("command") || settings.contains("flags"));
  // These become parts of paths that are read, copied and replaced, so each must be a plain name.
  std::vector parts{finding.id, finding.reduced_file, finding.reproducer_file, finding.passing_file};
  for (const Variant& variant : finding.variants)
    parts.push_back(variant.file);
  if (in.contains("from_source")) {
    const FromSource& tried = finding.from_source.emplace(in.at("from_source").get<FromSource>());
    parts.insert(parts.end(), {tried.case_file, tried.reproducer_file});
    parts.insert(parts.end(), tried.attachments.begin(), tried.attachments.end());
  }
  for (const std::string& part : parts)
    if (part.contains('/') || part.starts_with('.') || finding.id.empty())
      throw std::invalid_argument("a finding's id or file is not a plain name");
}

Result<> read_results(const Path& file, const std::function<void(const Json&)>& convert) {
  RAVEL_LET(text, read_file(file));
  try {
    const Json root = Json::parse(text);
    if (const int format = root.at("format"); format > results_format_version)
      return error("{}: the file is in format {}, newer than this Ravel's {}; upgrade Ravel", file.string(), format,
                   results_format_version);
    convert(root);
    return {};
  } catch (const std::exception& fault) {
    return error("{}: not a file that Ravel wrote, or damaged: {}", file.string(), fault.what());
  }
}

} // namespace ravel::harness

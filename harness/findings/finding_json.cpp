#include "harness/findings/finding_json.h"

#include <stdexcept>

namespace ravel::harness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, change, result)

Json outcome_json(const oracles::Outcome& outcome) {
  Json out{{"verdict", name(outcome.verdict)}, {"message", outcome.message}, {"detail", outcome.detail}};
  if (outcome.failed() || outcome.verdict == oracles::Verdict::Internal)
    out.update({{"kind", name(outcome.kind)},
                {"blame", outcome.blame},
                {"exact_blame", outcome.exact_blame},
                {"lane", outcome.lane},
                {"timed_out", outcome.timed_out}});
  return out;
}

void to_json(Json& out, const Finding& finding) {
  const oracles::Tools& tools = finding.selection.tools;
  out = outcome_json(finding.outcome);
  out.update({{"id", finding.id},
              {"signature", finding.signature},
              {"oracle", finding.selection.choice.name},
              {"settings", finding.selection.choice.settings},
              {"tools",
               {{"llvm", tools.llvm},
                {"spirv_tools", tools.spirv_tools},
                {"iree", tools.iree},
                {"icd", tools.icd},
                {"fuzzer", tools.fuzzer}}},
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
              {"trials", finding.trials}});
}

void from_json(const Json& in, Finding& finding) {
  const auto kind = oracles::find_kind(in.at("kind").get<std::string>());
  if (!kind)
    throw std::invalid_argument("a finding has an unknown kind");
  const Json& tools = in.at("tools");
  finding = {
      .id = in.at("id"),
      .signature = in.at("signature"),
      .selection = {{in.at("oracle"), in.at("settings")},
                    {tools.at("llvm"), tools.at("spirv_tools"), tools.at("iree"), tools.at("icd"), "",
                     tools.value("fuzzer", "")}},
      .version = in.at("version"),
      .outcome = {.verdict = in.at("verdict") == "internal" ? oracles::Verdict::Internal : oracles::Verdict::Fail,
                  .kind = *kind,
                  .message = in.at("message"),
                  .detail = in.value("detail", ""),
                  .blame = in.at("blame"),
                  .exact_blame = in.at("exact_blame"),
                  .timed_out = in.at("timed_out")},
      .known_issue = in.at("known_issue"),
      .flaky = in.at("flaky"),
      .fully_reduced = in.at("fully_reduced"),
      .reduced_file = in.at("reduced"),
      .reproducer_file = in.at("reproducer"),
      .blocks = in.at("blocks"),
      .instructions = in.at("instructions"),
      .tries = in.at("tries"),
      .trials = in.at("trials"),
      .build = in.value("build", "")};
  in.at("lane").get_to(finding.outcome.lane);
  if (const Json& regressed = in.at("regressed"); !regressed.is_null())
    finding.on_baseline = regressed ? OnBaseline::Passes : OnBaseline::FailsAlike;
  else if (in.value("differs_on_baseline", false))
    finding.on_baseline = OnBaseline::Differs;
  // These two were the unsafe settings of release 0.1.0, which did not store this.
  const ir::Settings& settings = finding.selection.choice.settings;
  finding.has_unsafe_setting =
      in.value("has_unsafe_setting", settings.contains("command") || settings.contains("flags"));
  // These become parts of paths that are read, copied and replaced.
  for (const std::string& part : {finding.id, finding.reduced_file, finding.reproducer_file})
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

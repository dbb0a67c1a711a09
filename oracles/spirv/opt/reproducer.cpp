#include "oracles/spirv/opt/reproducer.h"

#include "oracles/reproducing/script.h"
#include "oracles/spirv/opt/passes.h"
#include "oracles/spirv/tools/amber.h"
#include "oracles/spirv/tools/leaner.h"

namespace ravel::spirv {
namespace {

using oracles::Format;

std::vector<std::string> optimizing_lines(const oracles::Settings& settings, const std::string& environment,
                                          std::string_view patience) {
  if (const std::string& command = settings.at("command"); !command.empty())
    return {fmt::format("{}{} %t.spv %t.out.spv < %t.spv{}", patience, oracles::tool_line({"sh", "-c", command, "sh"}),
                        command.contains("$2") || command.contains("${2") ? "" : " > %t.out.spv")};
  std::vector<std::string> lines;
  for (const std::string& item : oracles::list_items(settings.at("passes")))
    lines.push_back(fmt::format("{}{} {} -o %t.out.spv", patience,
                                oracles::tool_line({"spirv-opt", "--target-env=" + environment, pass_flag(item)}),
                                lines.empty() ? "%t.spv" : "%t.out.spv"));
  return lines;
}

} // namespace

oracles::OrOutcome<oracles::Reproducer> optimizer_reproducer(const Toolchain& toolchain,
                                                             const oracles::Request& request, const std::string& module,
                                                             const std::string& environment,
                                                             const std::optional<ShaderRun>& run,
                                                             const oracles::Outcome& failure) {
  auto text = reproducer_text(request.input, module);
  if (!text)
    return std::unexpected(oracles::undecided(text.error().message));
  RAVEL_LET(parsed, read_module(*make_module_artifact(module)));
  const auto expected = run ? buffers_after(parsed, *run) : std::unexpected(oracles::skipped({}));

  std::vector lines = optimizing_lines(request.settings, environment, patience(failure));
  lines.insert(lines.begin(), assembling_line(module));
  std::vector showing = lines;
  showing.emplace_back("spirv-dis --no-header %t.out.spv");
  const bool ends = failure.kind != oracles::Kind::Crash && !failure.timed_out;
  if (ends)
    lines.push_back(fmt::format("spirv-val --target-env {} %t.out.spv", environment));
  const bool is_run = expected && shows_in_running(failure);
  if (is_run) {
    const AmberRun amber =
        amber_run("%t.out.spv", minor_version_of(module), capabilities_of(parsed), {*run, *expected});
    lines.insert(lines.end(), amber.lines.begin(), amber.lines.end());
    *text += amber.comments;
  }

  oracles::Reproducer made = scripted(Format::SpirvText, lines, '\n' + *text);
  made.showing_command = ends ? as_command(showing, Format::SpirvText) : "";
  made.tool_folders = {toolchain.tool_folder()};
  made.runs_elsewhere = is_run;
  made.validity = validity_in_words(environment, expected.has_value());
  made.launch_settings = run ? with_run({}, *run) : oracles::Settings();
  return made;
}

} // namespace ravel::spirv

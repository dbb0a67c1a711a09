#include "oracles/glsl/front/shader_file.h"
#include "oracles/glsl/route.h"
#include "oracles/reproducing/script.h"
#include "oracles/spirv/opt/passes.h"
#include "oracles/spirv/tools/amber.h"
#include "oracles/spirv/tools/stages.h"
#include "oracles/stages/source_choices.h"
#include "pipeline/buffers.h"

#include <algorithm>

namespace ravel::glsl {
namespace {

using namespace oracles;

/// The stages before the first of that name, or all of them.
std::span<const Stage> before(std::span<const Stage> stages, std::string_view name) {
  return {stages.begin(), std::ranges::find(stages, name, &Stage::name)};
}

/// The dispatch with what it must leave. A user's file has none unless it is defined on the sample that has failed.
std::optional<spirv::ExpectedRun> expectation(const Route& route, const spirv::Module& unoptimized,
                                              const Outcome& failure) {
  const Input& input = route.request.input;
  if (input.format == Format::Case) {
    const spirv::ShaderRun run = spirv::run_of(input.subject);
    return spirv::ExpectedRun{run, {run.buffers[0], pipeline::trace_buffer(input.reference.traces)}};
  }
  const auto given = spirv::read_given(route.request.settings);
  if (!given)
    return std::nullopt;
  const spirv::Samples samples = spirv::Samples::find(unoptimized, spirv::run_behind(failure).value_or(*given));
  const spirv::Sample* const sample = samples.behind(failure);
  if (sample == nullptr)
    return std::nullopt;
  auto expected = spirv::expected_run(unoptimized, sample->run);
  if (expected)
    expected->failure = failure.message;
  return expected ? std::optional(*std::move(expected)) : std::nullopt;
}

/// The lines of a script that lead from the source to the last module that matters to a failure.
struct Compilation {
  std::vector<std::string> lines;
  std::string module_file = "%t.spv";
};

Compilation compilation(const Route& route, const Outcome& failure, bool blames_driver) {
  const std::string_view wait = blames_driver ? "" : patience(failure);
  const bool ends = blames_driver || (failure.kind != Kind::Crash && !failure.timed_out);
  Compilation made{{fmt::format("{}{} %s -o %t.spv", wait,
                                tool_line(route.glslang.command(route.minor_version(), route.request.input.bytes)))}};
  if (!route.preset().empty() && failure.blame != "glslang") {
    made.module_file = "%t.out.spv";
    made.lines.push_back(fmt::format("{}spirv-opt --target-env={} {} %t.spv -o %t.out.spv", wait, route.environment(),
                                     spirv::pass_flag(route.preset())));
  }
  if (ends)
    made.lines.push_back(fmt::format("spirv-val --target-env {} {}", route.environment(), made.module_file));
  return made;
}

/// Attaches the driver's own reproducer, which needs neither glslang nor spirv-opt, and has whatever else is known of
/// the driver's work.
void attach_module(Reproducer& made, const Route& route, std::span<const Stage> stages, const spirv::ShaderRun& run,
                   const Circumstances& asked) {
  const auto module = spirv::transform(before(stages, route.driver->blame()), route.request.input);
  if (!module)
    return;
  const Request file{Input::from_bytes(Format::Spirv, (*module)->bytes(), "module"),
                     spirv::with_run(route.request.settings, run)};
  if (auto own = route.driver->reproducer(file, asked)) {
    made.attachments.push_back({"module" + Path(own->file_name).extension().string(), std::move(own->text)});
    made.exhibits = std::move(own->exhibits);
  }
}

std::string validity(const Route& route, const Outcome& failure, bool is_defined) {
  if (failure.blame != "glslang")
    return fmt::format("glslang accepts the source, and `spirv-val --target-env {}` its module.{}", route.environment(),
                       is_defined ? " An evaluator that was written from the SPIR-V specification runs that module to "
                                    "its end on these buffers: no undefined value steers it or is stored in a buffer, "
                                    "every access is in bounds, and none races. The expected values are that run's."
                                  : "");
  return shows_in_running(failure) ? "The same source gives the expected values with another build of glslang, or for "
                                     "another version of SPIR-V."
                                   : "";
}

} // namespace

OrOutcome<Reproducer> reproducer(const Route& route, std::span<const Stage> stages, const Circumstances& asked) {
  const Input& input = route.request.input;
  const Outcome& failure = asked.failure;
  const bool is_case = input.format == Format::Case;
  RAVEL_LET(source, spirv::transform(before(stages, "glslang"), input));
  const bool blames_driver = route.driver != nullptr && (!failure.is_fault() || failure.blame == route.driver->blame());
  auto [lines, module_file] = compilation(route, failure, blames_driver);
  std::vector<std::string> showing = lines;
  showing.back() = "spirv-dis --no-header " + module_file;
  std::string text = '\n' + without_comments(source->bytes(), Format::Glsl);

  std::optional<spirv::ExpectedRun> expected;
  const bool runs = blames_driver || shows_in_running(failure);
  const auto bytes = failure.blame == "glslang" && !runs ? std::unexpected(failure)
                     : is_case ? route.glslang.compile(source->bytes(), route.minor_version(), Author::Ravel)
                               : compile_file(route.glslang, route.request);
  const auto module = bytes ? spirv::read_module(*spirv::make_module_artifact(*bytes)) : std::unexpected(bytes.error());
  if (module &&
      spirv::validate_output(*spirv::make_module_artifact(*bytes), route.toolchain, route.environment()).passed())
    expected = expectation(route, *module, failure);
  if (expected && runs) {
    if (const std::string& wave = route.request.settings.at("wave"); !wave.empty())
      expected->subgroup_size = wave == "32" ? 32 : 64;
    spirv::AmberRun amber =
        spirv::amber_run(module_file, route.minor_version(), capabilities_of(*module), *expected, Format::Glsl);
    if (blames_driver)
      amber.lines.back().insert(0, spirv::driver_selection(route.driver->oracle().release().project));
    lines.insert(lines.end(), amber.lines.begin(), amber.lines.end());
    text += amber.comments;
  }

  Reproducer made = scripted(Format::Glsl, lines, text);
  if (!blames_driver && failure.kind != Kind::Crash && !failure.timed_out)
    made.showing_command = as_command(showing, Format::Glsl);
  made.tool_folders = {route.glslang.program().parent_path(), route.toolchain.tool_folder()};
  made.runs_elsewhere = runs;
  made.validity = validity(route, failure, expected.has_value());
  // With `--icd` alone the settings name no device, and the file would be replayed on the evaluator.
  if (const Settings& settings = route.request.settings;
      !is_case && route.driver != nullptr && Driver::chosen(settings, {}).empty())
    made.launch_settings = Settings{{"device", any_device}};
  if (blames_driver && expected && asked.thorough)
    attach_module(made, route, stages, expected->run, asked);
  return made;
}

} // namespace ravel::glsl

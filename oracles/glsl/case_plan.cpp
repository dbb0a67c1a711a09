// Ravel has no evaluator of GLSL, so only glslang can say what a source means. If its module of a case's source is
// wrong, or it refuses that source, either side may be at fault. glslang is blamed only if the very same text gives the
// right module in another build, or for another version of SPIR-V. Otherwise the fault is taken to be Ravel's. A crash
// and an invalid module need no such evidence, since no source excuses them.

#include "oracles/glsl/route.h"
#include "oracles/reproducing/launch_text.h"
#include "oracles/spirv/opt/optimizer.h"
#include "oracles/spirv/tools/shader_run.h"
#include "oracles/spirv/tools/stages.h"
#include "pipeline/source/emit.h"

namespace ravel::glsl {
namespace {

using namespace oracles;

std::string source_of(const ir::Case& lowered, const Settings& settings, pipeline::PlainOutput* plain = nullptr) {
  const auto style = settings.at("style") == "nested" ? source::Style::Nested : source::Style::Flat;
  return source::emit(lowered, {source::Language::Glsl, style, plain});
}

Judge evaluator(const Route& route) {
  return [&input = route.request.input, for_driver = route.driver != nullptr](const Artifact& module) {
    return for_driver ? spirv::evaluate_for_driver(module, input) : spirv::evaluate_module(module, input);
  };
}

Judge validator(const Route& route) {
  return [&toolchain = route.toolchain](const Artifact& module) {
    return spirv::validate_output(module, toolchain, spirv::vulkan_environment(module.bytes()));
  };
}

Outcome compile_and_judge(const Route& route, Glslang& glslang, const std::string& source, uint32_t minor_version) {
  const auto module = glslang.compile(source, minor_version, Author::Ravel);
  return module ? spirv::both(validator(route), evaluator(route))(*spirv::make_module_artifact(*module))
                : module.error();
}

bool is_right_elsewhere(const Route& route, const std::string& source) {
  for (const std::unique_ptr<Glslang>& other : route.other_glslangs())
    if (compile_and_judge(route, *other, source, route.minor_version()).passed())
      return true;
  return compile_and_judge(route, route.glslang, source, route.minor_version() == 3 ? 5 : 3).passed();
}

Outcome judge_source(const Route& route, const std::string& source) {
  Outcome outcome = compile_and_judge(route, route.glslang, source, route.minor_version());
  if (!outcome.failed())
    return outcome;
  const bool is_refused = std::exchange(outcome.bad_input, false);
  if (!is_refused && (outcome.kind == Kind::Crash || outcome.kind == Kind::InvalidOutput || outcome.timed_out))
    return undecided("glslang gives no valid module", outcome.message);
  if (is_right_elsewhere(route, source))
    return pass();
  if (is_refused)
    outcome.kind = Kind::InvalidOutput;
  outcome.detail += "\nNo glslang at hand gives the right module for this source, so the source is taken to be wrong.";
  return outcome;
}

/// The leaner forms of a case: its source with plain stores, once for each filling of their buffer, and then with its
/// trace.
std::vector<Standalone> lean_sources(const Request& request) {
  const auto lowered = resume_stage(request.input, resume::Storage::Values).transform(request.input.artifact());
  if (!lowered)
    return {};
  const ir::Case& subject = as_case(**lowered);
  pipeline::PlainOutput output(subject.launch.lanes());
  const InputFile plain{Format::Glsl, source_of(subject, request.settings, &output)};
  std::vector<Standalone> forms;
  for (const uint32_t filling : output_fillings)
    forms.push_back({plain, spirv::with_run(request.settings, spirv::run_of(subject, output.words(), filling))});
  forms.push_back({{Format::Glsl, source_of(subject, request.settings)},
                   spirv::with_run(request.settings, spirv::run_of(subject))});
  return forms;
}

} // namespace

OrOutcome<Plan> case_plan(const Route& route) {
  const Request& request = route.request;
  Plan plan{.stages = {resume_stage(request.input, resume::Storage::Values)},
            .execution = {"end", Owner::Ravel, [](const Artifact& /*judged*/) { return pass(); }},
            .leaner = [&request](uint32_t /*lane*/) { return lean_sources(request); }};
  plan.stages.push_back({.name = "glsl",
                         .transform = [&request](ArtifactPtr lowered) -> OrOutcome<ArtifactPtr> {
                           return make_artifact(Format::Glsl, source_of(as_case(*lowered), request.settings));
                         },
                         .evaluate = [route](const Artifact& source) { return judge_source(route, source.bytes()); }});
  plan.stages.push_back({.name = "glslang",
                         .owner = Owner::Target,
                         .transform = [route](ArtifactPtr source) -> OrOutcome<ArtifactPtr> {
                           auto module = route.glslang.compile(source->bytes(), route.minor_version(), Author::Ravel);
                           if (module)
                             return spirv::make_module_artifact(*std::move(module));
                           module.error().bad_input = false;
                           return std::unexpected(std::move(module).error());
                         },
                         .verify = spirv::both(validator(route), evaluator(route)),
                         .evaluate = evaluator(route),
                         .project = "glslang"});
  add_optimizer(plan, route, evaluator(route));
  if (route.driver != nullptr)
    RAVEL_TRY(route.driver->end_plan(plan, request));
  return plan;
}

} // namespace ravel::glsl

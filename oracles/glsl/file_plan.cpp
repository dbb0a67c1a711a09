#include "oracles/glsl/front/shader_file.h"
#include "oracles/glsl/route.h"
#include "oracles/spirv/tools/stages.h"

namespace ravel::glsl {
namespace {

using namespace oracles;

/// A user's shader may have an extension that is newer than spirv-val. So only the rules of control flow, which the
/// in-tree validator has too, count against glslang.
Outcome validate_compiled(const Route& route, const Artifact& module) {
  Outcome valid = spirv::validate_output(module, route.toolchain, spirv::vulkan_environment(module.bytes()));
  if (valid.failed() && valid.facts.rule.empty())
    return undecided("spirv-val rejects glslang's output, and may be the older of the two",
                     valid.message + '\n' + valid.detail);
  return valid;
}

/// The settings of the dispatch. A driver needs buffers, so it gets made-up ones if none are given.
OrOutcome<Settings> dispatch_settings(const Route& route) {
  if (route.driver == nullptr)
    return route.request.settings;
  auto compiled = module_request(route.glslang, route.request);
  if (!compiled)
    return std::unexpected(undecided(compiled.error().message));
  return std::move(compiled->settings);
}

OrOutcome<Outcome> compare_with_unoptimized(const Route& route, const Artifact& artifact) {
  RAVEL_LET(bytes, compile_file(route.glslang, route.request));
  RAVEL_LET(original, spirv::read_module(*spirv::make_module_artifact(std::move(bytes))));
  RAVEL_LET(module, spirv::read_module(artifact));
  RAVEL_LET(settings, dispatch_settings(route));
  const auto run = spirv::read_run(settings);
  if (!run)
    return undecided(run.error().message);
  return *run ? spirv::judge_against(module, original, **run) : spirv::judge_against(module, original);
}

Outcome finish(const Route& route, const Artifact& module) {
  if (route.driver == nullptr)
    return route.preset().empty() ? undecided("glslang's output is valid, but nothing says what it should compute; "
                                              "choose passes or a device")
                                  : pass();
  const auto settings = dispatch_settings(route);
  if (!settings)
    return settings.error();
  const Request& request = route.request;
  return route.driver->check(
      {Input::from_bytes(Format::Spirv, module.bytes(), request.input.name), *settings, request.log});
}

} // namespace

OrOutcome<Plan> file_plan(const Route& route) {
  // GLSL demands the size of a group, though glslang does not, so a reducer must leave it.
  Plan plan{.vet = [&file = route.request.input] {
    return file.bytes.contains("local_size_") ? pass() : undecided("the shader does not declare its group's size");
  }};
  plan.stages.push_back({.name = "glslang",
                         .owner = Owner::Target,
                         .transform = [route](const ArtifactPtr&) -> OrOutcome<ArtifactPtr> {
                           RAVEL_LET(module, compile_file(route.glslang, route.request));
                           return spirv::make_module_artifact(std::move(module));
                         },
                         .verify = [route](const Artifact& module) { return validate_compiled(route, module); },
                         .project = "glslang"});
  const Judge evaluate = [route](const Artifact& module) {
    const auto compared = compare_with_unoptimized(route, module);
    return compared ? *compared : compared.error();
  };
  plan.stages.back().evaluate = evaluate;
  add_optimizer(plan, route, evaluate);
  plan.execution = {route.driver != nullptr ? route.driver->blame() : "end",
                    route.driver != nullptr ? Owner::Target : Owner::Ravel,
                    [route](const Artifact& module) { return finish(route, module); }};
  return plan;
}

} // namespace ravel::glsl

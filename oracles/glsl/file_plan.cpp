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

/// A judge that compares a module with glslang's own unoptimized one, whose samples are found only once.
Judge compare_with_unoptimized(const Route& route) {
  return [route, samples = std::make_shared<spirv::LazySamples>()](const Artifact& artifact) {
    const auto compared = [&]() -> OrOutcome<Outcome> {
      RAVEL_LET(module, spirv::read_module(artifact));
      if (!*samples) {
        RAVEL_LET(bytes, compile_file(route.glslang, route.request));
        const auto given = spirv::read_given(route.request.settings);
        if (!given)
          return undecided(given.error().message);
        *samples = spirv::lazy_samples(std::move(bytes), *given);
      }
      return (*samples)().judge_module(module);
    }();
    return compared ? *compared : compared.error();
  };
}

Outcome finish(const Route& route, const Judge& evaluate, const Artifact& module) {
  if (route.driver == nullptr)
    return route.preset().empty() ? undecided("glslang's output is valid, but nothing says what it should compute; "
                                              "choose passes or a device")
                                  : evaluate(module);
  const Request& request = route.request;
  return route.driver->check(
      {Input::from_bytes(Format::Spirv, module.bytes(), request.input.name), request.settings, request.log});
}

} // namespace

OrOutcome<Plan> file_plan(const Route& route) {
  // GLSL demands that a shader declares the size of its group, though glslang does not, so a reducer must not remove
  // that.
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
  const Judge evaluate = compare_with_unoptimized(route);
  plan.stages.back().evaluate = evaluate;
  add_optimizer(plan, route, evaluate);
  plan.execution = {route.driver != nullptr ? route.driver->blame() : "end",
                    route.driver != nullptr ? Owner::Target : Owner::Ravel,
                    [route, evaluate](const Artifact& module) { return finish(route, evaluate, module); }};
  return plan;
}

} // namespace ravel::glsl

#pragma once

#include "oracles/glsl/driver.h"
#include "oracles/glsl/front/glslang.h"
#include "oracles/spirv/tools/toolchain.h"

namespace ravel::glsl {

/// The builds that one request goes through. It refers to all of them, and to the request.
struct Route {
  const oracles::Request& request;
  Glslang& glslang;
  /// Other builds of glslang, which are opened at the first call.
  std::function<std::span<const std::unique_ptr<Glslang>>()> other_glslangs;
  const spirv::Toolchain& toolchain;
  /// This is null if the evaluator gives the verdict.
  Driver* driver;

  uint32_t minor_version() const { return chosen_minor_version(request.settings); }
  std::string environment() const { return spirv::vulkan_environment(minor_version()); }
  /// spirv-opt's preset, `O` or `Os`. It is empty if there is none.
  std::string preset() const {
    const std::string& passes = request.settings.at("passes");
    return passes == "none" ? "" : passes;
  }
};

/// The plans for a case and for a user's shader, without their reproducers.
oracles::OrOutcome<oracles::Plan> case_plan(const Route& route);
oracles::OrOutcome<oracles::Plan> file_plan(const Route& route);

/// Adds the stages of spirv-opt, if it runs, to a plan that ends in glslang's stage. Each output is judged on every
/// check, so a driver is given only a module that is known to be right.
void add_optimizer(oracles::Plan& plan, const Route& route, const oracles::Judge& evaluate);

/// The source, with a script that compiles it and, for wrong code, runs it with Amber.
oracles::OrOutcome<oracles::Reproducer> reproducer(const Route& route, std::span<const oracles::Stage> stages,
                                                   const oracles::Circumstances& asked);

} // namespace ravel::glsl

#include "oracles/llvm/stages/stages.h"

#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/stages/case_stages.h"

namespace ravel::llvm_ir {
namespace {

/// A build gives its attributes to an intrinsic that it knows, and takes any other for a plain function.
Result<> knows_convergent(const Toolchain& toolchain, const std::string& declaration) {
  return toolchain.ask_once(declaration, [&]() -> Result<> {
    const auto printed = toolchain.run(module_artifact(declaration), {"verify"});
    if (printed && (*printed)->bytes().contains("convergent"))
      return {};
    return error("{} lacks the intrinsics for that", toolchain.version());
  });
}

} // namespace

using oracles::Artifact;
using oracles::ArtifactPtr;

oracles::SettingSpec values_setting() {
  return {.name = "values",
          .help = "block parameters become phis, a stack slot for each variable, or one for each phi",
          .values = {"phis", "slots", "demoted"},
          .fallback = "phis",
          .weights = {12, 3, 1},
          .only_for_cases = true};
}

Values chosen_values(const oracles::Settings& settings) {
  const std::string& values = settings.at("values");
  return values == "slots" ? Values::Slots : values == "demoted" ? Values::Demoted : Values::Phis;
}

oracles::Stage emit_stage(const oracles::Input& input, EmitOptions options) {
  return {
      .name = "llvm",
      .transform = [options = std::move(options)](ArtifactPtr subject) -> oracles::OrOutcome<ArtifactPtr> {
        return module_artifact(emit(oracles::as_case(*subject), options));
      },
      // Ravel's IR means the same to every release, so the linked one judges it without starting a process.
      .verify = [](const Artifact& module) { return Toolchain().verify(module); },
      .evaluate = [&input](const Artifact& module) { return evaluate_launch(module, input); },
  };
}

oracles::SettingSpec waves_setting() {
  return {.name = "waves",
          .help = "reductions and scans are loops over the lanes, or llvm.amdgcn.wave.reduce and DPP",
          .values = {"loops", "intrinsics"},
          .fallback = "loops",
          .weights = {1, 2},
          .only_for_cases = true};
}

// Some releases declare the integer reductions but cannot compile them all. So this asks for the newer `fmin`
// reduction, since a release that has it can compile the integer ones.
Result<> offers_wave_intrinsics(const Toolchain& toolchain) {
  return knows_convergent(toolchain, "declare float @llvm.amdgcn.wave.reduce.fmin.f32(float, i32)");
}

ir::Features amdgpu_features(const Toolchain& toolchain, bool structured) {
  ir::Features lacking{ir::Feature::Reconvergence};
  if (structured)
    lacking.insert(oracles::meeting_features);
  if (!knows_convergent(toolchain, "declare i64 @llvm.amdgcn.readfirstlane.i64(i64)"))
    lacking.insert(ir::interactions);
  return ir::all_features.without(lacking);
}

} // namespace ravel::llvm_ir

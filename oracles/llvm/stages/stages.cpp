#include "oracles/llvm/stages/stages.h"

#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/toolchain/module.h"

namespace ravel::llvm_ir {

using oracles::Artifact;
using oracles::ArtifactPtr;

oracles::SettingSpec values_setting() {
  return {.name = "values",
          .help = "whether block parameters become phis or stack slots",
          .values = {"phis", "slots"},
          .fallback = "phis",
          .weights = {5, 1},
          .only_for_cases = true};
}

Values chosen_values(const oracles::Settings& settings) {
  return settings.at("values") == "slots" ? Values::Slots : Values::Phis;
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

} // namespace ravel::llvm_ir

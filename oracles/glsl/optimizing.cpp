#include "oracles/glsl/route.h"
#include "oracles/spirv/opt/optimizer.h"

namespace ravel::glsl {

using namespace oracles;

void add_optimizer(Plan& plan, const Route& route, const Judge& evaluate) {
  if (route.preset().empty())
    return;
  plan.stages.back().verify = spirv::with_inlining_limit(plan.stages.back().verify);
  const spirv::Optimizer optimizer{route.toolchain, route.environment(), evaluate};
  for (Stage& stage : optimizer.stages(route.preset(), route.request.edits)) {
    stage.project = route.toolchain.release().project;
    stage.verify = spirv::both(stage.verify, evaluate);
    stage.narrow = [narrow = stage.narrow, project = stage.project](ArtifactPtr module, const Outcome& failure) {
      std::optional<Outcome> narrowed = narrow(std::move(module), failure);
      if (narrowed)
        narrowed->facts.projects = {project};
      return narrowed;
    };
    plan.stages.push_back(std::move(stage));
  }
}

} // namespace ravel::glsl

#pragma once

#include "oracles/oracle.h"
#include "oracles/spirv/tools/toolchain.h"

namespace ravel::spirv {

/// spirv-opt, as stages of a plan. The toolchain must outlive the stages.
struct Optimizer {
  const Toolchain& toolchain;
  std::string environment;
  /// Whether a valid module does what the optimizer's input does.
  oracles::Judge evaluate;

  /// A stage that the target owns, and whose output is validated.
  oracles::Stage stage(std::string name, decltype(oracles::Stage::transform) transform) const;
  /// The stages for one item of `passes`, which narrow a failure to its pass. Each item has an optimizer of its own, so
  /// that no pass is given another's invalid output.
  std::vector<oracles::Stage> stages(const std::string& item, std::span<const oracles::PassEdit> edits) const;
};

/// Asks the second judge only if the first passes the module.
oracles::Judge both(oracles::Judge first, oracles::Judge second);
/// A judge like `verify`, which also skips a valid module that is too large once its calls are inlined.
oracles::Judge with_inlining_limit(oracles::Judge verify);

} // namespace ravel::spirv

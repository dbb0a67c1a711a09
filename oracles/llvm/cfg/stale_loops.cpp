#include "oracles/llvm/cfg/stale_loops.h"

#include "oracles/llvm/toolchain/linked.h"
#include "oracles/llvm/toolchain/module.h"

namespace ravel::llvm_ir {
namespace {

bool has_stale_loops(const oracles::Artifact& module) {
  const auto parsed = parse(module);
  return parsed && in_process::has_stale_loops(**parsed);
}

} // namespace

void blame_stale_loops(std::span<oracles::Stage> passes) {
  // After a failure, the outputs are evaluated in order before any stage narrows it.
  const auto culprit = std::make_shared<std::string>();
  for (oracles::Stage& stage : passes) {
    if (!stage.narrow)
      continue;
    stage.evaluate = [culprit, name = stage.name, evaluate = stage.evaluate](const oracles::Artifact& output) {
      oracles::Outcome outcome = evaluate(output);
      if (outcome.failed())
        return outcome;
      if (!has_stale_loops(output))
        culprit->clear();
      else if (culprit->empty())
        *culprit = name;
      return outcome;
    };
    stage.narrow = [culprit, narrow = stage.narrow](oracles::ArtifactPtr input, const oracles::Outcome& shown) {
      std::optional<oracles::Outcome> failure = narrow(std::move(input), shown);
      if (failure && !culprit->empty()) {
        failure->detail += fmt::format("\nthat is after {}; but {} kept a wrong LoopInfo", failure->blame, *culprit);
        failure->blame = *culprit;
      }
      return failure;
    };
  }
}

} // namespace ravel::llvm_ir

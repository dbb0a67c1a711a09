#include "oracles/llvm/cfg/pass_stages.h"

#include "oracles/activity.h"
#include "oracles/llvm/toolchain/linked.h"
#include "oracles/llvm/toolchain/pass_run.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::OrOutcome;
using oracles::Outcome;

OrOutcome<void> check_needs(const Pass& pass, const Artifact& module) {
  const oracles::Activity activity(oracles::Owner::Ravel, pass.name);
  RAVEL_LET(breach, find_breach(module, pass.needs));
  if (!breach)
    return {};
  Outcome outcome = oracles::skipped(fmt::format("{} cannot take {}", pass.name, breach->what));
  outcome.detail = fmt::format("{}; a sequence that takes any graph is {}", breach->where, structurizing_passes);
  return std::unexpected(std::move(outcome));
}

Outcome check_promises(const Pass& pass, const Artifact& module) {
  const auto breach = find_breach(module, pass.promises);
  if (!breach)
    return breach.error();
  return *breach ? fail(oracles::Kind::InvalidOutput, fmt::format("{} is left", (*breach)->what), (*breach)->where)
                 : oracles::pass();
}

/// Runs the passes of one plan.
class Runner {
public:
  Runner(const Toolchain& build, std::vector<Pass> list, std::optional<Target> chosen)
      : toolchain(build), passes(std::move(list)), target(std::move(chosen)) {}
  virtual ~Runner() = default;

  virtual OrOutcome<ArtifactPtr> run(size_t position, ArtifactPtr input) = 0;
  /// Whether a wrong `LoopInfo` was kept after a pass, the last time that the passes ran.
  virtual bool left_stale_loops(size_t position) const = 0;

  const Toolchain& toolchain;
  const std::vector<Pass> passes;
  const std::optional<Target> target;
};

/// The linked library changes one module in place.
class LinkedRunner final : public Runner {
public:
  using Runner::Runner;

  OrOutcome<ArtifactPtr> run(size_t position, ArtifactPtr input) override {
    const Pass& pass = passes[position];
    // An item that Ravel does not know may be a whole pipeline.
    RAVEL_LET(output, toolchain.run(std::move(input), {pass.spelling, target, pass.reach == Reach::Module}));
    // A pass runs a second time only after a failure, and only then is it worth the time to look for a stale
    // `LoopInfo`.
    const auto [stale, first_time] = stale_.try_emplace(position, false);
    if (const auto parsed = parse(*output); parsed && !first_time)
      stale->second = in_process::has_stale_loops(**parsed);
    return std::move(output);
  }

  bool left_stale_loops(size_t position) const override { return stale_.contains(position) && stale_.at(position); }

private:
  std::map<size_t, bool> stale_;
};

/// The module after one step of a run of `opt`. It is printed only if it is looked at.
class StepOutput final : public ModuleArtifact {
public:
  StepOutput(std::shared_ptr<PassRun> whole, size_t position) : run(std::move(whole)), step(position) {}

  std::string bytes() const override {
    const auto module = run->after(step);
    return module ? (*module)->bytes() : "";
  }
  OrOutcome<std::shared_ptr<Parsed>> parsed() const override {
    const auto module = run->after(step);
    if (!module)
      return std::unexpected(oracles::undecided("opt failed only when it ran again", module.error().message));
    return (*module)->parsed();
  }

  const std::shared_ptr<PassRun> run;
  const size_t step;
};

/// Runs the `opt` of a user's folder on all the passes at once, when the first stage asks. Each later stage takes its
/// output from that run, unless its input has come from elsewhere.
class ToolRunner final : public Runner {
public:
  using Runner::Runner;

  OrOutcome<ArtifactPtr> run(size_t position, ArtifactPtr input) override {
    const auto* earlier = dynamic_cast<const StepOutput*>(input.get());
    if (!earlier || earlier->run != run_ || first_ + earlier->step + 1 != position)
      start(position, std::string(without_bom(input->bytes())));
    RAVEL_TRY(run_->completes(position - first_));
    return std::make_unique<StepOutput>(run_, position - first_);
  }

  bool left_stale_loops(size_t position) const override {
    return position >= first_ && run_->has_stale_loops(position - first_);
  }

private:
  void start(size_t first, std::string source) {
    if (run_ && first_ == first && run_->source() == source)
      return;
    std::vector<PassRun::Step> steps;
    for (size_t n = first; n < passes.size(); ++n)
      steps.push_back(
          {passes[n].spelling, !passes[n].promises.empty() || (n + 1 < passes.size() && !passes[n + 1].needs.empty())});
    const Passes options{.target = target, .verify_each = widest_reach(passes) == Reach::Module};
    run_ = std::make_shared<PassRun>(toolchain, std::move(source), std::move(steps), options);
    first_ = first;
  }

  std::shared_ptr<PassRun> run_;
  /// The position of the first pass of the current run of `opt`.
  size_t first_ = 0;
};

Outcome blame_pass(const Runner& runner, size_t position, Outcome failure) {
  failure.blame = runner.passes[position].name;

  size_t culprit = position;
  while (culprit > 0 && runner.left_stale_loops(culprit - 1))
    --culprit;
  if (culprit != position) {
    const std::string& keeper = runner.passes[culprit].name;
    failure.detail += fmt::format("\nthat is after {}; but {} kept a wrong LoopInfo", failure.blame, keeper);
    failure.blame = keeper;
  }
  return failure;
}

} // namespace

std::vector<oracles::Stage> pass_stages(const Toolchain& toolchain, std::vector<Pass> passes,
                                        const std::optional<Target>& target) {
  std::shared_ptr<Runner> runner;
  if (toolchain.linked())
    runner = std::make_shared<LinkedRunner>(toolchain, std::move(passes), target);
  else
    runner = std::make_shared<ToolRunner>(toolchain, std::move(passes), target);
  std::vector<oracles::Stage> stages;
  stages.reserve(runner->passes.size());
  for (size_t n = 0; n < runner->passes.size(); ++n)
    stages.push_back({
        .name = runner->passes[n].name,
        .owner = oracles::Owner::Target,
        .transform = [runner, n](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
          RAVEL_TRY(check_needs(runner->passes[n], *module));
          return runner->run(n, std::move(module));
        },
        .verify = [runner, n](const Artifact& module) { return check_promises(runner->passes[n], module); },
        .narrow = [runner, n](const ArtifactPtr& /*input*/,
                              const Outcome& failure) { return blame_pass(*runner, n, failure); },
        .project = runner->passes[n].plugin,
    });
  return stages;
}

} // namespace ravel::llvm_ir

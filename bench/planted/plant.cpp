#include "bench/planted/plant.h"

#include "bench/planted/rewrite.h"
#include "oracles/activity.h"
#include "oracles/check.h"
#include "oracles/registry/registry.h"
#include "oracles/spirv/tools/artifact.h"
#include "oracles/spirv/val/compare.h"
#include "oracles/triage/traits.h"
#include "pipeline/spirv/validator/validate.h"

#include <algorithm>
#include <csignal>

namespace ravel::planted {
namespace {

using namespace oracles;

Rewriter make_editor(EditFunction edit) {
  return [edit](const Artifact& artifact, const Settings& /*settings*/) {
    ir::Case subject = as_case(artifact);
    std::ranges::for_each(subject.program.functions, edit);
    return make_artifact(std::move(subject));
  };
}

Outcome misjudged(const Artifact& artifact, Misjudge misjudge) {
  const std::string bytes = artifact.bytes();
  const auto module = spirv::read_module(artifact);
  const auto complaint = spirv::Toolchain().validate(bytes, spirv::universal_environment(bytes));
  if (!module || !complaint)
    return module ? complaint.error() : module.error();
  const std::optional<spirv::Breach> breach = spirv::validate(*module);
  const auto broken = breach ? std::optional(breach->rule) : std::nullopt;
  return spirv::compare_verdicts(breach, misjudge(*module, broken, *complaint), spirv::Author::Ravel);
}

class Faulty final : public Oracle {
public:
  Faulty(std::unique_ptr<Oracle> sound, const Fault& fault) : sound_(std::move(sound)), fault_(fault) {
    if (const auto* rewrite = std::get_if<Rewrite>(&fault.change))
      alter_ = make_rewriter(*rewrite);
    if (const auto* edit = std::get_if<EditFunction>(&fault.change))
      alter_ = make_editor(*edit);
  }

  std::string version() const override { return sound_->version(); }
  Release release() const override { return sound_->release(); }
  CodeFiles code() const override { return sound_->code(); }
  Result<> offers(const std::string& key, const std::string& value) const override {
    return sound_->offers(key, value);
  }
  Settings draw(Choices& choices, Settings given) const override { return sound_->draw(choices, std::move(given)); }
  Source source(const Settings& settings) const override { return sound_->source(settings); }
  ir::Limits limits(const Settings& settings) const override { return sound_->limits(settings); }
  Result<> admit(const Request& request) override { return sound_->admit(request); }
  size_t batch_size() const override { return sound_->batch_size(); }

  OrOutcome<Plan> plan(const Request& request) override {
    RAVEL_LET(plan, sound_->plan(request));
    if (request.input.format != Format::Case)
      return plan;
    if (plan.execution.name == fault_.stage)
      plant(plan.execution, request);
    if (const auto first = std::ranges::find(plan.stages, Owner::Target, &Stage::owner);
        first != plan.stages.end() && fault_.stage == first_of_target)
      plant(*first, request);
    for (Stage& stage : plan.stages)
      if (stage.name == fault_.stage)
        plant(stage, request);
    return plan;
  }

  /// Screening runs the target without the fault, so a case that the fault may touch is left for a full check.
  std::vector<bool> screen(std::span<const Request* const> batch) override {
    std::vector<bool> passed = sound_->screen(batch);
    for (size_t n = 0; n < batch.size(); ++n)
      passed[n] = passed[n] && !may_touch(*batch[n]);
    return passed;
  }

private:
  bool alters_input() const { return fault_.stage == "iree-compile" || fault_.stage == first_of_target; }

  bool may_touch(const Request& request) const {
    const auto plan = sound_->plan(request);
    if (!plan || !alters_input() || !alter_)
      return true;
    const auto input = run_until(*plan, request.input, "iree");
    return !input || alter_(**input, request.settings);
  }

  void crash_if_planted(const Request& request) const {
    if (!std::holds_alternative<Crash>(fault_.change) ||
        !triage::traits_of(request.input.subject).ops.contains(ir::Op::AShr))
      return;
    rename_activity(fault_.pass);
    std::raise(SIGSEGV);
  }

  ArtifactPtr alter(const Artifact& artifact, const Request& request) const {
    return alter_ ? alter_(artifact, request.settings) : nullptr;
  }

  void plant(Execution& execution, const Request& request) const {
    execution.run = [this, &request, run = execution.run](const Artifact& input) {
      if (const auto* misjudge = std::get_if<Misjudge>(&fault_.change))
        return misjudged(input, *misjudge);
      crash_if_planted(request);
      const ArtifactPtr altered = alter(input, request);
      return run(altered ? *altered : input);
    };
  }

  void plant(Stage& stage, const Request& request) const {
    const auto altered = [this, &request](ArtifactPtr artifact) {
      ArtifactPtr other = alter(*artifact, request);
      return other ? std::move(other) : std::move(artifact);
    };
    stage.transform = [this, &request, altered, sound = stage.transform](ArtifactPtr input) -> OrOutcome<ArtifactPtr> {
      crash_if_planted(request);
      if (alters_input())
        return sound(altered(std::move(input)));
      RAVEL_LET(output, sound(std::move(input)));
      return altered(std::move(output));
    };
    // The search for a pass to blame compiles without the fault, so any pass that it left out would seem to cure the
    // failure. Unless the case fails without the fault too, the blame is therefore the fault's own pass, or only the
    // stage if it names none.
    if (stage.name == "amdgpu" || (!fault_.pass.empty() && fault_.pass != stage.name))
      stage.narrow = [this, &request, narrow = stage.narrow](ArtifactPtr input,
                                                             const Outcome& failure) -> std::optional<Outcome> {
        if (const auto sound = sound_->plan(request); sound && run_plan(*sound, request.input, Blame::Skip).failed())
          return narrow ? narrow(std::move(input), failure) : std::nullopt;
        Outcome own = failure;
        own.blame = fault_.pass;
        return fault_.pass.empty() ? std::nullopt : std::optional(own);
      };
  }

  std::unique_ptr<Oracle> sound_;
  Fault fault_;
  Rewriter alter_;
};

} // namespace

std::vector<Fault> all_faults() {
  std::vector<Fault> faults;
  for (const auto& part : {text_faults(), case_faults(), verdict_faults()})
    faults.insert(faults.end(), part.begin(), part.end());
  for (const OracleInfo& info : registered_oracles())
    if (std::ranges::count(faults, info.name, &Fault::oracle) == 0)
      faults.push_back(
          {info.name + "-difference-is-sum", Theme::Flow, info.name, std::string(first_of_target),
           std::ranges::count(info.emits, "llvm") != 0 ? Rewrite{"= sub ", "= add "} : Rewrite{"OpISub", "OpIAdd"}});
  return faults;
}

std::string_view name(Theme theme) {
  constexpr std::string_view names[] = {"yields", "set-up", "declarations", "poison", "abi", "flow"};
  return names[std::to_underlying(theme)];
}

std::vector<OracleInfo> oracles_with(const Fault& fault) {
  std::vector<OracleInfo> infos = registered_oracles();
  for (OracleInfo& info : infos)
    if (info.name == fault.oracle)
      info.open = [open = info.open, fault](const Tools& tools) -> OrUnavailable<std::unique_ptr<Oracle>> {
        RAVEL_LET(sound, open(tools));
        return std::make_unique<Faulty>(std::move(sound), fault);
      };
  return infos;
}

} // namespace ravel::planted

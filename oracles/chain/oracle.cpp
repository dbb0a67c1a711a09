#include "oracles/chain/oracle.h"

#include "ir/parse.h"
#include "oracles/chain/script.h"
#include "oracles/check.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::chain {
namespace {

using namespace oracles;

Execution execution_of(const RouteRun& run) {
  switch (run.route.judged) {
  case Judged::ByEvaluator:
    return {"evaluator", Owner::Ravel, run.subject.evaluate};
  case Judged::ByRunner:
    return {"comparison", Owner::Ravel,
            [&input = run.request.input](const Artifact& words) { return judge_runner(words, input); }};
  case Judged::ForCrashes:
    break;
  }
  return {"end", Owner::Ravel, [](const Artifact& /*output*/) { return pass(); }};
}

class ChainOracle final : public Oracle {
public:
  ChainOracle(std::shared_ptr<const Chain> chain, std::vector<Program> programs)
      : chain_(std::move(chain)), programs_(std::move(programs)), form_(chain_->form->open()) {}

  std::string version() const override {
    std::vector<std::string> versions;
    versions.reserve(programs_.size());
    for (size_t n = 0; n < programs_.size(); ++n)
      versions.push_back(fmt::format("{} {}", chain_->tools[n].project, programs_[n].version));
    return join(versions, ", ");
  }

  Release release() const override { return {chain_->tools[0].project, programs_[0].version}; }

  CodeFiles code() const override {
    CodeFiles files;
    for (size_t n = 0; n < programs_.size(); ++n) {
      std::vector<std::string> words = chain_->tools[n].version_arguments;
      words.insert(words.begin(), programs_[n].path);
      files.merge(chain_->tools[n].version.empty() ? code_behind(words) : code_named_in(shell_command(words)));
    }
    // A tool may be an interpreter, whose script is one of its arguments.
    for (const Route& route : chain_->routes)
      for (const Step& step : route.steps)
        files.merge(own_files(*chain_, step));
    return files;
  }

  Source source(const Settings& settings) const override { return form_->source(settings); }
  ir::Limits limits(const Settings& settings) const override {
    ir::Limits limits = form_->limits(settings);
    limits.features = limits.features.without(ir::all_features.without(chain_->features));
    // Nothing says how large a runner's waves are, so cases for one have no wave operations.
    if (route_of(settings).judged == Judged::ByRunner)
      limits.features = limits.features.without({ir::Feature::Waves, ir::Feature::ExactWaves});
    return limits;
  }

  Result<> admit(const Request& request) override {
    if (request.input.format != Format::Case && route_of(request.settings).judged == Judged::ByRunner)
      return error("{}: a runner takes only Ravel's own cases", request.input.name);
    RAVEL_TRY(form_->admit(request));
    for (const Route& route : chain_->routes)
      if (const Outcome& outcome = simplest({{"route", route.name}}); !outcome.passed())
        return error("the route '{}' of {} does not pass even the simplest case: {}", route.name, chain_->name,
                     trim(outcome.message + '\n' + outcome.detail));
    return {};
  }

  OrOutcome<Plan> plan(const Request& request) override {
    RAVEL_LET(made, plain_plan(request));
    for (Stage& stage : made.stages)
      if (stage.owner == Owner::Target)
        guard(stage, request.settings);
    return std::move(made);
  }

private:
  OrOutcome<Plan> plain_plan(const Request& request) {
    RAVEL_LET(subject, form_->subject(request));
    const RouteRun run{*chain_, programs_, route_of(request.settings), request, subject};
    Plan plan{.stages = subject.stages, .execution = execution_of(run), .vet = subject.vet};
    std::ranges::move(step_stages(run, latest_), std::back_inserter(plan.stages));
    if (run.route.judged != Judged::ByRunner)
      plan.leaner = subject.leaner;
    plan.reproducer = [run, stages = plan.stages](const Circumstances& asked) {
      ToolScript script = script_of(run, asked.failure);
      if (script.output && asked.failure.kind != Kind::Crash && !asked.failure.timed_out)
        if (const auto output = run_until({stages}, run.request.input, stages.back().name))
          script.output = (*output)->bytes();
      return run.subject.reproducer(script, asked);
    };
    return plan;
  }

  const Route& route_of(const Settings& settings) const {
    return *std::ranges::find(chain_->routes, settings.at("route"), &Route::name);
  }

  /// The outcome of the simplest case, with those of these settings that a case takes.
  const Outcome& simplest(Settings settings) {
    for (const SettingSpec& spec : chain_->form->settings)
      if (spec.type != SettingSpec::Type::Choice || !settings.contains(spec.name))
        settings[spec.name] = spec.fallback;
    const auto [known, is_new] = simplest_.try_emplace(settings);
    if (is_new) {
      const Request request{Input::from_file({.bytes = std::string(ir::simplest_case)}).value(), settings};
      const auto simple = plain_plan(request);
      known->second = simple ? run_plan(*simple, request.input, Blame::Skip) : simple.error();
    }
    return known->second;
  }

  /// Makes a stage's failure undecided if the simplest case fails too. A command has then been mistyped for these
  /// settings, and has found no bug.
  void guard(Stage& stage, const Settings& settings) {
    stage.transform = [this, &settings, run = std::move(stage.transform)](ArtifactPtr input) -> OrOutcome<ArtifactPtr> {
      auto output = run(std::move(input));
      if (!output && output.error().failed() && !output.error().timed_out && simplest(settings).failed())
        return std::unexpected(
            undecided("with these settings the commands fail even on the simplest case", output.error().detail));
      return output;
    };
  }

  std::shared_ptr<const Chain> chain_;
  std::vector<Program> programs_;
  std::unique_ptr<Form> form_;
  std::map<Settings, Outcome> simplest_;
  LatestRuns latest_;
};

} // namespace

OracleInfo oracle_of(Chain chain) {
  SettingSpec routes{.name = "route", .help = "the way through the tools", .fallback = chain.routes[0].name};
  for (const Route& route : chain.routes) {
    routes.values.push_back(route.name);
    routes.weights.push_back(route.weight);
  }
  OracleInfo info{.name = chain.name,
                  .summary = chain.summary,
                  .settings = chain.form->settings,
                  .formats_if_chosen = chain.form->file_formats,
                  .time_share = 2,
                  .cures = chain.cures,
                  .emits = {chain.form->name}};
  info.settings.insert(info.settings.begin(), std::move(routes));
  std::ranges::transform(chain.tools, std::back_inserter(info.tools), spec_of);
  info.open = [shared = std::make_shared<const Chain>(std::move(chain))](
                  const Tools& tools) -> OrUnavailable<std::unique_ptr<Oracle>> {
    RAVEL_LET(programs, find_programs(*shared, tools));
    return std::make_unique<ChainOracle>(shared, std::move(programs));
  };
  return info;
}

OracleInfo shipped_oracle(std::string_view text, std::shared_ptr<const FormInfo> form) {
  return oracle_of(std::get<Chain>(read_description(text, "/shipped.toml", std::array{std::move(form)}).value()));
}

} // namespace ravel::chain

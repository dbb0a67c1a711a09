#include "oracles/llvm/cfg/oracle.h"

#include "oracles/activity.h"
#include "oracles/check.h"
#include "oracles/llvm/cfg/passes.h"
#include "oracles/llvm/cfg/reproducer.h"
#include "oracles/llvm/cfg/stale_loops.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/stages/input_shapes.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/stages/case_stages.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

using namespace llvm_ir;

/// With a tool, one process serves a batch only if its cases share their settings, so most draw from a few.
constexpr uint32_t shared_settings = 10;
constexpr uint32_t own_settings_odds = 16;
constexpr size_t tool_batch_size = 128;

std::vector<SettingSpec> setting_specs() {
  using enum SettingSpec::Type;
  return {
      {.name = "passes",
       .help = "the passes to run, as `opt -passes=` names them",
       .type = List,
       .fallback = std::string(structurizing_passes),
       .items = drawn_passes()},
      {.name = "command",
       .help = "a shell command to run instead, from IR on standard input to IR on standard output",
       .type = Text},
      {.name = "target",
       .help = "whose cost model the passes see; with none, a file's own triple decides",
       .values = {"none", "amdgpu"},
       .fallback = "none",
       .weights = {3, 1}},
      values_setting(),
      {.name = "form",
       .help = "whether Ravel structurizes the case first, which puts poison on its unused paths",
       .values = {"plain", "structured"},
       .fallback = "plain",
       .weights = {9, 1}},
      // A lowered frame can be thousands of phis, on which structurizecfg takes a hundred times its usual time.
      {.name = "yields",
       .help = "whether cases may have yields, which Ravel lowers to a dispatch into the middle of loops",
       .values = {"yes", "no"},
       .fallback = "yes",
       .weights = {1, 9}},
      {.name = "function", .help = "the one function of a file to compare", .type = Text},
      {.name = "args",
       .help = "that function's arguments: numbers, true, false, null, buffer, or _ to try many",
       .type = Text},
  };
}

bool for_amdgpu(const Settings& settings) { return settings.at("target") == "amdgpu"; }

Passes with_target(std::string pipeline, const Settings& settings) {
  return {std::move(pipeline),
          for_amdgpu(settings) ? std::optional(Target{"amdgcn-amd-amdhsa", "gfx1030"}) : std::nullopt};
}

EmitOptions emit_options(const Settings& settings) {
  return {for_amdgpu(settings) ? Flavour::Amdgpu : Flavour::Generic, chosen_values(settings)};
}

/// From a case to one that the emitter takes.
std::vector<Stage> lowering_stages(const Request& request) {
  std::vector<Stage> stages{resume_stage(request.input)};
  if (request.settings.at("form") == "structured")
    stages.push_back(structured_stage(request.input));
  return stages;
}

OrOutcome<ArtifactPtr> lower(const Request& request) {
  const Plan plan{lowering_stages(request)};
  return run_until(plan, request.input, plan.stages.back().name);
}

OrOutcome<void> check_needs(const Pass& pass, const Artifact& module) {
  const Activity activity(Owner::Ravel, pass.name);
  RAVEL_LET(breach, find_breach(module, pass.needs));
  if (!breach)
    return {};
  Outcome outcome = skipped(fmt::format("{} cannot take {}", pass.name, breach->what));
  outcome.detail = fmt::format("{}; a sequence that takes any graph is {}", breach->where, structurizing_passes);
  return std::unexpected(std::move(outcome));
}

Outcome check_promises(const Pass& pass, const Artifact& module) {
  const auto breach = find_breach(module, pass.promises);
  if (!breach)
    return breach.error();
  return *breach ? fail(Kind::InvalidOutput, fmt::format("{} is left", (*breach)->what), (*breach)->where)
                 : oracles::pass();
}

class CfgOracle final : public Oracle {
public:
  explicit CfgOracle(Toolchain toolchain) : toolchain_(std::move(toolchain)), catalog_(toolchain_) {}

  std::string version() const override { return toolchain_.version(); }
  ir::Limits limits(const Settings& settings) const override {
    return {.yields = settings.at("yields") == "yes", .recursive_yields = false};
  }
  size_t batch_size() const override { return toolchain_.linked() ? 1 : tool_batch_size; }

  Settings draw(Choices& choices, Settings given) const override {
    Choices shared(toolchain_.linked() ? 0 : choices.below(shared_settings));
    Choices& source = toolchain_.linked() || choices.one_in(own_settings_odds) ? choices : shared;
    // A tool is started afresh for each pass.
    const ListLength length = toolchain_.linked() ? ListLength::Long : ListLength::Short;
    if (const auto command = given.find("command"); command == given.end() || command->second.empty())
      given.try_emplace("passes", draw_passes(source, length));
    return draw_choices(source, std::move(given), specs_);
  }

  Result<> admit(const Request& request) override {
    const Settings& settings = request.settings;
    if (!settings.at("command").empty() && settings.at("passes") != structurizing_passes)
      return error("command= runs instead of passes=; give only one of them");
    if (const auto parsed = toolchain_.admit(with_target(pipeline_text(passes(settings)), settings)); !parsed)
      return error("passes=: {}", parsed.error().message);
    // A command that refuses the simplest module has been mistyped, and has found no bug.
    if (const std::string& command = settings.at("command"); !command.empty())
      if (const auto output = command_stage(command).transform(module_artifact("define void @f() {\n  ret void\n}\n"));
          !output)
        return error("command= fails even on an empty function: {}", output.error().message);
    if (request.input.format == Format::Case)
      return refuse_file_settings(settings, {"function", "args"});
    const ArtifactPtr module = request.input.artifact();
    RAVEL_TRY(toolchain_.admit(*module, request.input.name));
    return llvm_ir::admit(*module, comparison(settings));
  }

  OrOutcome<Plan> plan(const Request& request) override {
    const Input& input = request.input;
    Plan plan{.reproducer = [this, &request] { return reproducer(request); }};
    Judge evaluate = [&input](const Artifact& module) { return evaluate_launch(module, input); };
    if (input.format == Format::Case) {
      plan.stages = lowering_stages(request);
      plan.stages.push_back(emit_stage(input, emit_options(request.settings)));
    } else {
      evaluate = [this, &request](const Artifact& module) { return compare_with_original(request, module); };
    }
    const size_t own_stages = plan.stages.size();
    for (Stage& stage : target_stages(request.settings)) {
      stage.evaluate = evaluate;
      plan.stages.push_back(std::move(stage));
    }
    blame_stale_loops(std::span(plan.stages).subspan(own_stages));
    plan.execution = {"evaluator", Owner::Ravel, evaluate};
    return plan;
  }

  std::vector<bool> screen(std::span<const Request* const> batch) override {
    std::map<Settings, std::vector<size_t>> groups;
    for (size_t n = 0; n < batch.size(); ++n) {
      const Request& request = *batch[n];
      // A pass over the whole module could treat a case differently in company.
      if (request.input.format == Format::Case && comparison(request.settings).reach != Reach::Module &&
          !exceeded_limit(request.input.subject, limits(request.settings)))
        groups[request.settings].push_back(n);
    }
    std::vector<bool> passed(batch.size(), false);
    for (const auto& [settings, members] : groups) {
      std::vector<size_t> positions;
      std::vector<ir::Case> cases;
      for (const size_t member : members) {
        if (const auto lowered = lower(*batch[member])) {
          positions.push_back(member);
          cases.push_back(as_case(**lowered));
        }
      }
      screen_group(settings, cases, [&](size_t n, const Artifact& module, std::string_view prefix) {
        passed[positions[n]] = evaluate_launch(module, batch[positions[n]]->input, prefix).passed();
      });
    }
    return passed;
  }

private:
  std::vector<Pass> passes(const Settings& settings) const { return catalog_.read(settings.at("passes")); }

  Comparison comparison(const Settings& settings) const {
    std::string arguments = settings.at("args");
    std::ranges::replace(arguments, ',', ' ');
    const std::string& function = settings.at("function");
    return {settings.at("command").empty() ? widest_reach(passes(settings)) : Reach::Module,
            function.substr(function.starts_with('@') ? 1 : 0), split(arguments, ' ')};
  }

  /// `opt` gives a module its target's data layout, so the original must be read through it too.
  Outcome compare_with_original(const Request& request, const Artifact& module) const {
    const auto original = toolchain_.run(request.input.artifact(), with_target("verify", request.settings));
    if (!original)
      return undecided("the original cannot be read: " + original.error().message);
    return compare_functions(**original, module, comparison(request.settings));
  }

  std::vector<Stage> target_stages(const Settings& settings) const {
    if (const std::string& command = settings.at("command"); !command.empty())
      return {command_stage(command)};
    std::vector<Stage> stages;
    for (const Pass& pass : passes(settings))
      stages.push_back(pass_stage(pass, with_target(pass.spelling, settings)));
    return stages;
  }

  Stage pass_stage(const Pass& pass, const Passes& run) const {
    Stage stage{pass.name, Owner::Target};
    stage.transform = [this, pass, run](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
      RAVEL_TRY(check_needs(pass, *module));
      // An item that Ravel does not know may be a whole pipeline.
      return toolchain_.run(std::move(module), {run.pipeline, run.target, pass.reach == Reach::Module});
    };
    stage.verify = [pass](const Artifact& module) { return check_promises(pass, module); };
    stage.narrow = [name = pass.name](const ArtifactPtr& input, Outcome failure) {
      failure.blame = name;
      triage::add_input_shapes(failure, input_shapes(*input));
      return failure;
    };
    return stage;
  }

  Stage command_stage(const std::string& command) const {
    Stage stage{"command", Owner::Target};
    stage.transform = [command](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
      constexpr int cannot_run[] = {126, 127};
      const auto finished = run_command({{"/bin/sh", "-c", command}, std::string(without_bom(module->bytes()))});
      if (!finished || (finished->end == Finished::End::Exited && std::ranges::count(cannot_run, finished->code) != 0))
        return std::unexpected(
            undecided("the command could not be started", finished ? finished->errors : finished.error().message));
      if (!finished->succeeded())
        return std::unexpected(llvm_tool_failure(*finished));
      if (finished->output.empty())
        return std::unexpected(undecided("the command wrote no IR to its standard output"));
      return module_artifact(finished->output);
    };
    stage.verify = [this](const Artifact& module) {
      // The command may belong to a newer LLVM than the one that reads its output.
      const auto parsed = parse(module);
      return parsed || !toolchain_.linked() ? toolchain_.verify(module) : parsed.error();
    };
    return stage;
  }

  /// Hands on each case of a group whose module came through every stage. A module that does not is split in two.
  /// A case alone is left to its plan, which costs no more.
  void screen_group(const Settings& settings, std::span<const ir::Case> cases,
                    const std::function<void(size_t, const Artifact&, std::string_view)>& judge) const {
    Plan plan{target_stages(settings)};
    std::vector<std::pair<size_t, size_t>> pending{{0, cases.size()}};
    while (!pending.empty()) {
      const size_t first = pending.back().first;
      const size_t count = pending.back().second;
      pending.pop_back();
      if (count < 2)
        continue;
      if (const auto module = run_batch(plan.stages, emit_batch(cases.subspan(first, count), emit_options(settings)))) {
        for (size_t n = 0; n < count; ++n)
          judge(first + n, *module, batch_prefix(n));
      } else {
        pending.insert(pending.end(), {{first, count / 2}, {first + (count / 2), count - (count / 2)}});
      }
    }
  }

  /// Null if a stage fails.
  static ArtifactPtr run_batch(std::span<const Stage> stages, std::string text) {
    ArtifactPtr module = module_artifact(std::move(text));
    for (const Stage& stage : stages) {
      auto output = [&] {
        const Activity activity(Owner::Target, stage.name);
        return stage.transform(std::move(module));
      }();
      if (!output || !stage.verify(**output).passed())
        return nullptr;
      module = *std::move(output);
    }
    return module;
  }

  OrOutcome<Reproducer> reproducer(const Request& request) const {
    const Settings& settings = request.settings;
    Passes run = with_target(pipeline_text(passes(settings)), settings);
    run.verify_each = true;
    const std::string filter = settings.at("command").empty() ? shell_command(toolchain_.command(run))
                                                              : "sh -c " + shell_quote(settings.at("command"));
    const Input& input = request.input;
    if (input.format == Format::LlvmText)
      return lit_test(filter, "", without_bom(input.bytes));
    if (input.format == Format::LlvmBitcode) {
      RAVEL_LET(parsed, parse(*input.artifact()));
      return lit_test(filter, "", parsed->text());
    }
    RAVEL_LET(lowered, lower(request));
    const std::string module = emit(as_case(*lowered), emit_options(settings));
    if (for_amdgpu(settings))
      return lit_test(filter, "", launch_comments(input) + module);
    return lit_test(filter, shell_command(toolchain_.command("lli")), module + main_function(input));
  }

  Toolchain toolchain_;
  PassCatalog catalog_;
  std::vector<SettingSpec> specs_ = setting_specs();
};

} // namespace

OracleInfo llvm_cfg_oracle() {
  return {
      .name = "llvm-cfg",
      .summary = "LLVM's control-flow passes",
      .settings = setting_specs(),
      .formats = {Format::LlvmText, Format::LlvmBitcode},
      .open = [](const Tools& tools) -> Result<std::unique_ptr<Oracle>> {
        RAVEL_LET(toolchain, Toolchain::open(tools.llvm));
        return std::make_unique<CfgOracle>(std::move(toolchain));
      },
  };
}

} // namespace ravel::oracles

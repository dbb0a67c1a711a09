#include "oracles/llvm/cfg/oracle.h"

#include "oracles/check.h"
#include "oracles/llvm/cfg/pass_stages.h"
#include "oracles/llvm/cfg/reproducer.h"
#include "oracles/llvm/cfg/safe_passes.h"
#include "oracles/llvm/cfg/trace_checker.h"
#include "oracles/llvm/cures/cures.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/reproducing/caller.h"
#include "oracles/llvm/reproducing/tidy.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/llvm/toolchain/diagnostics.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/reproducing/script.h"
#include "oracles/stages/case_stages.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

using namespace llvm_ir;

const Target amdgpu_target{"amdgcn-amd-amdhsa", "gfx1030"};

std::vector<SettingSpec> setting_specs() {
  using enum SettingSpec::Type;
  return {
      {.name = "passes",
       .help = "the passes to run, as `opt -passes=` names them",
       .type = List,
       .fallback = std::string(structurizing_passes),
       .items = drawn_passes(),
       .is_safe = is_safe_pipeline},
      {.name = "command",
       .help = "a shell command to run instead, from IR on standard input to IR on standard output",
       .type = Text,
       .replaces_target = true},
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
       .weights = {9, 1},
       .only_for_cases = true},
      // A lowered frame can be thousands of phis, on which structurizecfg takes a hundred times its usual time.
      {.name = "yields",
       .help = "whether cases may have yields, which Ravel lowers to a dispatch into the middle of loops",
       .values = {"yes", "no"},
       .fallback = "yes",
       .weights = {1, 9},
       .only_for_cases = true},
      {.name = "function", .help = "the one function of a file to compare", .type = Text, .is_safe = any_value},
      {.name = "args",
       .help = "that function's arguments: numbers, true, false, null, buffer, or _ to try many",
       .type = Text,
       .is_safe = any_value},
  };
}

bool for_amdgpu(const Settings& settings) { return settings.at("target") == "amdgpu"; }

std::optional<Target> target_of(const Settings& settings) {
  return for_amdgpu(settings) ? std::optional(amdgpu_target) : std::nullopt;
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

std::vector<Standalone> leaner(const Request& request, uint32_t lane) {
  if (request.input.format != Format::Case)
    return tidier({request.input.file(), request.settings}, lane_function_name);
  const auto lowered = lower(request);
  if (!lowered)
    return {};
  std::vector<Standalone> forms;
  for (const LaneInputs inputs : {LaneInputs::Parameters, LaneInputs::Globals}) {
    const auto [module, arguments] = emit_lane(as_case(**lowered), lane, emit_options(request.settings), inputs);
    std::vector<std::string> values;
    values.reserve(arguments.size());
    for (const uint32_t argument : arguments)
      values.push_back(std::to_string(static_cast<int32_t>(argument)));
    Standalone& function = forms.emplace_back(Standalone{{Format::LlvmText, module}, request.settings});
    function.settings["function"] = lane_function_name;
    function.settings["args"] = join(values, ",");
  }
  return forms;
}

class CfgOracle final : public Oracle {
public:
  explicit CfgOracle(Toolchain toolchain) : toolchain_(std::move(toolchain)), catalog_(toolchain_) {}

  std::string version() const override { return toolchain_.version(); }
  Release release() const override { return toolchain_.release(); }
  CodeFiles code() const override { return toolchain_.code(); }
  ir::Limits limits(const Settings& settings) const override {
    return {.yields = settings.at("yields") == "yes", .recursive_yields = false};
  }

  Result<> offers(const std::string& key, const std::string& value) const override {
    if (key == "passes")
      if (const auto passes = catalog_.read(value); !passes)
        return error("passes=: {}", passes.error().message);
    if (key == "target" && value == "amdgpu")
      if (const auto admitted = toolchain_.admit(Passes{"verify", amdgpu_target}); !admitted)
        return error("target=amdgpu: {} lacks that target: {}", version(), admitted.error().message);
    return {};
  }

  Settings draw(Choices& choices, Settings given) const override {
    if (const auto command = given.find("command"); command == given.end() || command->second.empty())
      given.try_emplace("passes", catalog_.draw(choices));
    return given;
  }

  Result<> admit(const Request& request) override {
    const Settings& settings = request.settings;
    if (!settings.at("command").empty() && settings.at("passes") != structurizing_passes)
      return error("command= runs instead of passes=; give only one of them");
    // A command that refuses the simplest module has been mistyped, and has found no bug.
    if (const std::string& command = settings.at("command"); !command.empty())
      if (const auto output = command_stage(command).transform(module_artifact("define void @f() {\n  ret void\n}\n"));
          !output)
        return error("command= fails even on an empty function: {}", output.error().message);
    if (request.input.format == Format::Case)
      return refuse_file_settings(settings, {"function", "args"});
    const ArtifactPtr module = request.input.artifact();
    RAVEL_TRY(toolchain_.admit(*module, request.input.name, target_of(settings)));
    return llvm_ir::admit(*module, comparison(settings));
  }

  OrOutcome<Plan> plan(const Request& request) override {
    const Input& input = request.input;
    Plan plan{.reproducer = [this, &request](const Circumstances& asked) { return reproducer(request, asked); },
              .leaner = [&request](uint32_t lane) { return leaner(request, lane); }};
    Judge evaluate = [&input](const Artifact& module) { return evaluate_launch(module, input); };
    if (input.format == Format::Case) {
      plan.stages = lowering_stages(request);
      plan.stages.push_back(emit_stage(input, emit_options(request.settings)));
    } else {
      evaluate = [this, &request](const Artifact& module) { return compare_with_original(request, module); };
      plan.vet = [this, &request] { return vet(request); };
    }
    for (Stage& stage : target_stages(request.settings)) {
      stage.evaluate = evaluate;
      plan.stages.push_back(std::move(stage));
    }
    if (input.format != Format::Case)
      take_diagnostics_for_bad_input(plan.stages);
    plan.execution = {"evaluator", Owner::Ravel, evaluate};
    return plan;
  }

private:
  /// The build must offer them.
  std::vector<Pass> passes(const Settings& settings) const { return catalog_.read(settings.at("passes")).value(); }

  Comparison comparison(const Settings& settings) const {
    std::string arguments = settings.at("args");
    std::ranges::replace(arguments, ',', ' ');
    const std::string& function = settings.at("function");
    return {settings.at("command").empty() ? widest_reach(passes(settings)) : Reach::Module,
            function.substr(function.starts_with('@') ? 1 : 0), split(arguments, ' ')};
  }

  /// `opt` gives a module its target's data layout, so the original must be read through it too.
  Outcome compare_with_original(const Request& request, const Artifact& module) const {
    const auto original = toolchain_.run(request.input.artifact(), {"verify", target_of(request.settings)});
    if (!original)
      return undecided("the original cannot be read: " + original.error().message);
    return compare_functions(**original, module, comparison(request.settings));
  }

  std::vector<Stage> target_stages(const Settings& settings) const {
    if (const std::string& command = settings.at("command"); !command.empty())
      return {command_stage(command)};
    return pass_stages(toolchain_, passes(settings), target_of(settings));
  }

  Stage command_stage(const std::string& command) const {
    Stage stage{"command", Owner::Target};
    stage.transform = [command](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
      const auto finished = run_command({{"/bin/sh", "-c", command}, std::string(without_bom(module->bytes()))});
      if (!finished)
        return std::unexpected(undecided("the command could not be started", finished.error().message));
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

  Outcome vet(const Request& request) const {
    const ArtifactPtr module = request.input.artifact();
    const Outcome valid = Toolchain().verify(*module);
    return valid.passed() ? compare_functions(*module, *request.input.artifact(), comparison(request.settings)) : valid;
  }

  OrOutcome<Reproducer> reproducer(const Request& request, const Circumstances& circumstances) const {
    const Settings& settings = request.settings;
    const Input& input = request.input;
    PassTest test{.module = without_comments(input.bytes, Format::LlvmText),
                  .passes = {pipeline_text(passes(settings)), target_of(settings), true},
                  .command = settings.at("command"),
                  .defined = input.format == Format::Case || (circumstances.thorough && vet(request).passed())};
    if (input.format == Format::LlvmBitcode) {
      RAVEL_LET(parsed, parse(*input.artifact()));
      test.module = parsed->text();
    }
    if (input.format == Format::Case) {
      RAVEL_LET(lowered, lower(request));
      test.module = emit(as_case(*lowered), emit_options(settings));
      if (for_amdgpu(settings)) {
        test.module.insert(0, launch_comments(input));
      } else if (shows_in_running(circumstances.failure)) {
        test.module += main_function(input);
        test.main = PassTest::Main::Checks;
      }
    } else if (const Comparison chosen = comparison(settings); shows_in_running(circumstances.failure)) {
      if (const auto caller = printing_caller(*input.artifact(), chosen.function, chosen.arguments)) {
        test.module += *caller;
        test.main = PassTest::Main::Prints;
      }
    }
    return pass_reproducer(toolchain_, test, circumstances);
  }

  Toolchain toolchain_;
  PassCatalog catalog_;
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
      .cures = cures::of_llvm_passes(),
  };
}

} // namespace ravel::oracles

#include "oracles/llvm/cfg/oracle.h"

#include "oracles/llvm/cfg/form.h"
#include "oracles/llvm/cfg/pass_stages.h"
#include "oracles/llvm/cfg/run_line.h"
#include "oracles/llvm/cfg/safe_passes.h"
#include "oracles/llvm/completion/plan.h"
#include "oracles/llvm/cures/cures.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/llvm/toolchain/diagnostics.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/stages/case_stages.h"
#include "oracles/stages/source_choices.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

using namespace llvm_ir;

std::vector<SettingSpec> setting_specs(const std::vector<Plugin>& plugins) {
  using enum SettingSpec::Type;
  std::vector<std::string> theirs;
  for (const Plugin& plugin : plugins)
    theirs.insert(theirs.end(), plugin.passes.begin(), plugin.passes.end());
  std::vector<std::string> drawn = drawn_passes();
  drawn.insert(drawn.end(), theirs.begin(), theirs.end());
  std::vector<SettingSpec> specs{
      {.name = "passes",
       .help = "the passes to run, as `opt -passes=` names them",
       .type = List,
       .fallback = plugins.empty() ? std::string(structurizing_passes) : join(theirs, ","),
       .items = std::move(drawn),
       .is_safe =
           [theirs](std::string_view value) {
             std::vector<std::string> items = list_items(value);
             std::erase_if(items, [&](const std::string& item) { return std::ranges::count(theirs, item) != 0; });
             return is_safe_pipeline(join(items, ","));
           }},
      {.name = "command",
       .help = "a shell command to run instead, from IR on standard input to IR on standard output",
       .type = Text,
       .replaces_target = true},
      {.name = "target",
       .help = "whose cost model the passes see; with none, a file's own triple decides",
       .values = {"none", "amdgpu"},
       .fallback = "none",
       .weights = {3, 1}},
  };
  // Cases whose lanes interact are drawn seldom. They cost twice as much, and `amdgpu` also runs the passes that know
  // of waves.
  specs.emplace_back(lanes_setting()).weights = {9, 1};
  specs.push_back(waves_setting());
  std::ranges::copy(form_settings(), std::back_inserter(specs));
  specs.push_back(completed_setting());
  return specs;
}

Result<std::vector<FileSettings>> settings_in_file(const InputFile& file, const Settings& chosen) {
  if (file.format != Format::LlvmText || chosen.contains("passes") || chosen.contains("command"))
    return {};
  const auto lines = read_run_lines(file.bytes, drawn_passes());
  if (!lines)
    return error("its RUN line is not checked, since {}; name passes with --oracle llvm-cfg:passes=...",
                 lines.error().message);
  std::vector<FileSettings> checks;
  for (auto [settings, left_out] : *lines) {
    std::string& passes = settings.at("passes");
    const bool is_prepared = passes == with_preparing_passes(passes);
    passes = with_preparing_passes(passes);
    if (passes != structurizing_passes && std::ranges::count(checks, settings, &FileSettings::settings) == 0)
      checks.push_back(
          {settings, fmt::format("its RUN line's passes{}, {}{}{}", is_prepared ? "" : " and those that they need",
                                 passes, left_out.empty() ? "" : ", without ", join(left_out, " "))});
  }
  return checks;
}

Stage command_stage(const std::string& command) {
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
  return stage;
}

class CfgOracle final : public Oracle {
public:
  CfgOracle(Toolchain toolchain, std::vector<Plugin> plugins)
      : toolchain_(std::move(toolchain)), plugins_(std::move(plugins)), catalog_(toolchain_, plugins_) {}

  std::string version() const override {
    std::string text = toolchain_.version();
    for (const Plugin& plugin : plugins_)
      text += fmt::format(" with {} {}", plugin.name, plugin.version);
    return text;
  }
  Release release() const override { return toolchain_.release(); }
  CodeFiles code() const override { return toolchain_.code(); }
  ir::Limits limits(const Settings& settings) const override {
    ir::Limits limits = form_limits(settings);
    // Only a kernel for AMDGPU has waves. On the chip that this oracle uses they have 32 lanes.
    if (target_of(settings)) {
      limits.features = amdgpu_features(toolchain_, settings.at("form") == "structured");
      limits.wave_size = 32;
    }
    return with_chosen_lanes(limits, settings);
  }

  Result<> offers(const std::string& key, const std::string& value) const override {
    if (key == "passes")
      if (const auto passes = catalog_.read(value); !passes)
        return error("passes=: {}", passes.error().message);
    if (key == "waves" && value == "intrinsics")
      return offers_wave_intrinsics(toolchain_);
    if (key == "target" && value == "amdgpu")
      if (const auto admitted = toolchain_.admit(Passes{"verify", amdgpu_target}); !admitted)
        return error("target=amdgpu: {} lacks that target: {}", version(), admitted.error().message);
    return {};
  }

  Settings draw(Choices& choices, Settings given) const override {
    if (const auto command = given.find("command"); command == given.end() || command->second.empty())
      given.try_emplace("passes", catalog_.draw(choices));
    if (const auto lanes = given.find("lanes"); lanes != given.end() && lanes->second == "interact")
      given.try_emplace("target", "amdgpu");
    return given;
  }

  Result<> admit(const Request& request) override {
    return admit_with_completion(request, Use::Functions, std::bind_front(&CfgOracle::admit_as_written, this));
  }

  OrOutcome<Plan> plan(const Request& request) override {
    return plan_with_completion(*this, request, Use::Functions, std::bind_front(&CfgOracle::plan_as_written, this));
  }

private:
  Result<> admit_as_written(const Request& request) {
    const Settings& settings = request.settings;
    if (!settings.at("command").empty() && settings.at("passes") != setting_specs(plugins_).front().fallback)
      return error("command= runs instead of passes=; give only one of them");
    // A command that refuses the simplest module has been mistyped, and has found no bug.
    if (const std::string& command = settings.at("command"); !command.empty())
      if (const auto output = command_stage(command).transform(module_artifact("define void @f() {\n  ret void\n}\n"));
          !output)
        return error("command= fails even on an empty function: {}", output.error().message);
    return admit_subject(request, toolchain_, reach(settings));
  }

  OrOutcome<Plan> plan_as_written(const Request& request) {
    const Settings& settings = request.settings;
    const Subject subject = subject_of(request, toolchain_, reach(settings));
    Plan plan{.stages = subject.stages,
              .execution = {"evaluator", Owner::Ravel, subject.evaluate},
              .reproducer = [this, &request](const Circumstances& asked) { return reproducer(request, asked); },
              .leaner = subject.leaner,
              .vet = subject.vet};
    if (const std::string& command = settings.at("command"); command.empty())
      std::ranges::move(pass_stages(toolchain_, passes(settings), target_of(settings)),
                        std::back_inserter(plan.stages));
    else
      plan.stages.emplace_back(command_stage(command)).verify = subject.verify;
    for (Stage& stage : std::span(plan.stages).subspan(subject.stages.size()))
      stage.evaluate = subject.evaluate;
    if (request.input.format != Format::Case)
      take_diagnostics_for_bad_input(plan.stages);
    return plan;
  }

  /// The passes that the settings list. The build must offer all of them.
  std::vector<Pass> passes(const Settings& settings) const { return catalog_.read(settings.at("passes")).value(); }

  Reach reach(const Settings& settings) const {
    return settings.at("command").empty() ? widest_reach(passes(settings)) : Reach::Module;
  }

  OrOutcome<Reproducer> reproducer(const Request& request, const Circumstances& circumstances) const {
    const Settings& settings = request.settings;
    const std::vector<Pass> list = passes(settings);
    RAVEL_LET(test, test_of(request, reach(settings), circumstances));
    test.passes = {pipeline_text(list), target_of(settings), true};
    test.command = settings.at("command");
    for (const Plugin& plugin : plugins_)
      if (test.command.empty() && std::ranges::count(list, plugin.name, &Pass::plugin) != 0)
        test.plugins.push_back(plugin.library);
    return pass_reproducer(toolchain_.with_plugins({}), test, circumstances);
  }

  Toolchain toolchain_;
  std::vector<Plugin> plugins_;
  PassCatalog catalog_;
};

OrUnavailable<std::unique_ptr<Oracle>> open(const Tools& tools, const std::vector<Plugin>& plugins) {
  // A plugin is loaded by `opt`, as it is for its users. So with one, the linked release's programs take the place of
  // its library.
  const std::string folder = tools.path("llvm");
  RAVEL_LET(toolchain,
            Toolchain::open(folder.empty() && !plugins.empty() ? Toolchain().tool_folders().front() : folder));
  std::vector<std::string> libraries;
  for (const Plugin& plugin : plugins) {
    for (const std::string& pass : plugin.passes)
      if (toolchain.admit(Passes{pass}))
        return broken({fmt::format("{}: '{}' is a pass of LLVM's own", plugin.name, pass)});
    libraries.push_back(plugin.library);
    const Toolchain loading = toolchain.with_plugins(libraries);
    const auto ran = loading.run_tool({loading.command(Passes{"verify"})});
    // Older releases only warn of a plugin that they cannot load.
    if (const std::string& said = ran ? ran->errors : ran.error().detail; !ran || said.contains("Failed to load"))
      return broken({fmt::format("{} cannot load {}: {}; --llvm names the build that it was made for",
                                 toolchain.version(), plugin.library, first_line(said))});
  }
  auto oracle = std::make_unique<CfgOracle>(toolchain.with_plugins(libraries), plugins);
  for (const Plugin& plugin : plugins)
    if (const auto offered = oracle->offers("passes", join(plugin.passes, ",")); !offered)
      return broken({fmt::format("{}: {}", plugin.library, offered.error().message)});
  return oracle;
}

OracleInfo with_plugins(const std::vector<Plugin>& plugins) {
  return {.name = "llvm-cfg",
          .summary = "LLVM's control-flow passes",
          .settings = setting_specs(plugins),
          .formats = {Format::LlvmText, Format::LlvmBitcode},
          .open = [plugins](const Tools& tools) { return open(tools, plugins); },
          .cures = cures::of_llvm_passes(),
          .tools = common_tools({"llvm"}),
          .from_source =
              [](const Settings& settings) {
                return settings.at("command").empty() ? source_choices({"opencl"}, "opt", {"2", "3"})
                                                      : std::vector<ir::OracleChoice>();
              },
          .emits_by_default = {"llvm"},
          .settings_in_file = settings_in_file,
          .form = form_info(),
          .with_plugins = with_plugins};
}

} // namespace

OracleInfo llvm_cfg_oracle() { return with_plugins({}); }

} // namespace ravel::oracles

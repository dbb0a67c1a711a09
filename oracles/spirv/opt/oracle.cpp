#include "oracles/spirv/opt/oracle.h"

#include "oracles/cures/cures.h"
#include "oracles/glsl/front/taking_source.h"
#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/opt/optimizer.h"
#include "oracles/spirv/opt/passes.h"
#include "oracles/spirv/opt/reproducer.h"
#include "oracles/spirv/tools/form.h"
#include "oracles/stages/source_choices.h"
#include "support/files.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

/// Runs the user's command, which reads a module from the file `$1` and writes one to `$2`. It may use its standard
/// input and output instead.
OrOutcome<ArtifactPtr> run_user_command(const std::string& command, const std::string& module) {
  const auto run = [&]() -> Result<Finished> {
    RAVEL_LET(folder, TemporaryFolder::create());
    const Path input = folder.path() / "input.spv";
    const Path output = folder.path() / "output.spv";
    RAVEL_TRY(write_file(input, module));
    // The files reach the command as `$1` and `$2`, and never as part of its text.
    RAVEL_LET(finished, run_command({{"sh", "-c", command, "sh", input, output}, module}));
    if (auto written = read_file(output))
      finished.output = *std::move(written);
    if (finished.succeeded() && finished.output.empty())
      return error("the command wrote no module, either to \"$2\" or to its standard output");
    return std::move(finished);
  };
  auto finished = run();
  if (!finished)
    return std::unexpected(undecided(finished.error().message));
  if (!finished->succeeded())
    return std::unexpected(tool_failure(*finished));
  return spirv::make_module_artifact(std::move(finished->output));
}

/// A command that refuses the simplest module has been mistyped, and has found no bug.
Result<> try_command(const Settings& settings) {
  if (settings.at("command").empty())
    return {};
  RAVEL_LET(module, spirv::Toolchain().assemble(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%entry = OpLabel
OpReturn
OpFunctionEnd)",
                                                "spv1.0"));
  const auto output = run_user_command(settings.at("command"), module);
  if (!output)
    return error("command= fails even on an empty shader: {}", output.error().message);
  return {};
}

const std::string& environment_of(const Subject& subject) { return subject.placeholders.at("target-env"); }

class SpirvOptOracle final : public Oracle {
public:
  explicit SpirvOptOracle(spirv::Toolchain toolchain)
      : toolchain_(std::move(toolchain)), reconverges_(toolchain_.knows_maximal_reconvergence()) {}

  std::string version() const override { return toolchain_.version(); }
  Release release() const override { return toolchain_.release(); }
  CodeFiles code() const override { return toolchain_.code("spirv-opt"); }

  Settings draw(Choices& choices, Settings given) const override {
    if (!given.contains("passes") && !given.contains("command"))
      given["passes"] = spirv::draw_passes(choices);
    return given;
  }

  Source source(const Settings& settings) const override { return spirv::input_source(settings); }
  ir::Limits limits(const Settings& settings) const override {
    return with_lowered_yields(spirv::limits_for(settings, reconverges_), settings);
  }

  Result<> admit(const Request& request) override {
    if (toolchain_.linked())
      for (const std::string& item : list_items(request.settings.at("passes")))
        if (const auto known = toolchain_.passes_of(spirv::pass_flag(item)); !known)
          return error("spirv-opt cannot run the pass '{}': {}", item, known.error().message);
    RAVEL_TRY(try_command(request.settings));
    return spirv::admit_subject(request, toolchain_);
  }

  OrOutcome<Plan> plan(const Request& request) override {
    RAVEL_LET(subject, spirv::subject_of(request, toolchain_));
    Plan plan{subject.stages, {"evaluator", Owner::Ravel, subject.evaluate}};
    plan.stages.back().verify = spirv::with_inlining_limit(plan.stages.back().verify);

    const spirv::Optimizer optimizer{toolchain_, environment_of(subject), subject.evaluate};
    const std::string& command = request.settings.at("command");
    if (command.empty()) {
      for (const std::string& item : list_items(request.settings.at("passes")))
        std::ranges::move(optimizer.stages(item, request.edits), std::back_inserter(plan.stages));
      if (plan.stages.size() == subject.stages.size())
        return std::unexpected(skipped("there are no passes"));
    } else {
      plan.stages.push_back(optimizer.stage(
          "command", [&command](ArtifactPtr module) { return run_user_command(command, module->bytes()); }));
    }
    plan.reproducer = [subject, &request](const Circumstances& asked) {
      return subject.reproducer(spirv::optimizer_script(request.settings, environment_of(subject), asked.failure),
                                asked);
    };
    plan.leaner = subject.leaner;
    plan.vet = subject.vet;
    return plan;
  }

private:
  spirv::Toolchain toolchain_;
  bool reconverges_;
};

Result<std::unique_ptr<Oracle>> open_spirv_opt(const Tools& tools) {
  RAVEL_LET(toolchain, spirv::Toolchain::open(tools.path("spirv-tools")));
  return std::make_unique<SpirvOptOracle>(std::move(toolchain));
}

/// The checks that try a failure from GLSL source. People run only `-O` and `-Os`, so source does not reach a pass that
/// is in neither.
std::vector<ir::OracleChoice> from_source(const Settings& settings) {
  if (!settings.at("command").empty())
    return {};
  return source_choices({"glsl", {{"spirv", settings.at("spirv")}}}, "passes", {"O", "Os"});
}

} // namespace

OracleInfo spirv_opt_oracle() {
  std::vector<SettingSpec> settings = spirv::emit_settings();
  settings.push_back(frame_setting());
  settings.push_back(lanes_setting());
  settings.insert(settings.end(),
                  {spirv::input_setting(),
                   {.name = "passes",
                    .help = "flags of spirv-opt without their dashes, as in O, or ccp,loop-unroll-partial<2>",
                    .type = SettingSpec::Type::List,
                    .fallback = "O",
                    .items = spirv::drawn_passes(),
                    .is_safe = spirv::are_safe_passes},
                   {.name = "command",
                    .help = "instead of passes, a shell command that maps the module in $1 to one in $2",
                    .type = SettingSpec::Type::Text,
                    .replaces_target = true}});
  std::ranges::copy(spirv::run_setting_specs(), std::back_inserter(settings));
  OracleInfo info{.name = "spirv-opt",
                  .summary = "SPIRV-Tools' optimizer",
                  .component = "spirv-opt",
                  .settings = std::move(settings),
                  .formats = {Format::Spirv, Format::SpirvText},
                  .open = open_spirv_opt,
                  .time_share = 6,
                  .applies =
                      [](const Input& file) {
                        return file.format == Format::Glsl ? Result<>() : spirv::admit_module(file, spirv::Toolchain());
                      },
                  .cures = {cures::unsigned_min_max(),
                            cures::crossed_arms(),
                            cures::hoisted_load(),
                            cures::inlined_unreachable(),
                            cures::narrow_sign_extension(),
                            cures::array_in_one_callee(),
                            cures::signed_conversion(),
                            cures::unrolled_last_check(),
                            cures::unrolled_without_preheader(),
                            cures::unrolled_after_merge(),
                            cures::merge_heads_loop(),
                            cures::null_array(),
                            cures::null_struct(),
                            cures::effect_in_both_loops(),
                            cures::shared_variable_split(),
                            cures::folded_break_from_switch(),
                            cures::unrolled_merge_phi(),
                            cures::unrolled_body_phi(),
                            cures::partly(cures::unrolled_body_phi()),
                            cures::loop_without_compare(),
                            cures::private_from_last_call(),
                            cures::one_block_preheader(),
                            cures::partly_unrolled_phi(),
                            cures::partly_unrolled_twice(),
                            cures::partly(cures::unrolled_last_check()),
                            cures::partly(cures::unrolled_without_preheader()),
                            cures::partly(cures::unrolled_after_merge())},
                  .tools = common_tools({"spirv-tools"}),
                  .from_source = from_source,
                  .emits_by_default = {"spirv"},
                  .form = spirv::form_info()};
  return glsl::taking_source(std::move(info));
}

} // namespace ravel::oracles

#include "oracles/spirv/opt/oracle.h"

#include "oracles/activity.h"
#include "oracles/cures/cures.h"
#include "oracles/first_wrong_pass.h"
#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/evaluator/extent.h"
#include "oracles/spirv/opt/passes.h"
#include "oracles/spirv/opt/reproducer.h"
#include "oracles/spirv/tools/form.h"
#include "support/features.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

/// A filter may use its standard input and output instead.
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

/// The one of a preset's passes after which the module is wrong. Each try runs the passes so far in one optimizer, as
/// the preset does, since a pass may trip over an analysis that an earlier one left behind.
Outcome blame_pass(const spirv::Toolchain& toolchain, std::span<const std::string> flags, const std::string& module,
                   const std::string& environment, const Judge& judge, const Outcome& failure) {
  PassSeries series{.judge = [&](size_t count) {
    const auto output = toolchain.optimize(module, flags.first(count), environment);
    const Activity own_work(Owner::Ravel, "evaluate");
    return output ? judge(*spirv::make_module_artifact(*output)) : output.error();
  }};
  for (const std::string& flag : flags)
    series.passes.push_back(spirv::pass_name(flag));
  auto [count, found] = first_wrong_pass(series, failure);
  if (flags.size() > 1)
    found.detail += "\nThe passes up to here: " + join(flags.first(count), " ");
  return std::move(found);
}

Outcome within_inlining_limit(const Artifact& artifact) {
  const auto module = spirv::read_module(artifact);
  if (module && spirv::measure_extent(*module).instructions > spirv::max_inlined_instructions)
    return skipped("the module is too large once its calls are inlined");
  return pass();
}

/// Notes, for each opcode, whether a pass left more or fewer of it in the functions, and about how many.
void note_pass(std::string_view flag, std::string_view before, std::string_view after) {
  if (!wants_features())
    return;
  std::map<spv::Op, int> change;
  for (const auto& [bytes, sign] : {std::pair(before, -1), {after, 1}})
    if (const auto module = spirv::Module::read(bytes))
      for (const spirv::Function& function : module->functions())
        for (const spirv::Block& block : function.blocks)
          for (const spirv::Instruction& instruction : block.instructions)
            change[instruction.opcode] += sign;
  for (const auto& [opcode, count] : change)
    if (count != 0)
      note_feature(flag, opcode, std::clamp(count, -2, 2));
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
    plan.stages.back().verify = [validate = plan.stages.back().verify](const Artifact& module) {
      const Outcome valid = validate(module);
      return valid.passed() ? within_inlining_limit(module) : valid;
    };

    const std::string& command = request.settings.at("command");
    if (command.empty()) {
      for (const std::string& item : list_items(request.settings.at("passes")))
        for (const std::vector<std::string>& flags : runs_of(item, request))
          plan.stages.push_back(pass_stage(spirv::pass_name(flags.size() == 1 ? flags[0] : item), flags, subject));
      if (plan.stages.size() == subject.stages.size())
        return std::unexpected(skipped("there are no passes"));
    } else {
      plan.stages.push_back(target_stage(
          "command", subject, [&command](ArtifactPtr module) { return run_user_command(command, module->bytes()); }));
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
  Judge validator(const Subject& subject) const {
    return [this, environment = environment_of(subject)](const Artifact& module) {
      return spirv::validate_output(module, toolchain_, environment);
    };
  }

  Stage target_stage(std::string name, const Subject& subject, decltype(Stage::transform) transform) const {
    return {std::move(name), Owner::Target, std::move(transform), validator(subject), subject.evaluate};
  }

  /// The flags of each run of the optimizer for an item. A preset is cut up round a pass whose input is to be edited.
  std::vector<std::vector<std::string>> runs_of(const std::string& item, const Request& request) const {
    const auto is_edited = [&](const std::string& flag) {
      return std::ranges::count(request.edits, spirv::pass_name(flag), &PassEdit::pass) != 0;
    };
    const std::vector<std::string> whole{spirv::pass_flag(item)};
    const std::vector<std::string> flags = request.edits.empty() ? whole : passes_in(whole);
    if (std::ranges::none_of(flags, is_edited))
      return {whole};
    std::vector<std::vector<std::string>> runs;
    for (const std::string& flag : flags) {
      if (runs.empty() || is_edited(flag) || is_edited(runs.back().back()))
        runs.emplace_back();
      runs.back().push_back(flag);
    }
    return runs;
  }

  /// The flags themselves, unless they are one preset.
  std::vector<std::string> passes_in(const std::vector<std::string>& flags) const {
    return spirv::is_preset(flags[0]) ? toolchain_.passes_of(flags[0]).value_or(flags) : flags;
  }

  /// Each item has an optimizer of its own, so that no pass is given another's invalid output.
  Stage pass_stage(std::string name, const std::vector<std::string>& flags, const Subject& subject) const {
    const std::string& environment = environment_of(subject);
    Stage stage = target_stage(std::move(name), subject,
                               [this, flags, environment](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
                                 RAVEL_LET(output, toolchain_.optimize(module->bytes(), flags, environment));
                                 note_pass(flags[0], module->bytes(), output);
                                 return spirv::make_module_artifact(std::move(output));
                               });
    const Judge judge = [verify = stage.verify, evaluate = stage.evaluate](const Artifact& module) {
      const Outcome valid = verify(module);
      return valid.passed() ? evaluate(module) : valid;
    };
    stage.narrow = [this, flags, environment, judge](ArtifactPtr module, const Outcome& failure) {
      return blame_pass(toolchain_, passes_in(flags), module->bytes(), environment, judge, failure);
    };
    return stage;
  }

  spirv::Toolchain toolchain_;
  bool reconverges_;
};

Result<std::unique_ptr<Oracle>> open_spirv_opt(const Tools& tools) {
  RAVEL_LET(toolchain, spirv::Toolchain::open(tools.path("spirv-tools")));
  return std::make_unique<SpirvOptOracle>(std::move(toolchain));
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
  return {.name = "spirv-opt",
          .summary = "SPIRV-Tools' optimizer",
          .component = "spirv-opt",
          .settings = std::move(settings),
          .formats = {Format::Spirv, Format::SpirvText},
          .open = open_spirv_opt,
          .applies = [](const Input& file) { return spirv::admit_module(file, spirv::Toolchain()); },
          .cures = {cures::unsigned_min_max(), cures::crossed_arms(), cures::hoisted_load(),
                    cures::inlined_unreachable(), cures::narrow_sign_extension(), cures::array_in_one_callee(),
                    cures::signed_conversion(), cures::unrolled_last_check()},
          .tools = common_tools({"spirv-tools"}),
          .emits_by_default = {"spirv"},
          .form = spirv::form_info()};
}

} // namespace ravel::oracles

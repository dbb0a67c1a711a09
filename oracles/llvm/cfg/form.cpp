#include "oracles/llvm/cfg/form.h"

#include "oracles/check.h"
#include "oracles/llvm/cfg/trace_checker.h"
#include "oracles/llvm/completion/plan.h"
#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/reproducing/caller.h"
#include "oracles/llvm/reproducing/tidy.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/reproducing/script.h"
#include "oracles/stages/case_stages.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using namespace oracles;

EmitOptions emit_options(const Settings& settings) {
  if (!target_of(settings))
    return {Flavour::Generic, chosen_values(settings)};
  return {
      .flavour = Flavour::Amdgpu, .values = chosen_values(settings), .waves = {settings.at("waves") == "intrinsics"}};
}

/// The stages that turn a case into one that the emitter takes.
std::vector<Stage> lowering_stages(const Request& request) {
  std::vector<Stage> stages{resume_stage(request.input, chosen_storage(request.settings))};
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
  // A lane cannot be written as a function of its own if it interacts with the other lanes.
  if (!lowered || features_of(request.input.subject.program).intersects(ir::interactions))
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

Comparison comparison(const Settings& settings, Reach reach) {
  std::string arguments = settings.at("args");
  std::ranges::replace(arguments, ',', ' ');
  const std::string& function = settings.at("function");
  return {reach, function.substr(function.starts_with('@') ? 1 : 0), split(arguments, ' '),
          completion_prefix(settings)};
}

Outcome vet(const Request& request, Reach reach) {
  const ArtifactPtr module = request.input.artifact();
  const Outcome valid = Toolchain().verify(*module);
  return valid.passed() ? compare_functions(*module, *request.input.artifact(), comparison(request.settings, reach))
                        : valid;
}

class LlvmForm final : public Form {
public:
  Source source(const Settings& /*settings*/) const override { return Source::Graph; }
  ir::Limits limits(const Settings& settings) const override { return form_limits(settings); }
  Result<> admit(const Request& request) const override { return admit_subject(request, toolchain_, Reach::Module); }
  OrOutcome<Subject> subject(const Request& request) const override {
    return subject_of(request, toolchain_, Reach::Module);
  }

private:
  Toolchain toolchain_;
};

} // namespace

const Target amdgpu_target{"amdgcn-amd-amdhsa", "gfx1030"};

std::vector<SettingSpec> form_settings() {
  using enum SettingSpec::Type;
  return {
      values_setting(),
      frame_setting(),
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

ir::Limits form_limits(const Settings& settings) {
  return with_lowered_yields(
      {.features = ir::all_features.without(ir::interactions), .yields = settings.at("yields") == "yes"}, settings);
}

std::optional<Target> target_of(const Settings& settings) {
  const auto found = settings.find("target");
  return found != settings.end() && found->second == "amdgpu" ? std::optional(amdgpu_target) : std::nullopt;
}

Result<> admit_subject(const Request& request, const Toolchain& toolchain, Reach reach) {
  if (request.input.format == Format::Case)
    return refuse_file_settings(request.settings, {"function", "args"});
  const ArtifactPtr module = request.input.artifact();
  RAVEL_TRY(toolchain.admit(*module, request.input.name, target_of(request.settings)));
  return admit(*module, comparison(request.settings, reach));
}

Subject subject_of(const Request& request, const Toolchain& toolchain, Reach reach) {
  const Input& input = request.input;
  Subject subject{.read = [](std::string bytes) -> ArtifactPtr { return module_artifact(std::move(bytes)); },
                  .script_input = "%s",
                  .script_output = "%t.out.ll",
                  .leaner = [&request](uint32_t lane) { return leaner(request, lane); }};
  subject.verify = [&toolchain](const Artifact& module) {
    // The tool may belong to a newer LLVM than the one that reads its output.
    const auto parsed = parse(module);
    return parsed || !toolchain.linked() ? toolchain.verify(module) : parsed.error();
  };
  subject.reproducer = [&request, &toolchain, reach](const ToolScript& script,
                                                     const Circumstances& asked) -> OrOutcome<Reproducer> {
    // Only IR that comes back is run by `lli`. A runner must get the very module that was checked, with no `@main`.
    Circumstances for_module = asked;
    if (!script.output)
      for_module.failure = fail(Kind::Crash, {});
    RAVEL_LET(test, test_of(request, reach, for_module));
    test.script = script;
    return pass_reproducer(toolchain, test, asked);
  };
  if (input.format == Format::Case) {
    subject.stages = lowering_stages(request);
    subject.stages.push_back(emit_stage(input, emit_options(request.settings)));
    subject.evaluate = [&input](const Artifact& module) { return evaluate_launch(module, input); };
    return subject;
  }
  subject.vet = [&request, reach] { return vet(request, reach); };
  subject.evaluate = [&request, &toolchain, reach](const Artifact& module) {
    // A command gets the user's own text, with any lifetime markers that the linked library drops as it parses.
    if (const auto parsed = parse(*request.input.artifact());
        reach == Reach::Module && parsed && lost_lifetime_markers(request.input.bytes, (*parsed)->module()))
      return undecided("a lifetime marker is not for a whole `alloca`");
    // `opt` gives a module its target's data layout, so the original must be read through it too.
    const auto original = toolchain.run(request.input.artifact(), {"verify", target_of(request.settings)});
    if (!original)
      return undecided("the original cannot be read: " + original.error().message);
    return compare_functions(**original, module, comparison(request.settings, reach));
  };
  return subject;
}

OrOutcome<PassTest> test_of(const Request& request, Reach reach, const Circumstances& circumstances) {
  const Settings& settings = request.settings;
  const Input& input = request.input;
  PassTest test{.module = without_comments(input.bytes, Format::LlvmText),
                .defined = input.format == Format::Case || (circumstances.thorough && vet(request, reach).passed())};
  if (input.format == Format::LlvmBitcode) {
    RAVEL_LET(parsed, parse(*input.artifact()));
    test.module = parsed->text();
  }
  if (input.format == Format::Case) {
    RAVEL_LET(lowered, lower(request));
    test.module = emit(as_case(*lowered), emit_options(settings));
    if (target_of(settings)) {
      test.module.insert(0, launch_comments(input));
    } else if (shows_in_running(circumstances.failure)) {
      test.module += main_function(input);
      test.main = PassTest::Main::Checks;
    }
  } else if (const Comparison chosen = comparison(settings, reach); shows_in_running(circumstances.failure)) {
    if (const auto caller = printing_caller(*input.artifact(), chosen.function, chosen.arguments)) {
      test.module += *caller;
      test.main = PassTest::Main::Prints;
    }
  }
  return test;
}

std::shared_ptr<const FormInfo> form_info() {
  return std::make_shared<FormInfo>(
      FormInfo{.name = "llvm",
               .format = Format::LlvmText,
               .file_formats = {Format::LlvmText},
               .settings = form_settings(),
               .open = []() -> std::unique_ptr<Form> { return std::make_unique<LlvmForm>(); }});
}

} // namespace ravel::llvm_ir

#include "oracles/spirv/tools/form.h"

#include "oracles/cures/cures.h"
#include "oracles/reproducing/script.h"
#include "oracles/spirv/tools/amber.h"
#include "oracles/spirv/tools/leaner.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::Format;
using oracles::OrOutcome;
using oracles::Outcome;
using oracles::Request;
using oracles::Subject;

std::string environment_of_file(std::string_view module, bool for_vulkan) {
  return for_vulkan ? vulkan_environment(module) : universal_environment(module);
}

std::string vulkan_release(uint32_t minor_version) { return fmt::format("vulkan{}", oldest_vulkan(minor_version)); }

/// A translator writes whichever version it likes, and is held to the rules of that version.
std::string environment_of_output(std::string_view module, std::string_view of_input) {
  return of_input.starts_with("vulkan") ? vulkan_environment(module) : universal_environment(module);
}

/// The kind of shader of the first entry point, as glslang names it.
std::string stage_of(const Module& module) {
  constexpr const char* names[] = {"vert", "tesc", "tese", "geom", "frag"};
  const auto entry = std::ranges::find(module.globals(), spv::Op::OpEntryPoint, &Instruction::opcode);
  return entry != module.globals().end() && entry->operands[0] < std::size(names) ? names[entry->operands[0]] : "comp";
}

struct Prepared {
  Subject subject;
  std::string environment;
  std::string vulkan;
  /// The samples of a user's file.
  LazySamples samples;
  std::string stage = "comp";
};

Prepared from_case(const Request& request, const Toolchain& toolchain) {
  const EmitOptions options = emit_options(request.settings);
  Subject subject{stages_to_module(request.input, options, toolchain, oracles::chosen_storage(request.settings))};
  subject.evaluate = subject.stages.back().evaluate;
  subject.leaner = [&request, &toolchain, options](uint32_t /*lane*/) {
    return lean_modules(request, options,
                        [&](const EmitOptions& lean) {
                          return stages_to_module(request.input, lean, toolchain,
                                                  oracles::chosen_storage(request.settings));
                        },
                        {&request.input, 1});
  };
  return {std::move(subject), vulkan_environment(options.minor_version), vulkan_release(options.minor_version)};
}

OrOutcome<Prepared> from_file(const Request& request, const Toolchain& toolchain) {
  const auto bytes = module_of_file(request.input, toolchain);
  const auto given = read_given(request.settings);
  if (!bytes || !given)
    return std::unexpected(oracles::undecided(bytes ? given.error().message : bytes.error().message));
  RAVEL_LET(read, read_module(*make_module_artifact(*bytes)));
  // A module is held to Vulkan's rules only if the user gives its buffers.
  const std::string environment = environment_of_file(*bytes, !given->buffers.empty());
  Subject subject;
  subject.stages.push_back(
      {.name = "spirv",
       .transform = [bytes](ArtifactPtr) -> OrOutcome<ArtifactPtr> { return make_module_artifact(*bytes); },
       .verify = [&toolchain,
                  environment](const Artifact& module) { return validate_output(module, toolchain, environment); }});
  const LazySamples samples = lazy_samples(*bytes, *given);
  subject.evaluate = [samples](const Artifact& artifact) {
    const auto module = read_module(artifact);
    return module ? samples().judge_module(*module) : module.error();
  };
  subject.leaner = [&request](uint32_t /*lane*/) { return tidier(request); };
  return Prepared{std::move(subject), environment, vulkan_release(minor_version_of(*bytes)), samples, stage_of(read)};
}

struct Shown {
  /// Wrong code can be shown only if there is an expected run.
  std::optional<ExpectedRun> expected;
  oracles::Settings settings;
};

Shown dispatch_to_show(const Toolchain& toolchain, const Request& request, const Prepared& prepared,
                       const Module& module, const Outcome& failure) {
  const auto expected = [&](const ShaderRun& run) {
    auto made = expected_run(module, run);
    if (made)
      made->failure = failure.message;
    return made ? std::optional(*std::move(made)) : std::nullopt;
  };
  if (request.input.format == Format::Case)
    return {expected(run_of(request.input.subject)), with_run({}, run_of(request.input.subject))};
  // Without these settings a check makes up the same inputs again, and holds the module only to SPIR-V's own rules.
  const std::string bytes = bytes_of(module.words());
  if (request.settings.at("buffers").empty() &&
      (!shows_in_running(failure) ||
       !validate_output(*make_module_artifact(bytes), toolchain, vulkan_environment(bytes)).passed()))
    return {};
  const Sample* const sample = prepared.samples().behind(failure);
  return sample != nullptr ? Shown{expected(sample->run), sample->settings} : Shown();
}

OrOutcome<oracles::Reproducer> reproducer(const Toolchain& toolchain, const Request& request, const Prepared& prepared,
                                          const oracles::ToolScript& script, const Outcome& failure) {
  RAVEL_LET(artifact, transform(prepared.subject.stages, request.input));
  RAVEL_LET(parsed, read_module(*artifact));
  const std::string module = artifact->bytes();
  auto text = reproducer_text(request.input, module);
  if (!text)
    return std::unexpected(oracles::undecided(text.error().message));
  const auto [expected, settings] = dispatch_to_show(toolchain, request, prepared, parsed, failure);

  const auto after_assembling = [&](std::vector<std::string> lines) {
    lines.insert(lines.begin(), assembling_line(module));
    return lines;
  };
  std::vector lines = after_assembling(script.lines);
  std::vector showing = after_assembling(script.showing.empty() ? script.lines : script.showing);
  if (script.showing.empty())
    showing.emplace_back("spirv-dis --no-header %t.out.spv");
  const bool ends = failure.kind != oracles::Kind::Crash && !failure.timed_out;
  const std::string& output = script.output && Module::read(*script.output) ? *script.output : module;
  if (ends && script.output)
    lines.push_back(
        fmt::format("spirv-val --target-env {} %t.out.spv", environment_of_output(output, prepared.environment)));
  const bool is_run = script.output && expected && shows_in_running(failure);
  if (is_run) {
    const AmberRun amber = amber_run("%t.out.spv", minor_version_of(output), capabilities_of(parsed), *expected);
    lines.insert(lines.end(), amber.lines.begin(), amber.lines.end());
    *text += amber.comments;
  }

  oracles::Reproducer made = scripted(Format::SpirvText, lines, '\n' + *text + script.comments);
  made.showing_command = ends && !script.needs_own_files && (script.output || !script.showing.empty())
                             ? as_command(showing, Format::SpirvText)
                             : "";
  made.tool_folders = script.tool_folders;
  made.tool_folders.push_back(toolchain.tool_folder());
  made.runs_elsewhere = is_run || script.needs_own_files;
  made.validity = validity_in_words(prepared.environment, expected.has_value());
  // A script that holds a run of its own is checked against the case.
  if (script.comments.empty())
    made.launch_settings = settings;
  return made;
}

class SpirvForm final : public oracles::Form {
public:
  oracles::Source source(const oracles::Settings& settings) const override { return input_source(settings); }
  ir::Limits limits(const oracles::Settings& settings) const override {
    return oracles::with_lowered_yields(limits_for(settings, false), settings);
  }
  Result<> admit(const Request& request) const override { return admit_subject(request, toolchain_); }
  OrOutcome<Subject> subject(const Request& request) const override { return subject_of(request, toolchain_); }

private:
  Toolchain toolchain_;
};

} // namespace

Result<> admit_module(const oracles::Input& file, const Toolchain& toolchain, bool for_vulkan) {
  RAVEL_LET(bytes, module_of_file(file, toolchain));
  const Outcome valid =
      validate_output(*make_module_artifact(bytes), toolchain, environment_of_file(bytes, for_vulkan));
  if (valid.failed())
    return error("{}: this oracle takes only valid modules: {}", file.name, valid.message);
  return {};
}

Result<> admit_subject(const Request& request, const Toolchain& toolchain) {
  if (request.input.format == Format::Case)
    return oracles::refuse_file_settings(request.settings, {"buffers", "groups"});
  RAVEL_LET(given, read_given(request.settings));
  return admit_module(request.input, toolchain, !given.buffers.empty());
}

OrOutcome<Subject> subject_of(const Request& request, const Toolchain& toolchain) {
  RAVEL_LET(prepared,
            request.input.format == Format::Case ? from_case(request, toolchain) : from_file(request, toolchain));
  Subject subject = prepared.subject;
  subject.read = [](std::string bytes) { return make_module_artifact(std::move(bytes)); };
  subject.verify = [&toolchain, environment = prepared.environment](const Artifact& module) {
    return validate_output(module, toolchain, environment_of_output(module.bytes(), environment));
  };
  subject.placeholders = {{"target-env", prepared.environment}, {"vulkan", prepared.vulkan}, {"stage", prepared.stage}};
  subject.script_input = "%t.spv";
  subject.script_output = "%t.out.spv";
  subject.vet = [stages = subject.stages, evaluate = subject.evaluate, samples = prepared.samples, &request] {
    const auto module = transform(stages, request.input);
    Outcome valid = module ? stages.back().verify(**module) : module.error();
    if (!valid.passed())
      return valid;
    for (const Sample& sample : samples ? samples().all() : std::span<const Sample>())
      if (sample.doubt && !sample.expected.inexact_use)
        return *sample.doubt;
    return evaluate(**module);
  };
  subject.reproducer = [&toolchain, &request, prepared](const oracles::ToolScript& script,
                                                        const oracles::Circumstances& asked) {
    return reproducer(toolchain, request, prepared, script, asked.failure);
  };
  return subject;
}

std::shared_ptr<const oracles::FormInfo> form_info() {
  std::vector<oracles::SettingSpec> settings = emit_settings();
  settings.push_back(oracles::frame_setting());
  settings.push_back(input_setting());
  settings.push_back(oracles::lanes_setting());
  std::ranges::copy(run_setting_specs(), std::back_inserter(settings));
  return std::make_shared<oracles::FormInfo>(
      oracles::FormInfo{.name = "spirv",
                        .format = Format::Spirv,
                        .file_formats = {Format::Spirv, Format::SpirvText},
                        .settings = std::move(settings),
                        .placeholders = {"target-env", "vulkan", "stage"},
                        .cures = cures::of_spirv(),
                        .open = []() -> std::unique_ptr<oracles::Form> { return std::make_unique<SpirvForm>(); }});
}

} // namespace ravel::spirv

#include "oracles/cures/cures.h"
#include "oracles/glsl/front/taking_source.h"
#include "oracles/spirv/tools/leaner.h"
#include "oracles/stages/source_choices.h"
#include "oracles/vulkan/amber.h"
#include "oracles/vulkan/cures/cures.h"
#include "oracles/vulkan/device/devices.h"
#include "oracles/vulkan/device/execute.h"
#include "oracles/vulkan/file_plan.h"

#include <algorithm>
#include <cstdlib>

namespace ravel::oracles {
namespace {

/// Ways to get other inputs from a case's own. They are fixed, so that a reduction keeps its failure.
constexpr void (*input_variations[])(ir::Inputs&) = {
    // Each lane gets other neighbours.
    [](ir::Inputs& inputs) { std::ranges::rotate(inputs.per_lane, inputs.per_lane.begin() + inputs.lane_words); },
    // Branches that diverged now go one way.
    [](ir::Inputs& inputs) {
      for (size_t n = inputs.lane_words; n < inputs.per_lane.size(); ++n)
        inputs.per_lane[n] = inputs.per_lane[n - inputs.lane_words];
    },
    // Uniform branches go other ways.
    [](ir::Inputs& inputs) { std::ranges::reverse(inputs.uniform); },
};

/// The input, then each variation of it that is new and in which every lane finishes.
std::vector<Input> with_variations(const Input& input) {
  std::vector<Input> inputs{input};
  // A case whose lanes meet at post-dominators gets no variations. Only its own inputs have been checked under SPIR-V's
  // rule, by which lanes meet at merge blocks.
  if (const ir::Program& program = input.subject.program;
      lanes_meet(program) && program.reconvergence == ir::Reconvergence::PostDominators)
    return inputs;
  for (const auto vary : input_variations) {
    ir::Case subject{input.subject.program, input.subject.launch, input.subject.inputs};
    vary(subject.inputs);
    if (std::ranges::any_of(inputs, [&](const Input& known) { return known.subject.inputs == subject.inputs; }))
      continue;
    if (auto varied = Input::from_case(std::move(subject)))
      inputs.push_back(*std::move(varied));
  }
  return inputs;
}

bool uses_barriers(const Settings& settings) { return settings.at("yield") == "barrier"; }

class VulkanOracle final : public Oracle {
public:
  explicit VulkanOracle(const Tools& tools) : devices_(tools) {}

  Result<vulkan::Device*> device(const Settings& settings) const {
    const auto name = settings.find("device");
    const auto layer = settings.find("validation");
    version_.clear();
    RAVEL_LET(opened, devices_.get(name == settings.end() ? "" : name->second,
                                   layer != settings.end() && layer->second == "on"));
    version_ = opened->info().version;
    release_ = opened->info().release;
    return opened;
  }

  std::string version() const override { return version_; }
  Release release() const override { return release_; }

  CodeFiles code() const override {
    CodeFiles files = loaded_libraries();
    std::erase_if(files, [&](const Path& file) { return before_drivers_.contains(file); });
    return files;
  }

  Settings draw(Choices& choices, Settings given) const override {
    if (const auto opened = device(given); opened && !given.contains("spirv")) {
      std::vector<std::string> versions = spirv::emit_settings().front().values;
      std::erase_if(versions, [&](const std::string& version) {
        return version > fmt::format("1.{}", (*opened)->info().spirv_minor_version);
      });
      given["spirv"] = choices.pick(versions);
    }
    // A case whose lanes interact has its yields lowered. If they were barriers, lanes could not meet anywhere else.
    if (draw_interacting(choices, given))
      given.try_emplace("yield", "resume");
    return given;
  }

  Source source(const Settings& settings) const override { return spirv::input_source(settings); }

  ir::Limits limits(const Settings& settings) const override {
    const auto opened = device(settings);
    ir::Limits limits =
        spirv::limits_for(settings, true, opened ? vulkan::device_limits((*opened)->info()) : spirv::emit_limits);
    limits.uniform_yields = limits.prefer_yields = uses_barriers(settings);
    return uses_barriers(settings) ? limits : with_lowered_yields(limits, settings);
  }

  Result<> admit(const Request& request) override {
    RAVEL_TRY(device(request.settings));
    return request.input.format == Format::Case ? refuse_file_settings(request.settings, {"buffers", "groups"})
                                                : vulkan::admit_file(request, toolchain_);
  }

  OrOutcome<Plan> plan(const Request& request) override {
    const auto opened = device(request.settings);
    if (!opened)
      return std::unexpected(undecided(opened.error().message));
    if (request.input.format != Format::Case)
      return vulkan::file_plan(request, toolchain_, **opened);
    spirv::EmitOptions options = spirv::emit_options(request.settings);
    options.barriers = uses_barriers(request.settings);
    const auto inputs = std::make_shared<const std::vector<Input>>(
        request.settings.at("dispatches") == "one" ? std::vector{request.input} : with_variations(request.input));

    Plan plan{spirv::stages_to_module(request.input, options, toolchain_, chosen_storage(request.settings))};
    // The evaluator goes first, and not only after a mismatch: nothing is left to arbitrate after a crash or a hang,
    // and it is also what proves that lanes are together where they meet.
    Stage& emission = plan.stages.back();
    emission.verify = [validate = emission.verify, inputs](const Artifact& module) {
      Outcome outcome = validate(module);

      for (const Input& input : *inputs)
        if (outcome.passed())
          outcome = spirv::evaluate_for_driver(module, input);
      return outcome;
    };
    plan.execution = {"driver", Owner::Target, [device = *opened, inputs](const Artifact& module) {
                        return vulkan::execute(*device, module, *inputs);
                      }};
    plan.reproducer = [stages = plan.stages, inputs,
                       device = *opened](const Circumstances& asked) -> OrOutcome<Reproducer> {
      RAVEL_LET(module, spirv::transform(stages, inputs->front()));
      // A script expects one result, and a module that Ravel's own evaluator does not pass may have none.
      if (Outcome defined = stages.back().verify(*module);
          defined.verdict == Verdict::Skipped || defined.verdict == Verdict::Undecided)
        return std::unexpected(std::move(defined));
      std::vector<spirv::ExpectedRun> runs;
      for (const Input& input : *inputs) {
        const spirv::ShaderRun run = spirv::run_of(input.subject);
        runs.push_back({run, {run.buffers[0], pipeline::trace_buffer(input.reference.traces)}});
      }
      return vulkan::amber_reproducer(*module, "", runs, device->info(), asked.failure);
    };
    plan.leaner = [this, &request, options, inputs](uint32_t /*lane*/) {
      return spirv::lean_modules(
          request, options,
          [&](const spirv::EmitOptions& lean) {
            return spirv::stages_to_module(request.input, lean, toolchain_, chosen_storage(request.settings));
          },
          *inputs);
    };
    return plan;
  }

private:
  spirv::Toolchain toolchain_;
  CodeFiles before_drivers_ = loaded_libraries();
  /// This keeps the device that settings last named open, until they name another.
  mutable vulkan::Devices devices_;
  /// The version and release of the device that was last asked for.
  mutable std::string version_;
  mutable Release release_;
};

OrUnavailable<std::unique_ptr<Oracle>> open_vulkan(const Tools& tools) {
  auto oracle = std::make_unique<VulkanOracle>(tools);
  const auto opened = oracle->device({});
  if (opened)
    return oracle;
  // The loader says the same of a driver that is absent and of one that is broken, unless the user has named it.
  const bool named = std::getenv("VK_DRIVER_FILES") != nullptr || std::getenv("VK_ICD_FILENAMES") != nullptr;
  return std::unexpected(Unavailable(opened.error(), named));
}

std::vector<ir::OracleChoice> from_source(const Settings& settings) {
  const std::string& device = settings.at("device");
  return source_choices({"glsl", {{"device", device.empty() ? any_device : device}, {"spirv", settings.at("spirv")}}},
                        "passes", {"none", "O"});
}

} // namespace

OracleInfo vulkan_oracle() {
  std::vector<SettingSpec> settings = spirv::emit_settings();
  settings.push_back(frame_setting());
  settings.insert(settings.end(),
                  {spirv::input_setting(),
                   lanes_setting(),
                   {.name = "yield",
                    .help = "a yield is lowered to a resume point, or becomes workgroup barriers",
                    .values = {"resume", "barrier"},
                    .fallback = "resume",
                    .weights = {3, 1}},
                   {.name = "dispatches",
                    .help = "the pipeline runs on the case's inputs, or on up to three variations of them too",
                    .values = {"one", "several"},
                    .fallback = "one",
                    .weights = {1, 3}},
                   {.name = "validation",
                    .help = "run under the Khronos validation layer",
                    .values = {"off", "on"},
                    .fallback = "off",
                    .weights = {1, 0}},
                   vulkan::device_setting()});
  std::ranges::copy(spirv::run_setting_specs(), std::back_inserter(settings));
  OracleInfo info{.name = "vulkan",
                  .summary = "any Vulkan driver",
                  .settings = only_for_cases(std::move(settings), {"yield", "dispatches"}),
                  .formats = {Format::Amber},
                  .formats_if_chosen = {Format::Spirv, Format::SpirvText},
                  .open = open_vulkan,
                  .time_share = 4,
                  .cures = {cures::unsigned_min_max(), cures::crossed_arms(), cures::value_from_loop(),
                            cures::endless_loop(), cures::merge_heads_loop(), cures::partial_subgroup(),
                            cures::both_edges_alike(), cures::continue_from_switches(), cures::double_round_even(),
                            cures::signed_conversion(), cures::limit_equals_start(), cures::empty_case_in_switches(),
                            cures::narrow_byte_swap()},
                  .may_race = true,
                  .tools = common_tools({"icd"}),
                  .from_source = from_source,
                  .emits = {"spirv"},
                  .emits_by_default = {"amber"}};
  return glsl::taking_source(std::move(info));
}

} // namespace ravel::oracles

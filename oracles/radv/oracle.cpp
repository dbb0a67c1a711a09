#include "oracles/radv/oracle.h"

#include "oracles/cures/cures.h"
#include "oracles/glsl/front/taking_source.h"
#include "oracles/radv/cures.h"
#include "oracles/radv/execute.h"
#include "oracles/radv/reproducer.h"
#include "oracles/spirv/tools/form.h"
#include "oracles/stages/source_choices.h"
#include "oracles/vulkan/cures/cures.h"

namespace ravel::oracles {
namespace {

using radv::Family;
using radv::family_of;

/// The driver's statistics and listings.
class Listing final : public Artifact {
public:
  explicit Listing(std::string text) : text_(std::move(text)) {}
  Format format() const override { return Format::Other; }
  std::string bytes() const override { return text_; }
  std::string file_extension() const override { return ".txt"; }

private:
  std::string text_;
};

radv::Options options_of(const Settings& settings) {
  const Family& family = family_of(settings.at("chip"));
  return {&family, family.chip.has_wave32() && settings.at("wave") == "32" ? 32U : 64U,
          settings.at("validation") == "on", settings.at("scheduler") == "on", settings.at("waits") == "forced"};
}

/// The interface of a user's shader, and the inputs to run it on. For a case, the defaults apply.
struct UserShader {
  spirv::Interface interface = spirv::case_interface();
  spirv::LazySamples samples;
};

class RadvOracle final : public Oracle {
public:
  explicit RadvOracle(std::unique_ptr<radv::Driver> driver)
      : driver_(std::move(driver)), machine_(amdgpu::sgpr_read_hazards(release())) {}

  std::string version() const override { return "RADV, Mesa " + driver_->version(); }
  Release release() const override { return {"RADV", driver_->version()}; }
  CodeFiles code() const override { return driver_->code(); }
  Source source(const Settings& settings) const override { return spirv::input_source(settings); }
  ir::Limits limits(const Settings& settings) const override {
    ir::Limits limits = spirv::limits_for(settings, driver_->reconverges());
    limits.wave_size = options_of(settings).wave_lanes;
    return with_lowered_yields(limits, settings);
  }

  Result<> offers(const std::string& key, const std::string& value) const override {
    if (key == "chip")
      return driver_->knows(family_of(value));
    if (key == "validation" && value == "on" && !driver_->can_validate())
      return error("validation=on: this build of ACO has no validator");
    return {};
  }

  Result<> admit(const Request& request) override {
    if (request.input.format != Format::Case)
      RAVEL_TRY(spirv::admit_module(request.input, toolchain_, true));
    return spirv::admit_subject(request, toolchain_);
  }

  OrOutcome<Plan> plan(const Request& request) override {
    RAVEL_LET(subject, spirv::subject_of(request, toolchain_));
    const radv::Options options = options_of(request.settings);
    const bool is_case = request.input.format == Format::Case;
    RAVEL_LET(file, is_case ? UserShader() : read_user_shader(request, options));
    // The module is kept here, since the execution needs it too, and is given only the driver's listing.
    const auto compiled = std::make_shared<ArtifactPtr>();

    Plan plan{.stages = subject.stages, .leaner = subject.leaner, .vet = subject.vet};
    if (is_case)
      plan.stages.back().evaluate = [&request](const Artifact& module) {
        return spirv::evaluate_for_driver(module, request.input);
      };
    plan.stages.push_back({.name = "radv",
                           .owner = Owner::Target,
                           .transform = [this, options, compiled, file](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
                             RAVEL_LET(output, driver_->compile(module->bytes(), file.interface, options));
                             *compiled = std::move(module);
                             return std::make_unique<Listing>(std::move(output));
                           }});
    plan.execution = {"emulator", Owner::Ravel, [this, &request, options, compiled, file](const Artifact& listing) {
                        const auto module = spirv::read_module(**compiled);
                        if (!module)
                          return module.error();
                        const radv::Compiled code{machine_, listing.bytes(), *options.family, *module, request.log};
                        return file.samples ? radv::execute(code, file.samples()) : radv::execute(code, request.input);
                      }};
    plan.reproducer = [this, &request, options, file,
                       stages = subject.stages](const Circumstances& asked) -> OrOutcome<Reproducer> {
      RAVEL_LET(module, spirv::transform(stages, request.input));
      return radv::reproducer(*driver_, options, request.input, *module, file.samples ? &file.samples() : nullptr,
                              asked.failure);
    };
    return plan;
  }

private:
  OrOutcome<UserShader> read_user_shader(const Request& request, const radv::Options& options) const {
    const auto given = spirv::read_given(request.settings);
    if (const auto valid = spirv::admit_module(request.input, toolchain_, true); !valid || !given)
      return std::unexpected(undecided(valid ? given.error().message : valid.error().message));
    const std::string bytes = spirv::module_of_file(request.input, toolchain_).value();
    const auto interface = spirv::interface_of(spirv::Module::read(bytes).value());
    if (!interface)
      return std::unexpected(undecided(interface.error().message));
    RAVEL_TRY(radv::check_fits(*interface));
    return UserShader{*interface, spirv::lazy_samples(bytes, *given, {true, options.wave_lanes, true})};
  }

  std::unique_ptr<radv::Driver> driver_;
  spirv::Toolchain toolchain_;
  amdgpu::Machine machine_;
};

std::vector<ir::OracleChoice> from_source(const Settings& settings) {
  return source_choices(
      {"glsl", {{"chip", settings.at("chip")}, {"spirv", settings.at("spirv")}, {"wave", settings.at("wave")}}},
      "passes", {"none", "O"});
}

} // namespace

OracleInfo radv_oracle() {
  std::vector<std::string> chips;
  chips.reserve(radv::families.size());
  for (const Family& family : radv::families)
    chips.emplace_back(family.chip.name);
  std::vector<SettingSpec> settings{
      {.name = "chip", .help = "the GPU to compile for", .values = chips, .fallback = chips[0]},
      {.name = "wave", .help = "lanes in a wave; gfx900 always has 64", .values = {"64", "32"}, .fallback = "64"},
      {.name = "validation",
       .help = "ACO checks its own IR and its allocation of registers",
       .values = {"off", "on"},
       .fallback = "off",
       .weights = {7, 1}},
      {.name = "scheduler",
       .help = "ACO reorders instructions before it allocates registers",
       .values = {"on", "off"},
       .fallback = "on",
       .weights = {1, 0}},
      {.name = "waits",
       .help = "ACO waits for an access where it must, or at once",
       .values = {"needed", "forced"},
       .fallback = "needed",
       .weights = {1, 0}}};
  std::ranges::copy(spirv::form_info()->settings, std::back_inserter(settings));
  OracleInfo info{
      .name = "radv",
      .summary = "Mesa's RADV and ACO, on the emulator",
      .settings = std::move(settings),
      .formats_if_chosen = {Format::Spirv, Format::SpirvText},
      .open = [](const Tools& tools) -> OrUnavailable<std::unique_ptr<Oracle>> {
        RAVEL_LET(driver, radv::Driver::open(tools));
        return std::make_unique<RadvOracle>(std::move(driver));
      },
      .time_share = 5,
      .cures = {cures::crossed_arms(), cures::endless_loop(), cures::both_edges_alike(), cures::undefined_values(),
                cures::value_from_loop(), cures::continue_from_switches(), cures::narrow_signed_division(),
                cures::narrow_signed_shift(), cures::unscheduled_spills(), cures::hazard_round_loop(),
                cures::hazard_two_back_edges(), cures::latch_left_out(), cures::wide_increment(),
                cures::limit_equals_start(), cures::empty_case_in_switches()},
      .tools = radv::Driver::tool_specs(),
      .second_opinion =
          SecondOpinion{.choices = {{"vulkan", {{"device", "llvmpipe"}}}, {"vulkan", {{"device", "mesa-latest"}}}},
                        .title = "Does lavapipe fail too?",
                        .if_fails = "Yes. If it is of the same release, that points at what the two drivers share: "
                                    "`spirv_to_nir` and NIR's passes.",
                        .if_passes =
                            "No. If it is of the same release, that points at ACO, or at a pass that only RADV runs."},
      .from_source = from_source,
      .emits = {"spirv"}};
  return glsl::taking_source(std::move(info));
}

} // namespace ravel::oracles

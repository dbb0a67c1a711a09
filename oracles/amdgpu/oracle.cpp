#include "oracles/amdgpu/oracle.h"

#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/file_settings.h"
#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/stages.h"
#include "oracles/amdgpu/user_file.h"
#include "oracles/llvm/completion/plan.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/llvm/toolchain/backend.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/stages/case_stages.h"
#include "oracles/stages/source_choices.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using namespace oracles;

Result<> is_for_amdgpu(const Input& file) {
  // Text that is too new for the linked library can still be searched. Bitcode that it cannot read is accepted, since
  // it might hold anything.
  const ArtifactPtr module = file.artifact();
  const auto parsed = llvm_ir::parse(*module);
  if (!parsed && file.format == Format::LlvmBitcode)
    return {};
  for (const std::string& line : split(parsed ? (*parsed)->text() : file.bytes, '\n'))
    if ((line.starts_with("target triple") && line.contains("\"amdg")) ||
        (line.starts_with("define") && line.contains("amdgpu_kernel")))
      return {};
  return error("the file has no AMDGPU triple or kernel");
}

class AmdgpuOracle final : public Oracle {
public:
  explicit AmdgpuOracle(llvm_ir::Toolchain toolchain)
      : toolchain_(std::move(toolchain)), machine_(sgpr_read_hazards(toolchain_.release())) {}

  std::string version() const override { return toolchain_.version(); }
  Release release() const override { return toolchain_.release(); }
  CodeFiles code() const override { return toolchain_.code(); }

  Result<> offers(const std::string& key, const std::string& value) const override {
    return amdgpu::offers(toolchain_, key, value);
  }

  Settings draw(Choices& choices, Settings given) const override {
    return draw_target(choices, std::move(given), toolchain_);
  }

  ir::Limits limits(const Settings& settings) const override {
    const Chip* chip = find_chip(settings.at("cpu"));
    ir::Limits limits{.features = llvm_ir::amdgpu_features(toolchain_, settings.at("graph") == "structured"),
                      .wave_size = settings.at("wave") == "32" && (!chip || chip->has_wave32()) ? 32U : 64U};
    // Ravel cannot know how wide the waves are on a chip that is not in its table, so cases for one have no wave
    // operations.
    if (!chip)
      limits.features = limits.features.without({ir::Feature::Waves, ir::Feature::ExactWaves});
    return with_chosen_lanes(with_lowered_yields(limits, settings), settings);
  }

  Result<> admit(const Request& request) override {
    return llvm_ir::admit_with_completion(request, llvm_ir::Use::Kernels,
                                          std::bind_front(&AmdgpuOracle::admit_as_written, this));
  }

  OrOutcome<Plan> plan(const Request& request) override {
    return llvm_ir::plan_with_completion(*this, request, llvm_ir::Use::Kernels,
                                         std::bind_front(&AmdgpuOracle::plan_as_written, this));
  }

private:
  Result<> admit_as_written(const Request& request) {
    if (request.settings.at("flags").contains("-mcpu"))
      return error("flags= cannot hold -mcpu, since the emulator must know the chip; set cpu=");
    if (request.input.format != Format::Case)
      return admit_file(toolchain_, request);
    RAVEL_TRY(admit_flags(toolchain_, read_options(request.settings, false), request.settings));
    return refuse_file_settings(request.settings, {"kernel", "launch", "args", "triple", "only"});
  }

  OrOutcome<Plan> plan_as_written(const Request& request) {
    const Input& input = request.input;
    if (input.format != Format::Case)
      return plan_file(toolchain_, machine_, request);
    const Options options = read_options(request.settings, input.subject.program.functions.size() > 1);
    return make_plan(toolchain_, request, options,
                     options.chip ? case_reference(request, machine_, *options.chip, llvm_ir::kernel_name)
                                  : without_running(input, not_run("the emulator lacks " + request.settings.at("cpu"))),
                     machine_);
  }

  llvm_ir::Toolchain toolchain_;
  Machine machine_;
};

} // namespace
} // namespace ravel::amdgpu

namespace ravel::oracles {

OracleInfo amdgpu_oracle() {
  return {.name = "amdgpu",
          .summary = "LLVM's AMDGPU pipelines and backend",
          .component = "AMDGPU",
          .settings = amdgpu::setting_specs(),
          .formats = {Format::LlvmText, Format::LlvmBitcode},
          .open = [](const Tools& tools) -> OrUnavailable<std::unique_ptr<Oracle>> {
            const llvm_ir::Target oldest{std::string(amdgpu::amdgpu_triple), std::string(amdgpu::chips[0].name)};
            RAVEL_LET(toolchain,
                      llvm_ir::open_with_backend(tools.path("llvm"), "AMDGPU", {.target = oldest, .level = 0}));
            return std::make_unique<amdgpu::AmdgpuOracle>(std::move(toolchain));
          },
          .time_share = 12,
          .applies = amdgpu::is_for_amdgpu,
          .cures = cures::of_amdgpu(),
          .shows_contrasts = true,
          .tools = common_tools({"llvm"}),
          .from_source =
              [](const Settings& settings) {
                return source_choices({"opencl", {{"cpu", settings.at("cpu")}, {"wave", settings.at("wave")}}}, "opt",
                                      {settings.at("opt"), "2", "3"});
              },
          .emits = {"llvm"},
          .emits_by_default = {"amdgpu"},
          .settings_in_file = amdgpu::settings_in_file};
}

} // namespace ravel::oracles

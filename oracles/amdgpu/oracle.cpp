#include "oracles/amdgpu/oracle.h"

#include "oracles/amdgpu/arguments.h"
#include "oracles/amdgpu/stages.h"

namespace ravel::amdgpu {
namespace {

using namespace oracles;

class AmdgpuOracle final : public Oracle {
public:
  explicit AmdgpuOracle(llvm_ir::Toolchain toolchain) : toolchain_(std::move(toolchain)) {}

  std::string version() const override { return toolchain_.version(); }

  Settings draw(Choices& choices, Settings given) const override {
    return draw_target(choices, std::move(given), toolchain_.major());
  }

  ir::Limits limits(const Settings& /*settings*/) const override { return {.recursive_yields = false}; }

  Result<> admit(const Request& request) override {
    const Options options = read_options(request.settings, false);
    if (request.settings.at("flags").contains("-mcpu"))
      return error("flags= cannot hold -mcpu, since the emulator must know the chip; set cpu=");
    if (!request.settings.at("flags").empty() && knows(*options.target.chip))
      if (const auto admitted = llvm_ir::admit(toolchain_, options.codegen); !admitted)
        return error("flags={}: {}", request.settings.at("flags"), admitted.error().message);
    if (request.input.format == Format::Case)
      return refuse_file_settings(request.settings, {"kernel", "launch", "args"});
    const ArtifactPtr module = request.input.artifact();
    RAVEL_TRY(toolchain_.admit(*module, request.input.name));
    if (const auto functions = llvm_ir::signatures(*module))
      if (const auto calls = make_calls(*module, *functions, request.settings); !calls)
        return error("{}: {}", request.input.name, calls.error().message);
    return {};
  }

  OrOutcome<Plan> plan(const Request& request) override {
    const Input& input = request.input;
    Options options = read_options(request.settings, input.subject.program.functions.size() > 1);
    const Chip& chip = *options.target.chip;
    if (!knows(chip))
      return std::unexpected(skipped(fmt::format("{} does not know {}", version(), chip.name)));
    if (input.format == Format::Case)
      return make_plan(toolchain_, input, options, case_reference(request, machine_, chip));
    options.codegen.verify_passes = false;
    RAVEL_LET(reference, user_reference(request, machine_, chip));
    return make_plan(toolchain_, input, options, reference);
  }

private:
  bool knows(const Chip& chip) const { return chip.first_llvm <= toolchain_.major(); }

  llvm_ir::Toolchain toolchain_;
  Machine machine_;
};

} // namespace
} // namespace ravel::amdgpu

namespace ravel::oracles {

OracleInfo amdgpu_oracle() {
  return {
      .name = "amdgpu",
      .summary = "LLVM's AMDGPU pipelines and backend",
      .settings = amdgpu::setting_specs(),
      .formats = {Format::LlvmText, Format::LlvmBitcode},
      .open = [](const Tools& tools) -> Result<std::unique_ptr<Oracle>> {
        RAVEL_LET(toolchain, llvm_ir::Toolchain::open(tools.llvm));
        return std::make_unique<amdgpu::AmdgpuOracle>(std::move(toolchain));
      },
      .time_share = 8,
  };
}

} // namespace ravel::oracles

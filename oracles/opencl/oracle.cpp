#include "oracles/opencl/oracle.h"

#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/pass_inputs.h"
#include "oracles/amdgpu/each_entry.h"
#include "oracles/check.h"
#include "oracles/llvm/toolchain/backend.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/printed_modules.h"
#include "oracles/opencl/stages.h"
#include "oracles/reproducing/standing_alone.h"
#include "oracles/stages/case_stages.h"
#include "support/replace.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::opencl {
namespace {

using namespace oracles;

/// The kernel on which a Clang is tried. It needs the newest of the Clang builtins that Ravel's own OpenCL functions
/// are made of.
constexpr std::string_view trial_kernel =
    "kernel void test(global uint *out) { out[get_global_id(0)] = add_sat(*out, 1u); }";

/// The cures of `amdgpu` that can apply here. The others are for GlobalISel, wave intrinsics, indirect calls or a limit
/// on registers, none of which this oracle asks for.
std::vector<Cure> backend_cures() {
  constexpr std::string_view unused[] = {"callee-before-call",   "constant-reduction",    "dpp-in-reversed",
                                         "lds-in-callee",        "permute-across-halves", "scalar-phi",
                                         "scc-across-reduction", "spill-with-no-lanes",   "uniform-condition"};
  std::vector<Cure> cures = cures::of_amdgpu();
  std::erase_if(cures, [&](const Cure& cure) { return std::ranges::count(unused, cure.name) != 0; });
  return cures;
}

Options options_with(Settings given) { return read_options(with_fallbacks(std::move(given), setting_specs())); }

class OpenClOracle final : public Oracle, public cures::ShowsPassInputs {
public:
  OpenClOracle(const Clang& clang, const llvm_ir::Toolchain& toolchain, Release release, const Tools& tools)
      : release_(std::move(release)),
        build_{clang, toolchain, amdgpu::Machine(amdgpu::sgpr_read_hazards(release_)), tools.optional_targets} {}

  std::string version() const override { return "Clang " + release_.number; }
  Release release() const override { return release_; }
  CodeFiles code() const override { return code_behind({build_.clang.program(), "--version"}); }

  Result<> offers(const std::string& key, const std::string& value) const override {
    if (key != "cpu")
      return {};
    return build_.toolchain.ask_once("clang -mcpu=" + value, [&]() -> Result<> {
      const auto compiled = build_.clang.run({"\n"}, options_with({{key, value}}).words, Clang::Output::Unoptimized);
      if (!compiled && is_rejection(compiled.error()))
        return error("{} does not take cpu={}: {}", version(), value, compiled.error().message);
      return {};
    });
  }

  Settings draw(Choices& choices, Settings given) const override {
    return amdgpu::draw_chip(choices, std::move(given),
                             [this](const std::string& cpu) { return offers("cpu", cpu).has_value(); });
  }

  ir::Limits limits(const Settings& settings) const override {
    return with_chosen_lanes(with_lowered_yields(source::limits(source::Language::OpenCl), {{"frame", "values"}}),
                             settings);
  }

  Result<> admit(const Request& request) override {
    Compilation compilation(build_, request);
    if (const std::string& flags = request.settings.at("flags"); !flags.empty())
      if (const auto admitted = llvm_ir::admit(build_.toolchain, compilation.options.backend.codegen); !admitted)
        return error("flags={}: {}", flags, admitted.error().message);
    if (compilation.is_case())
      return refuse_file_settings(request.settings, {"kernel", "launch", "args"});
    RAVEL_TRY(refuse_includes(request.input.bytes, request.input.name));
    // A front end that crashes has a bug, which the check reports.
    const OrOutcome<std::string>& text = compilation.front_end(request.input.bytes);
    if (!text)
      return is_rejection(text.error()) ? error("{}", trim(text.error().detail)) : Result<>();
    RAVEL_TRY(refuse_assembly_includes(*text, request.input.name));
    const ArtifactPtr module = make_artifact(Format::LlvmText, *text);
    const Settings& settings = compilation.options.backend_settings;
    const auto kernels = amdgpu::kernel_entries(*module, settings);
    if (const auto calls =
            kernels ? amdgpu::admit_calls(*module, *kernels, settings) : std::unexpected(kernels.error());
        !calls && llvm_ir::parse(*module))
      return error("{}: {}", request.input.name, calls.error().message);
    return {};
  }

  OrOutcome<Plan> plan(const Request& request) override { return make_plan(build_, request); }

  std::vector<ArtifactPtr> inputs_of_pass(const Request& request, std::string_view pass) override {
    const Compilation compilation(build_, request);
    const OrOutcome<ArtifactPtr> source = compilation.is_case()
                                              ? run_until(make_plan(build_, request), request.input, "opencl")
                                              : request.input.artifact();
    if (!source)
      return {};
    std::vector<std::string> words = compilation.options.words;
    words.insert(words.end(), {"-mllvm", fmt::format("-print-before={}", pass), "-mllvm", "-print-module-scope"});
    const auto run = build_.clang.run(compilation.unit((*source)->bytes()), std::move(words), Clang::Output::Optimized);
    std::vector<ArtifactPtr> modules;
    if (run)
      for (const auto& printed : llvm_ir::printed_modules(run->errors).modules)
        modules.push_back(llvm_ir::module_artifact(std::string(printed.text)));
    return modules;
  }

private:
  Release release_;
  Build build_;
};

OrUnavailable<std::unique_ptr<Oracle>> open(const Tools& tools) {
  const std::string folder = tools.path("llvm");
  const Path program = Path(folder.empty() ? llvm_ir::Toolchain().tool_folders().front() : folder) / "clang";
  if (std::error_code absent; !exists(std::filesystem::symlink_status(program, absent)))
    return error("needs Clang, and there is no {}. Install the package clang-N beside llvm-N, or run 'scripts/get "
                 "llvm-23' and name its bin folder with --llvm",
                 program.string());
  const Options oldest = options_with({{"opt", "0"}});
  RAVEL_LET(toolchain, llvm_ir::open_with_backend(folder, "AMDGPU", oldest.backend.codegen));
  const Clang clang(toolchain, program);
  auto number = clang.release_number();
  if (!number)
    return broken({"its clang does not work. " + number.error().message});
  // Only the front end is tried. A backend that dies on this kernel has a bug, which a check must meet.
  if (const auto trial = clang.run(Unit::of_source(trial_kernel, "trial.cl"), oldest.words, Clang::Output::Unoptimized);
      !trial) {
    if (trial.error().message.contains("__builtin_"))
      return error("needs a newer Clang than {}: {}", *number, trial.error().message);
    return broken({"its clang cannot read a kernel of one line: " + trial.error().message});
  }
  return std::make_unique<OpenClOracle>(clang, toolchain, Release{"LLVM", *std::move(number)}, tools);
}

} // namespace
} // namespace ravel::opencl

namespace ravel::oracles {

OracleInfo opencl_oracle() {
  return {.name = "opencl",
          .summary = "OpenCL C through Clang's default pipeline for AMDGPU",
          .component = "AMDGPU from OpenCL C",
          .settings = opencl::setting_specs(),
          .formats = {Format::OpenCl},
          .open = opencl::open,
          .time_share = 3,
          .cures = opencl::backend_cures(),
          .shows_contrasts = true,
          .tools = common_tools({"llvm"}),
          .emits = {"amdgpu"},
          .emits_by_default = {"opencl"}};
}

} // namespace ravel::oracles

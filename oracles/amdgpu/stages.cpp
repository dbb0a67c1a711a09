#include "oracles/amdgpu/stages.h"

#include "oracles/amdgpu/backend_stage.h"
#include "oracles/amdgpu/reproducer.h"
#include "oracles/check.h"
#include "oracles/llvm/reproducing/tidy.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/llvm/toolchain/diagnostics.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/reproducing/script.h"
#include "oracles/stages/case_stages.h"
#include "support/replace.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using llvm_ir::module_artifact;
using llvm_ir::Toolchain;
using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::OrOutcome;
using oracles::Outcome;
using oracles::Owner;
using oracles::Stage;

// Before linking, the two modules travel as one text, in the format of LLVM's `split-file`.
constexpr std::string_view kernel_heading = ";--- kernel.ll\n";
constexpr std::string_view callees_heading = ";--- callees.ll\n";

ArtifactPtr join_modules(std::string_view kernel, std::string_view callees) {
  return oracles::make_artifact(oracles::Format::LlvmText,
                                fmt::format("{}{}{}{}", kernel_heading, kernel, callees_heading, callees));
}

std::array<ArtifactPtr, 2> split_modules(const Artifact& both) {
  const std::string text = both.bytes();
  const size_t middle = std::min(text.find(callees_heading), text.size());
  return {module_artifact(text.substr(0, middle)), module_artifact(text.substr(middle))};
}

OrOutcome<ArtifactPtr> link_modules(const Toolchain& toolchain, const Artifact& both) {
  const auto [kernel, callees] = split_modules(both);
  return toolchain.link(std::array<const Artifact*, 2>{kernel.get(), callees.get()});
}

/// Passes print their output and the next stage parses it, as in the reproducer's pipe. Otherwise the order of a
/// value's uses would differ, and with it the code.
OrOutcome<ArtifactPtr> run_passes(const Toolchain& toolchain, ArtifactPtr module, const llvm_ir::Passes& passes) {
  RAVEL_LET(output, toolchain.run(std::move(module), passes));
  return module_artifact(output->bytes());
}

/// Excuses LLVM's diagnostics in these stages. What LLVM refuses on another chip, or in a wrapper, is no fault of the
/// file's.
void excuse_diagnostics(std::span<Stage> stages) {
  for (Stage& stage : stages)
    stage.transform = [transform = std::move(stage.transform)](ArtifactPtr module) {
      auto output = transform(std::move(module));
      if (!output)
        output.error().bad_input = false;
      return output;
    };
}

class Planner {
public:
  Planner(const Toolchain& toolchain, const oracles::Request& request, Options options, Reference reference)
      : toolchain_(&toolchain), input_(&request.input), edits_(request.edits), options_(std::move(options)),
        reference_(std::move(reference)) {}

  /// The stages that Ravel owns, which lead from a case to LLVM IR.
  std::vector<Stage> front_stages() const {
    if (input_->format != oracles::Format::Case)
      return {};
    std::vector<Stage> stages{oracles::resume_stage(*input_, options_.frame)};
    if (options_.structured)
      stages.push_back(oracles::structured_stage(*input_));
    stages.push_back(is_split() ? split_emit_stage() : llvm_ir::emit_stage(*input_, options_.emit));
    return stages;
  }

  std::vector<Stage> stages() const {
    std::vector<Stage> stages = front_stages();
    if (is_split())
      stages.push_back(pre_link_stage());
    else if (options_.is_lto())
      stages.push_back(passes_stage("pre-link", options_.pre_link_passes()));
    if (options_.pipeline != Pipeline::Backend)
      stages.push_back(passes_stage(options_.is_lto() ? "post-link" : "optimized", options_.last_passes()));
    stages.push_back(backend_stage(*toolchain_, options_, reference_, edits_,
                                   input_->format == oracles::Format::Case ? Telling::Cause : Telling::Symptom));
    if (input_->format != oracles::Format::Case)
      llvm_ir::take_diagnostics_for_bad_input(stages);
    if (options_.only == Only::Run)
      excuse_diagnostics(stages);
    return stages;
  }

  OrOutcome<oracles::Reproducer> reproducer(Machine& machine, const oracles::Circumstances& circumstances) const {
    std::string module = without_comments(input_->bytes, oracles::Format::LlvmText);
    if (input_->format == oracles::Format::Case) {
      RAVEL_LET(emitted, oracles::run_until({.stages = front_stages()}, *input_, "llvm"));
      module = emitted->bytes();
    } else if (input_->format == oracles::Format::LlvmBitcode) {
      RAVEL_LET(parsed, llvm_ir::parse(*input_->artifact()));
      module = parsed->text();
    }
    const auto backend_input = [this]() -> OrOutcome<ArtifactPtr> {
      oracles::Plan before{stages()};
      before.stages.pop_back();
      return before.stages.empty() ? input_->artifact() : run_until(before, *input_, before.stages.back().name);
    };
    const bool defined = input_->format == oracles::Format::Case || (circumstances.thorough && vet().passed());
    return make_reproducer({*toolchain_, options_, reference_, machine, module, is_split(), defined, backend_input},
                           circumstances);
  }

  std::vector<oracles::Standalone> leaner(const oracles::Settings& settings) const {
    if (input_->format != oracles::Format::Case)
      return llvm_ir::tidier({input_->file(), settings}, llvm_ir::kernel_name);
    oracles::Plan lowering{front_stages()};
    lowering.stages.pop_back();
    const auto lowered = run_until(lowering, *input_, lowering.stages.back().name);
    if (!lowered)
      return {};
    const ir::Case& subject = oracles::as_case(**lowered);
    const auto emit = [&](pipeline::PlainOutput* plain) {
      const std::string module = llvm_ir::emit(subject, options_.emit, plain);
      return plain != nullptr ? replace_all(module, "%trace", "%output") : module;
    };
    return lean_kernels(subject, oracles::Format::LlvmText, emit, settings);
  }

  Outcome vet() const {
    const ArtifactPtr module = input_->artifact();
    const Outcome valid = Toolchain().verify(*module);
    return valid.passed() ? reference_.evaluate(*module) : valid;
  }

private:
  /// A user's file is one module, and goes through both halves of link-time optimisation alone.
  bool is_split() const { return options_.is_lto() && input_->format == oracles::Format::Case; }

  Stage split_emit_stage() const {
    return {
        .name = "llvm",
        .transform = [emit = options_.emit](const ArtifactPtr& lowered) -> OrOutcome<ArtifactPtr> {
          const auto part = [&](llvm_ir::Part which) {
            llvm_ir::EmitOptions options = emit;
            options.part = which;
            return llvm_ir::emit(oracles::as_case(*lowered), options);
          };
          return join_modules(part(llvm_ir::Part::Kernel), part(llvm_ir::Part::Callees));
        },
        .verify =
            [](const Artifact& both) {
              const auto [kernel, callees] = split_modules(both);
              const Outcome verified = Toolchain().verify(*kernel);
              return verified.passed() ? Toolchain().verify(*callees) : verified;
            },
        .evaluate =
            [evaluate = reference_.evaluate](const Artifact& both) {
              const auto linked = link_modules(Toolchain(), both);
              return linked ? evaluate(**linked) : linked.error();
            },
    };
  }

  /// Optimises each module alone, and links them.
  Stage pre_link_stage() const {
    return {
        .name = "pre-link",
        .owner = Owner::Target,
        .transform = [toolchain = toolchain_,
                      passes = options_.pre_link_passes()](const ArtifactPtr& both) -> OrOutcome<ArtifactPtr> {
          std::array<ArtifactPtr, 2> modules = split_modules(*both);
          RAVEL_LET(kernel, toolchain->run(std::move(modules[0]), passes));
          RAVEL_LET(callees, toolchain->run(std::move(modules[1]), passes));
          RAVEL_LET(linked, toolchain->link(std::array<const Artifact*, 2>{kernel.get(), callees.get()}));
          return module_artifact(linked->bytes());
        },
        .evaluate = reference_.evaluate,
    };
  }

  Stage passes_stage(std::string name, llvm_ir::Passes passes) const {
    return {
        .name = std::move(name),
        .owner = Owner::Target,
        .transform = [toolchain = toolchain_, passes = std::move(passes)](
                         ArtifactPtr module) { return run_passes(*toolchain, std::move(module), passes); },
        .evaluate = reference_.evaluate,
    };
  }

  const Toolchain* toolchain_;
  const oracles::Input* input_;
  std::span<const oracles::PassEdit> edits_;
  Options options_;
  Reference reference_;
};

} // namespace

oracles::Plan make_plan(const Toolchain& toolchain, const oracles::Request& request, const Options& options,
                        const Reference& reference, Machine& machine) {
  const Planner planner(toolchain, request, options, reference);
  return {
      .stages = planner.stages(),
      .execution = {"emulator", Owner::Ravel,
                    [execute = reference.execute](const Artifact& object) { return execute(object.bytes(), true); }},
      .reproducer = [planner,
                     &machine](const oracles::Circumstances& asked) { return planner.reproducer(machine, asked); },
      .leaner = [planner, &request](uint32_t /*lane*/) { return planner.leaner(request.settings); },
      .vet = [planner] { return planner.vet(); },
  };
}

} // namespace ravel::amdgpu

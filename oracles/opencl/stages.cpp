#include "oracles/opencl/stages.h"

#include "oracles/amdgpu/backend_stage.h"
#include "oracles/amdgpu/reproducer.h"
#include "oracles/check.h"
#include "oracles/llvm/toolchain/diagnostics.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/opencl/blame.h"
#include "oracles/opencl/reproducer.h"
#include "oracles/reproducing/script.h"
#include "oracles/stages/case_stages.h"

namespace ravel::opencl {
namespace {

using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::Format;
using oracles::OrOutcome;
using oracles::Outcome;
using oracles::Owner;
using oracles::Stage;
using Shared = std::shared_ptr<Compilation>;

/// The IR at one point of a unit's way through Clang. It is made when it is first needed.
class ModuleOfUnit final : public llvm_ir::ModuleArtifact {
public:
  ModuleOfUnit(Unit made_of, std::function<OrOutcome<std::string>()> make)
      : unit(std::move(made_of)), make_(std::move(make)) {}

  std::string bytes() const override { return module() ? (*module())->bytes() : ""; }
  OrOutcome<std::shared_ptr<llvm_ir::Parsed>> parsed() const override {
    return module() ? (*module())->parsed() : std::unexpected(module().error());
  }

  const Unit unit;

private:
  using Made = OrOutcome<std::unique_ptr<ModuleArtifact>>;

  const Made& module() const {
    if (!made_) {
      auto text = make_();
      made_ = text ? Made(llvm_ir::module_artifact(*std::move(text))) : std::unexpected(std::move(text).error());
    }
    return *made_;
  }

  std::function<OrOutcome<std::string>()> make_;
  mutable std::optional<Made> made_;
};

Unit unit_behind(const Artifact& module) {
  const auto* staged = dynamic_cast<const ModuleOfUnit*>(&module);
  return staged != nullptr ? staged->unit : Unit{module.bytes(), false};
}

/// A code object, which compiles its unit again if it is asked for assembly.
class CodeObject final : public Artifact {
public:
  CodeObject(std::string object, Shared compilation, Unit unit)
      : object_(std::move(object)), compilation_(std::move(compilation)), unit_(std::move(unit)) {}

  Format format() const override { return Format::Object; }
  std::string bytes() const override { return object_; }
  std::string text() const override {
    auto assembly = compilation_->compile(unit_, Clang::Output::Assembly);
    return assembly ? *std::move(assembly) : fmt::format("; no assembly: {}\n", assembly.error().message);
  }

private:
  std::string object_;
  Shared compilation_;
  Unit unit_;
};

std::string emit(const Compilation& compilation, const ir::Case& lowered, pipeline::PlainOutput* plain) {
  return source::emit(lowered, {source::Language::OpenCl, compilation.options.style, plain});
}

/// The stages that Ravel owns, which lead from a case to the source.
std::vector<Stage> own_stages(const Shared& compilation) {
  if (!compilation->is_case())
    return {};
  return {oracles::resume_stage(compilation->request.input, resume::Storage::Values),
          {.name = "opencl",
           .transform = [compilation](const ArtifactPtr& lowered) -> OrOutcome<ArtifactPtr> {
             return make_artifact(Format::OpenCl, emit(*compilation, oracles::as_case(*lowered), nullptr));
           },
           .evaluate = [compilation](const Artifact& source) { return judge_source(*compilation, source.bytes()); }}};
}

oracles::Judge judge_of_modules(const Shared& compilation) {
  return [compilation](const Artifact& module) { return compilation->evaluate(module); };
}

Outcome as_rejected_case(const Outcome& rejection) {
  Outcome own = oracles::internal("Clang rejects Ravel's source: " + rejection.message, rejection.detail);
  own.blame = "opencl";
  return own;
}

Stage front_end_stage(const Shared& compilation) {
  Stage stage{
      .name = "clang",
      .owner = Owner::Target,
      .transform = [compilation](const ArtifactPtr& source) -> OrOutcome<ArtifactPtr> {
        const OrOutcome<std::string>& module = compilation->front_end(source->bytes());
        if (!module)
          return std::unexpected(compilation->is_case() && is_rejection(module.error())
                                     ? as_rejected_case(module.error())
                                     : module.error());
        return std::make_unique<ModuleOfUnit>(compilation->unit(source->bytes()), [module] { return module; });
      },
      .evaluate = judge_of_modules(compilation),
  };
  // A file's reference is this very IR, so there is nothing to compare the IR with.
  if (!compilation->is_case())
    return stage;
  stage.verify = stage.evaluate;
  // No source excuses a crash or a hang. Wrong IR counts against Clang only if the source is known to be right.
  stage.narrow = [compilation](const ArtifactPtr& source, const Outcome& failure) {
    const Outcome judged = failure.kind == oracles::Kind::Crash || failure.timed_out
                               ? oracles::pass()
                               : judge_source(*compilation, source->bytes());
    return judged.passed() ? failure : oracles::undecided(judged.message, judged.detail);
  };
  return stage;
}

Stage optimizer_stage(const Shared& compilation) {
  return {
      .name = "optimized",
      .owner = Owner::Target,
      .transform = [compilation](const ArtifactPtr& module) -> OrOutcome<ArtifactPtr> {
        const Unit unit = unit_behind(*module);
        return std::make_unique<ModuleOfUnit>(
            unit, [compilation, unit] { return compilation->compile(unit, Clang::Output::Optimized); });
      },
      .evaluate = judge_of_modules(compilation),
      .narrow =
          [compilation](const ArtifactPtr& module, const Outcome& failure) {
            return blame_optimizer(*compilation, unit_behind(*module), failure);
          },
  };
}

/// The same backend outside Clang, where it can be stopped, edited and bisected.
Stage outside_clang(const Compilation& compilation, amdgpu::Telling telling) {
  return backend_stage(compilation.build.toolchain, compilation.options.backend, compilation.reference,
                       compilation.request.edits, telling);
}

OrOutcome<ArtifactPtr> generate_code(const Shared& compilation, const Artifact& module) {
  const auto* staged = dynamic_cast<const ModuleOfUnit*>(&module);
  // A cure that edits a pass's input is evidence only if the failure shows outside Clang without it.
  if (staged == nullptr || (!compilation->request.edits.empty() && fails_outside_clang(*compilation, module.bytes())))
    return outside_clang(*compilation, amdgpu::Telling::Symptom).transform(llvm_ir::module_artifact(module.bytes()));
  auto object = compilation->compile(staged->unit, Clang::Output::Object);
  if (!object)
    return std::unexpected(excuse_limits(std::move(object).error(), compilation->options.backend));
  return std::make_unique<CodeObject>(*std::move(object), compilation, staged->unit);
}

Stage codegen_stage(const Shared& compilation) {
  return {
      .name = "amdgpu",
      .owner = Owner::Target,
      .transform = [compilation](const ArtifactPtr& module) { return generate_code(compilation, *module); },
      .narrow = [compilation](const ArtifactPtr& module, const Outcome& failure) -> std::optional<Outcome> {
        // Clang does not verify between passes, so a crash may come of invalid IR, which is then the finding.
        const bool ran = oracles::shows_in_running(failure);
        if (ran && !fails_outside_clang(*compilation, module->bytes()))
          return std::nullopt;
        return outside_clang(*compilation, ran ? amdgpu::Telling::Symptom : amdgpu::Telling::Cause)
            .narrow(llvm_ir::module_artifact(module->bytes()), failure);
      },
  };
}

OrOutcome<std::string> source_of(const Shared& compilation) {
  const oracles::Input& input = compilation->request.input;
  if (!compilation->is_case())
    return without_comments(input.bytes, Format::OpenCl);
  RAVEL_LET(source, oracles::run_until({own_stages(compilation)}, input, "opencl"));
  return source->bytes();
}

std::vector<oracles::Standalone> leaner(const Shared& compilation) {
  const auto lowered = oracles::run_until({own_stages(compilation)}, compilation->request.input, "resume");
  if (!lowered)
    return {};
  const ir::Case& subject = oracles::as_case(**lowered);
  return amdgpu::lean_kernels(
      subject, Format::OpenCl, [&](pipeline::PlainOutput* plain) { return emit(*compilation, subject, plain); },
      compilation->request.settings);
}

} // namespace

oracles::Plan make_plan(Build& build, const oracles::Request& request) {
  const auto compilation = std::make_shared<Compilation>(build, request);
  std::vector<Stage> stages = own_stages(compilation);
  stages.insert(stages.end(), {front_end_stage(compilation), optimizer_stage(compilation), codegen_stage(compilation)});
  if (!compilation->is_case())
    llvm_ir::take_diagnostics_for_bad_input(stages);
  return {
      .stages = std::move(stages),
      .execution = {"emulator", Owner::Ravel,
                    [compilation](const Artifact& object) {
                      return compilation->reference.execute(object.bytes(), true);
                    }},
      .reproducer = [compilation](const oracles::Circumstances& circumstances) -> OrOutcome<oracles::Reproducer> {
        RAVEL_LET(source, source_of(compilation));
        return make_reproducer(*compilation, source, circumstances);
      },
      .leaner = [compilation](uint32_t /*lane*/) { return leaner(compilation); },
      .vet = [compilation] { return compilation->vet(); },
  };
}

} // namespace ravel::opencl

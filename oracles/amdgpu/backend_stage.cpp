#include "oracles/amdgpu/backend_stage.h"

#include "oracles/activity.h"
#include "oracles/amdgpu/backend_blame.h"
#include "oracles/amdgpu/cures/assembly.h"
#include "oracles/amdgpu/refining.h"
#include "oracles/llvm/toolchain/module.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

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

/// A code object, which compiles its module again if it is asked for assembly.
class CodeObject final : public Artifact {
public:
  CodeObject(std::string object, Toolchain toolchain, std::string module, llvm_ir::Codegen codegen)
      : object_(std::move(object)), toolchain_(std::move(toolchain)), module_(std::move(module)),
        codegen_(std::move(codegen)) {
    codegen_.output = llvm_ir::Codegen::Output::Assembly;
  }

  oracles::Format format() const override { return oracles::Format::Object; }
  std::string bytes() const override { return object_; }
  std::string text() const override {
    const oracles::Activity activity(Owner::Target, "amdgpu");
    auto assembly = llvm_ir::generate_code(toolchain_, module_artifact(module_), codegen_);
    return assembly ? *std::move(assembly) : fmt::format("; no assembly: {}\n", assembly.error().message);
  }

private:
  std::string object_;
  Toolchain toolchain_;
  std::string module_;
  llvm_ir::Codegen codegen_;
};

/// `llc` names no pass when GlobalISel gives up, or the printer refuses an instruction. This fills in the name that the
/// same failure gets with the linked library.
Outcome blame_refusal(Outcome failure) {
  for (const auto& [words, pass] : {std::pair("unable to translate", "irtranslator"),
                                    {"unable to legalize", "legalizer"},
                                    {"unable to map instruction", "regbankselect"},
                                    {"AMDGPU RegBankLegalize", "amdgpu-regbanklegalize"},
                                    {"cannot select: ", "instruction-select"},
                                    {"Illegal instruction detected", "amdgpu-asm-printer"}})
    if (failure.blame.empty() && failure.message.contains(words))
      failure.blame = pass;
  return failure;
}

Outcome as_symptom(Outcome symptom, const Outcome& cause) {
  symptom.blame = cause.blame;
  symptom.exact_blame = cause.exact_blame;
  if (cause.blame.empty())
    symptom.detail = cause.detail;
  else if (cause.detail != symptom.detail)
    symptom.detail += fmt::format("\nthe IR is already wrong after {}: {}", cause.blame, cause.message);
  return symptom;
}

/// The module and the options from which code generation starts.
struct Start {
  ArtifactPtr module;
  llvm_ir::Codegen codegen;
};

/// Runs the backend up to each pass whose input an edit changes. The rest of the backend then starts from the edited
/// module.
OrOutcome<Start> edited_start(const Toolchain& toolchain, Start start, std::span<const oracles::PassEdit> edits) {
  // The passes that cures edit, in the order in which they run.
  for (const char* pass : {"amdgpu-promote-alloca", "amdgpu-unify-divergent-exit-nodes", "fix-irreducible",
                           "structurizecfg", "amdgpu-annotate-uniform", "si-annotate-control-flow"}) {
    if (std::ranges::count(edits, pass, &oracles::PassEdit::pass) == 0)
      continue;
    // O0 lacks this pass, so a run up to it would go on through the whole backend, without the later edits.
    if (start.codegen.level == 0 && std::string_view(pass) == "amdgpu-promote-alloca")
      continue;
    RAVEL_LET(input, input_of_pass(toolchain, start.module->bytes(), start.codegen, pass));
    const oracles::Activity activity(Owner::Ravel, "cure");
    for (const oracles::PassEdit& edit : edits)
      if (ArtifactPtr changed = edit.pass == pass ? edit.before(*input) : nullptr) {
        input = std::move(changed);
        start.module = module_artifact(input->bytes());
        start.codegen.start_before = pass;
      }
  }
  return start;
}

/// Applies the edits to the assembly. If any changes it, the result is a module that holds only that assembly, so that
/// the build under test assembles its own syntax.
std::optional<Start> edited_assembly(const CodeObject& code, const llvm_ir::Codegen& codegen,
                                     std::span<const oracles::PassEdit> edits) {
  if (std::ranges::count(edits, cures::assembler_pass, &oracles::PassEdit::pass) == 0)
    return std::nullopt;
  const std::string original = code.text();
  const oracles::Activity activity(Owner::Ravel, "cure");
  ArtifactPtr assembly = oracles::make_artifact(oracles::Format::Object, original);
  for (const oracles::PassEdit& edit : edits)
    if (ArtifactPtr changed = edit.pass == cures::assembler_pass ? edit.before(*assembly) : nullptr)
      assembly = std::move(changed);
  if (assembly->bytes() == original)
    return std::nullopt;
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printEscapedString(assembly->bytes(), out);
  Start start{module_artifact(fmt::format("module asm \"{}\"\n", escaped)), codegen};
  start.codegen.start_before.clear();
  return start;
}

OrOutcome<std::unique_ptr<CodeObject>> compile(const Toolchain& toolchain, Start start) {
  std::string source = start.module->bytes();
  RAVEL_LET(object, llvm_ir::generate_code(toolchain, std::move(start.module), start.codegen));
  return std::make_unique<CodeObject>(std::move(object), toolchain, std::move(source), std::move(start.codegen));
}

} // namespace

Outcome excuse_limits(Outcome failure, const Options& options) {
  if (failure.message.contains("stack frame size") && failure.message.contains("exceeds limit"))
    return oracles::skipped("the stack frame is larger than the chip allows");
  if (!options.emit.kernel_attributes.empty() &&
      (failure.message.contains("ran out of registers") || failure.message.contains("no registers from class")))
    return oracles::skipped("the kernel needs more registers than registers=few leaves");
  return failure;
}

Stage backend_stage(const Toolchain& toolchain, const Options& options, const Reference& reference,
                    std::span<const oracles::PassEdit> edits, Telling telling) {
  // From `si-annotate-control-flow` on, the IR uses the whole wave's lane masks, which no single lane can evaluate.
  const llvm_ir::CodegenJudges judges{
      with_refinements(reference.evaluate), "si-annotate-control-flow",
      [execute = reference.execute](const std::string& object) { return execute(object, false); }};
  return {
      .name = "amdgpu",
      .owner = Owner::Target,
      .transform = [toolchain = &toolchain, options, edits](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
        RAVEL_LET(start, edited_start(*toolchain, {std::move(module), options.codegen}, edits));
        auto code = compile(*toolchain, std::move(start));
        if (!code)
          return std::unexpected(excuse_limits(blame_refusal(std::move(code).error()), options));
        if (auto edited = edited_assembly(**code, options.codegen, edits))
          code = compile(*toolchain, *std::move(edited));
        if (!code)
          return std::unexpected(oracles::undecided("the edited assembly cannot be assembled", code.error().message));
        return *std::move(code);
      },
      .narrow =
          [toolchain = &toolchain, codegen = options.codegen, judges, edits, telling](ArtifactPtr module,
                                                                                      const Outcome& failure) {
            const auto start = edited_start(*toolchain, {std::move(module), codegen}, edits);
            const auto cause = start
                                   ? blame_backend(*toolchain, start->module->bytes(), start->codegen, failure, judges)
                                   : std::nullopt;
            return telling == Telling::Cause || !cause ? cause : as_symptom(failure, *cause);
          },
  };
}

} // namespace ravel::amdgpu

#include "oracles/llvm/spirv/verdict.h"

#include "oracles/llvm/toolchain/codegen_blame.h"
#include "oracles/spirv/tools/stages.h"

namespace ravel::llvm_spirv {

using oracles::Artifact;
using oracles::Outcome;

Outcome validate(const Artifact& output, const spirv::Toolchain& tools) {
  return spirv::validate_output(output, tools, fmt::format("vulkan{}", vulkan_version));
}

std::optional<Outcome> narrow(const llvm_ir::Toolchain& llvm, const spirv::Toolchain& tools,
                              const llvm_ir::Codegen& codegen, const Artifact& module, const Reference& reference,
                              const Outcome& failure) {
  const llvm_ir::CodegenJudges judges{
      .evaluate = reference.of_ir,
      .opaque_pass = "emit-intrinsics",
      .execute =
          [&](const std::string& bytes) {
            const oracles::ArtifactPtr output = spirv::make_module_artifact(bytes);
            const Outcome validated = validate(*output, tools);
            return validated.passed() ? reference.of_module(*output) : validated;
          },
      .judges_validity = codegen.level != 0 && !failure.facts.rule.empty(),
  };
  auto narrowed = narrow_codegen(llvm, module.bytes(), codegen, failure, judges);
  if (!narrowed && !failure.facts.rule.empty()) {
    // The structurizer is blamed because no other pass writes a merge declaration. The blame is not exact, since a
    // later pass may spoil one.
    narrowed = failure;
    narrowed->blame = "spirv-structurizer";
    narrowed->exact_blame = false;
  }
  return narrowed;
}

} // namespace ravel::llvm_spirv

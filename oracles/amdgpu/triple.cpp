#include "oracles/amdgpu/triple.h"

#include "oracles/amdgpu/chip_names.h"
#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/wrapper.h"
#include "oracles/llvm/evaluator/queries.h"
#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace ravel::amdgpu {

oracles::OrOutcome<OwnTarget> read_own_target(const oracles::Artifact& module) {
  RAVEL_LET(parsed, llvm_ir::parse(module));
  OwnTarget own{.triple = llvm::Triple(parsed->module().getTargetTriple()).str()};
  for (const llvm::Function& function : parsed->module()) {
    if (function.isDeclaration())
      continue;
    const std::string cpu = function.getFnAttribute("target-cpu").getValueAsString().str();
    if (!llvm::is_contained(own.cpus, cpu))
      own.cpus.push_back(cpu);
    if (function.getFnAttribute("target-features").getValueAsString().contains("+wavefrontsize64"))
      own.wide_cpus.insert(cpu);
    own.has_shaders |= is_shader(function) || function.getCallingConv() == llvm::CallingConv::AMDGPU_Gfx;
    own.has_kernels |= llvm_ir::is_amdgpu_kernel(function);
  }
  return own;
}

std::string usual_triple(const OwnTarget& own) {
  return !own.triple.empty() ? own.triple : std::string(own.has_shaders ? "amdgcn--" : amdgpu_triple);
}

Result<std::string> spell_triple(const llvm_ir::Toolchain& toolchain, const std::string& triple, std::string_view cpu) {
  if (!is_amdgpu_triple(triple))
    return error("its triple, {}, is not AMDGPU's; remove that line, or change it to {}", triple, amdgpu_triple);
  // Since LLVM 23 the architecture can name a chip. An older build learns that from `cpu=`, which wins in any case.
  if (!triple.starts_with("amdgpu") || (cpu.starts_with(chip_prefix_in_triple(triple)) &&
                                        admit(toolchain, llvm_ir::Codegen{.target = {triple}, .level = 0})))
    return triple;
  return "amdgcn" + triple.substr(std::min(triple.find('-'), triple.size()));
}

bool is_amdgpu_triple(std::string_view triple) {
  const std::string_view architecture = triple.substr(0, triple.find('-'));
  return (architecture == "amdgcn" || architecture == "r600" || architecture.starts_with("amdgpu")) &&
         triple.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") == std::string_view::npos;
}

bool is_for_hsa(const std::string& triple) {
  return !triple.starts_with("r600") && llvm::Triple(llvm::Triple::normalize(triple)).getOS() == llvm::Triple::AMDHSA;
}

} // namespace ravel::amdgpu

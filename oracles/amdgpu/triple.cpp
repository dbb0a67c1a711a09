#include "oracles/amdgpu/triple.h"

#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace ravel::amdgpu {
namespace {

bool is_shader(const llvm::Function& function) {
  using namespace llvm::CallingConv;
  return !function.isDeclaration() &&
         llvm::is_contained({AMDGPU_VS, AMDGPU_HS, AMDGPU_GS, AMDGPU_PS, AMDGPU_CS, AMDGPU_ES, AMDGPU_LS,
                             AMDGPU_CS_Chain, AMDGPU_CS_ChainPreserve},
                            function.getCallingConv());
}

} // namespace

Result<std::string> triple_for(const llvm_ir::Toolchain& toolchain, const oracles::Artifact& module) {
  // Whoever reads the module next says why it does not parse.
  const auto parsed = llvm_ir::parse(module);
  if (!parsed)
    return std::string(amdgpu_triple);
  const llvm::Triple own((*parsed)->module().getTargetTriple());
  if (own.str().empty())
    return std::string(llvm::any_of((*parsed)->module(), is_shader) ? "amdgcn--" : amdgpu_triple);
  if (own.getArchName() == "amdgcn")
    return own.str();
  if (!own.getArchName().starts_with("amdgpu"))
    return error("its triple, {}, is not AMDGPU's; remove that line, or change it to {}", own.str(), amdgpu_triple);
  // Since LLVM 23 the architecture can name a chip. An older build learns that from `cpu=`.
  if (admit(toolchain, llvm_ir::Codegen{.target = {own.str()}, .level = 0}))
    return own.str();
  return "amdgcn" + own.str().substr(own.getArchName().size());
}

bool is_for_hsa(const std::string& triple) {
  return llvm::Triple(llvm::Triple::normalize(triple)).getOS() == llvm::Triple::AMDHSA;
}

} // namespace ravel::amdgpu

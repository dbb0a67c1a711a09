#include "oracles/amdgpu/demands.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace ravel::amdgpu {

Result<> Demands::allow(std::string_view cpu) const {
  if (constexpr std::string_view prefix = "amdgpu"; architecture.starts_with(prefix)) {
    std::string named = "gfx" + architecture.substr(prefix.size());
    std::erase(named, '.');
    if (!cpu.starts_with(named))
      return error("its triple is for {}, and not for cpu={}; set cpu= to match", named, cpu);
  }
  for (const std::string& named : cpus)
    if (named != cpu)
      return error(R"(the attribute "target-cpu"="{0}" would override cpu={1}; remove it, or set cpu={0})", named, cpu);
  return {};
}

oracles::OrOutcome<Demands> read_demands(const oracles::Artifact& module, const std::string& kernel) {
  RAVEL_LET(parsed, llvm_ir::parse(module));
  const llvm::Function& entry = *parsed->module().getFunction(kernel);
  Demands demands{.architecture = llvm::Triple(parsed->module().getTargetTriple()).getArchName().str(),
                  .launch = llvm_ir::read_launch_demands(entry)};
  for (const llvm::Function& function : parsed->module())
    if (const llvm::StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
        !cpu.empty() && !function.isDeclaration())
      demands.cpus.push_back(cpu.str());
  return demands;
}

} // namespace ravel::amdgpu

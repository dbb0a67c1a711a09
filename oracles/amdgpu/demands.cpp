#include "oracles/amdgpu/demands.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include <set>

namespace ravel::amdgpu {
namespace {

/// The wave size that the features ask for, if any. It is 0 if they ask for both.
std::optional<uint32_t> wave_size_in(std::string_view features) {
  const bool narrow = features.contains("+wavefrontsize32");
  const bool wide = features.contains("+wavefrontsize64");
  if (!narrow && !wide)
    return std::nullopt;
  return narrow && wide ? 0 : narrow ? 32 : 64;
}

} // namespace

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

uint32_t Demands::wave_size(const Chip& chip, std::string_view more_features) const {
  // `llc` adds its features to a function's own, whereas the linked library takes only the function's.
  const uint32_t usual = chip.has_wave32() ? 32 : 64;
  const auto asked = wave_size_in(more_features);
  std::set<uint32_t> sizes;
  if (asked || features.empty())
    sizes.insert(asked.value_or(usual));
  for (const std::string& own : features)
    sizes.insert(wave_size_in(own).value_or(usual));
  return sizes.size() == 1 && *sizes.begin() >= usual ? *sizes.begin() : 0;
}

oracles::OrOutcome<Demands> read_demands(const oracles::Artifact& module, const std::string& kernel) {
  RAVEL_LET(parsed, llvm_ir::parse(module));
  const llvm::Function& entry = *parsed->module().getFunction(kernel);
  Demands demands{.architecture = llvm::Triple(parsed->module().getTargetTriple()).getArchName().str(),
                  .launch = llvm_ir::read_launch_demands(entry)};
  for (const llvm::Function& function : parsed->module()) {
    if (function.isDeclaration())
      continue;
    if (const llvm::StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString(); !cpu.empty())
      demands.cpus.push_back(cpu.str());
    if (function.hasFnAttribute("target-features"))
      demands.features.push_back(function.getFnAttribute("target-features").getValueAsString().str());
  }
  return demands;
}

} // namespace ravel::amdgpu

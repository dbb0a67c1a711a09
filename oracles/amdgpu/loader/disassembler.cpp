#include "oracles/amdgpu/loader/disassembler.h"

#include "oracles/llvm/toolchain/target_machine.h"
#include "support/assert.h"
#include "support/text.h"

#include <llvm-c/Disassembler.h>

namespace ravel::amdgpu {

std::string wave_features(Target target) {
  return target.chip->has_wave32() && target.lanes == 64 ? "+wavefrontsize64" : "";
}

Disassembler make_disassembler(Target target) {
  llvm_ir::initialize_targets();
  const std::string features = target.lanes == 64 ? "+wavefrontsize64" : "+wavefrontsize32";
  const std::shared_ptr<void> context(LLVMCreateDisasmCPUFeatures(std::string(amdgpu_triple).c_str(),
                                                                  std::string(target.chip->name).c_str(),
                                                                  features.c_str(), nullptr, 0, nullptr, nullptr),
                                      LLVMDisasmDispose);
  RAVEL_ASSERT(context != nullptr);
  return [context](std::string_view bytes) -> std::optional<Disassembled> {
    std::array<uint8_t, 20> window{};
    const size_t available = bytes.copy(reinterpret_cast<char*>(window.data()), window.size());
    std::array<char, 256> text{};
    const size_t size = LLVMDisasmInstruction(context.get(), window.data(), available, 0, text.data(), text.size());
    if (size == 0)
      return std::nullopt;
    const std::string_view line = text.data();
    return Disassembled{std::string(trim(line.substr(0, line.find(';')))), static_cast<uint32_t>(size)};
  };
}

} // namespace ravel::amdgpu

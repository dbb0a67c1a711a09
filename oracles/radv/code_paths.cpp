#include "oracles/radv/code_paths.h"

namespace ravel::radv {

using amdgpu::HazardFacts;

Code decode(const amdgpu::Kernel& kernel, amdgpu::Decoder& decoder) {
  Code code;
  const std::string_view bytes = std::string_view(kernel.image).substr(0, kernel.code_bytes);
  for (uint64_t offset = 0; offset < bytes.size();) {
    const amdgpu::Instruction* instruction = decoder.at(bytes.substr(offset));
    if (instruction != nullptr && instruction->execute != nullptr)
      code[offset] = instruction;
    offset += instruction != nullptr ? instruction->size : 4;
  }
  return code;
}

std::vector<uint64_t> successors(uint64_t offset, const amdgpu::Instruction& instruction) {
  const uint64_t next = offset + instruction.size;
  if (instruction.hazards.is(HazardFacts::Jumps) || instruction.text.starts_with("s_endpgm"))
    return {};
  if (!instruction.hazards.is(HazardFacts::Branches))
    return {next};
  const uint64_t target = next + (4 * static_cast<uint64_t>(static_cast<int16_t>(instruction.operands[0].value)));
  return instruction.text.starts_with("s_branch") ? std::vector{target} : std::vector{next, target};
}

} // namespace ravel::radv

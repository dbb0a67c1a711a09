#include "oracles/emulator/kernel.h"

#include <fmt/core.h>

namespace ravel::amdgpu {

std::string Kernel::place(uint64_t offset) const {
  auto function = functions.upper_bound(offset);
  if (function == functions.begin())
    return fmt::format("{:#x}", offset);
  --function;
  return fmt::format("{}+{:#x}", function->second, offset - function->first);
}

} // namespace ravel::amdgpu

// What a runtime tells an HSA kernel about its launch. The IR evaluator and the emulator both take it from here, since
// a kernel that reads it must get the same answer from both. LLVM's AMDGPUUsage gives the layouts.
#pragma once

#include "ir/case.h"

#include <cstdint>
#include <vector>

namespace ravel::amdgpu {

/// A little-endian number that the launch settles. A byte that no field covers is the runtime's own affair.
struct LaunchField {
  uint32_t offset = 0;
  uint32_t bytes = 0;
  uint64_t value = 0;
};

constexpr uint32_t hidden_argument_bytes = 256;
constexpr uint32_t dispatch_packet_bytes = 64;
/// What a kernel gets for LDS whose size the launch sets.
constexpr uint32_t dynamic_lds_bytes = 32'768;

/// Where the hidden arguments start, after so many bytes of the kernel's own.
constexpr uint64_t hidden_arguments_offset(uint64_t explicit_bytes) { return (explicit_bytes + 7) / 8 * 8; }

/// As code objects have had them since version 5.
std::vector<LaunchField> hidden_argument_fields(const ir::Launch& launch);
std::vector<LaunchField> dispatch_packet_fields(const ir::Launch& launch);

} // namespace ravel::amdgpu

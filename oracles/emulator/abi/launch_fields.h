// What a runtime tells an HSA kernel about its launch. The IR evaluator and the emulator both take it from here, since
// a kernel that reads it must get the same answer from both. LLVM's AMDGPUUsage gives the layouts.
#pragma once

#include "ir/case.h"

#include <cstdint>
#include <vector>

namespace ravel::amdgpu {

/// A little-endian number whose value the launch determines. A byte that no field covers is the runtime's own affair.
struct LaunchField {
  uint32_t offset = 0;
  uint32_t bytes = 0;
  uint64_t value = 0;
};

constexpr uint32_t hidden_argument_bytes = 256;
constexpr uint32_t dispatch_packet_bytes = 64;
/// How much LDS a kernel gets if it leaves the size to the launch.
constexpr uint32_t dynamic_lds_bytes = 32'768;

/// Where the hidden arguments start, after `explicit_bytes` of the kernel's own arguments.
constexpr uint64_t hidden_arguments_offset(uint64_t explicit_bytes) { return (explicit_bytes + 7) / 8 * 8; }

/// The hidden arguments, as code objects have had them since version 5.
std::vector<LaunchField> hidden_argument_fields(const ir::Launch& launch);
std::vector<LaunchField> dispatch_packet_fields(const ir::Launch& launch);

} // namespace ravel::amdgpu

#pragma once

// The paths through a shader's machine code, whether or not a wave takes them. The cures for hazards search these.

#include "oracles/emulator/decoder.h"
#include "oracles/emulator/kernel.h"

namespace ravel::radv {

/// The instructions that the emulator can run, by their offsets. A path ends at any other.
using Code = std::map<uint64_t, const amdgpu::Instruction*>;

Code decode(const amdgpu::Kernel& kernel, amdgpu::Decoder& decoder);
/// The offsets that may come next. A jump has none, since no hazard is followed across one.
std::vector<uint64_t> successors(uint64_t offset, const amdgpu::Instruction& instruction);

/// Branches in a row give exponentially many paths, so a search gives up after this many instructions.
constexpr uint64_t max_search_steps = 2'000'000;

enum class Search : uint8_t { FoundHazard, FoundNone, GaveUp };

} // namespace ravel::radv

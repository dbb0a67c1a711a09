#pragma once

// How the HSA runtime starts a code object's kernel, as LLVM's AMDGPUUsage describes it for the amdhsa triple.

#include "oracles/emulator/setup.h"

namespace ravel::amdgpu {

/// The 64 bytes by which a kernel tells the hardware what to set up.
struct KernelDescriptor {
  /// What the first SGPRs may hold, in their order.
  enum class UserData : uint8_t {
    ScratchBuffer,
    DispatchPacket,
    Queue,
    Arguments,
    DispatchId,
    FlatScratch,
    ScratchSize,
  };

  Allocation allocation;
  uint32_t argument_bytes = 0;
  /// The distance from the descriptor to the first instruction.
  int64_t entry_offset = 0;
  /// Where the SGPRs that the hardware computes start. It can exceed what the user data fills.
  uint32_t user_sgprs = 0;
  /// A bit for each `UserData`.
  uint32_t user_data = 0;
  /// How many words of the arguments are loaded into the SGPRs that follow the user data.
  uint32_t preloaded_words = 0;
  uint32_t first_preloaded_word = 0;
  std::array<bool, 3> group_id{};
  bool group_info = false;
  /// How many of its ids each lane is given, from 1 to 3.
  uint32_t lane_id_dimensions = 1;
};

constexpr size_t descriptor_bytes = 64;
KernelDescriptor parse_descriptor(std::string_view bytes, const Chip& chip);

class HsaLauncher final : public Launcher {
public:
  explicit HsaLauncher(const KernelDescriptor& described) : descriptor(described) {}
  void prepare(Device& device) const override;
  void start(Wave& wave, uint32_t count) const override;

  KernelDescriptor descriptor;
};

} // namespace ravel::amdgpu

#pragma once

#include "oracles/amdgpu/emulator/chip.h"

#include <map>
#include <string>

namespace ravel::amdgpu {

/// The 64 bytes by which a kernel tells the hardware what to set up. LLVM's AMDGPUUsage gives the layout.
struct Descriptor {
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

  uint32_t local_bytes = 0;
  /// For each lane.
  uint32_t scratch_bytes = 0;
  uint32_t argument_bytes = 0;
  /// From the descriptor to the first instruction.
  int64_t entry_offset = 0;
  uint32_t wave_lanes = 64;
  // Registers allocated, which is those used rounded up to the chip's granule.
  uint32_t sgprs = 0;
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  /// Where the SGPRs that the hardware computes start. It can exceed what the user data fills.
  uint32_t user_sgprs = 0;
  /// A bit for each `UserData`.
  uint32_t user_data = 0;
  /// Argument words that follow the user data.
  uint32_t preloaded_words = 0;
  uint32_t first_preloaded_word = 0;
  std::array<bool, 3> group_id{};
  bool group_info = false;
  /// 1 to 3.
  uint32_t lane_id_dimensions = 1;
  bool has_scratch = false;
  /// The stack can outgrow `scratch_bytes`, and the launcher must allow for that.
  bool dynamic_stack = false;
};

constexpr size_t descriptor_bytes = 64;
Descriptor parse_descriptor(std::string_view bytes, const Chip& chip);

/// Where every kernel's image is loaded.
constexpr uint64_t image_address = 0x7f10'4000'0000;

/// A loaded code object.
struct Kernel {
  const Chip* chip = nullptr;
  Descriptor descriptor;
  /// Code, then constant data, relocated.
  std::string image;
  size_t code_bytes = 0;
  /// Whether the data includes variables, which the kernel may write.
  bool has_variables = false;
  /// Offsets into the image.
  uint64_t entry = 0;
  std::map<uint64_t, std::string> functions;

  Target target() const { return {chip, descriptor.wave_lanes}; }
  /// As in `kernel+0x1c`.
  std::string place(uint64_t offset) const;
};

} // namespace ravel::amdgpu

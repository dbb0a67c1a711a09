#pragma once

#include "oracles/emulator/chip.h"
#include "oracles/emulator/float_mode.h"

#include <map>
#include <memory>
#include <string>

namespace ravel::amdgpu {

/// The registers and memory that a kernel has asked for. To reach beyond them is a fault.
struct Allocation {
  uint32_t local_bytes = 0;
  /// For each lane.
  uint32_t scratch_bytes = 0;
  uint32_t wave_lanes = 64;
  // Registers allocated, which is those used rounded up to the chip's granule.
  uint32_t sgprs = 0;
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  /// The last so many of `vgprs` have 32 lanes: see `shared_vgprs.h`.
  uint32_t shared_vgprs = 0;
  /// On gfx9, VCC and FLAT_SCRATCH are the last of the SGPRs that are allocated. This counts all of those, or is 0.
  uint32_t sgprs_with_special = 0;
  bool has_scratch = false;
  /// The stack can outgrow `scratch_bytes`, and the launcher must allow for that.
  bool dynamic_stack = false;
  /// A group's waves are known to be free to run on different compute units: WGP mode, or gfx90a's `tgsplit`.
  bool spans_compute_units = false;
  /// What each wave starts with.
  FloatMode mode;
};

class Launcher;

/// Where a code object is loaded: in the upper half of the address space, so that a missing sign extension shows.
constexpr uint64_t image_address = 0xffff'9f10'4000'0000;

/// Machine code that is ready to run.
struct Kernel {
  const Chip* chip = nullptr;
  Allocation allocation;
  /// Code, then constant data, relocated.
  std::string image;
  uint64_t address = image_address;
  size_t code_bytes = 0;
  /// Whether the data includes variables, which the kernel may write.
  bool has_variables = false;
  /// The code may run on a chip with SRAM ECC, where a load of half a register clears the other half.
  bool sram_ecc = false;
  /// Offsets into the image.
  uint64_t entry = 0;
  std::map<uint64_t, std::string> functions;
  std::shared_ptr<const Launcher> launcher;

  Target target() const { return {chip, allocation.wave_lanes}; }
  /// As in `kernel+0x1c`.
  std::string place(uint64_t offset) const;
};

} // namespace ravel::amdgpu

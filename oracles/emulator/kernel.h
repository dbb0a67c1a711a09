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
  /// The size of each lane's scratch.
  uint32_t scratch_bytes = 0;
  uint32_t wave_lanes = 64;
  // The numbers of registers that are allocated, which are those used, rounded up to the chip's granule.
  uint32_t sgprs = 0;
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  /// How many of the last `vgprs` have only 32 lanes: see `shared_vgprs.h`.
  uint32_t shared_vgprs = 0;
  /// On gfx9, VCC and FLAT_SCRATCH are the last of the SGPRs that are allocated. This is then the number of SGPRs with
  /// those included, and is otherwise 0.
  uint32_t sgprs_with_special = 0;
  bool has_scratch = false;
  /// Whether the stack can outgrow `scratch_bytes`, which the launcher must allow for.
  bool dynamic_stack = false;
  /// Whether a group's waves are known to be free to run on different compute units: WGP mode, or gfx90a's `tgsplit`.
  bool spans_compute_units = false;
  /// The float mode that each wave starts with.
  FloatMode mode;
};

class Launcher;

/// Where a code object is loaded: in the upper half of the address space, so that a missing sign extension shows.
constexpr uint64_t image_address = 0xffff'9f10'4000'0000;

/// Machine code that is ready to run.
struct Kernel {
  const Chip* chip = nullptr;
  Allocation allocation;
  /// The code and then the constant data, with relocations applied.
  std::string image;
  uint64_t address = image_address;
  size_t code_bytes = 0;
  /// Whether the data includes variables, which the kernel may write.
  bool has_variables = false;
  /// Whether the code may run on a chip with SRAM ECC, where a load of half a register clears the other half.
  bool sram_ecc = false;
  /// Offsets into the image.
  uint64_t entry = 0;
  std::map<uint64_t, std::string> functions;
  std::shared_ptr<const Launcher> launcher;

  Target target() const { return {chip, allocation.wave_lanes}; }
  /// Names an offset into the image, as in `kernel+0x1c`.
  std::string place(uint64_t offset) const;
};

} // namespace ravel::amdgpu

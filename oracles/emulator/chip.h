#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace ravel::amdgpu {

/// What sets one chip apart, as far as a kernel can tell.
struct Chip {
  std::string_view name;
  uint32_t generation = 0;
  /// Its `EF_AMDGPU_MACH`, in a code object's header.
  uint8_t elf_number = 0;
  /// Whether the three work-item ids share v0, with ten bits each.
  bool packed_ids = false;
  /// Whether the hardware points scratch instructions at the wave's scratch. Otherwise the kernel's prologue does.
  bool architected_scratch = false;
  /// Whether one allocation holds the VGPRs and then the AGPRs.
  bool accumulators = false;

  bool has_wave32() const { return generation >= 10; }
};

inline constexpr std::array<Chip, 8> chips{{
    {.name = "gfx1030", .generation = 10, .elf_number = 0x36},
    {.name = "gfx900", .generation = 9, .elf_number = 0x2c},
    {.name = "gfx1100", .generation = 11, .elf_number = 0x41, .packed_ids = true, .architected_scratch = true},
    {.name = "gfx1200", .generation = 12, .elf_number = 0x48, .packed_ids = true, .architected_scratch = true},
    {.name = "gfx90a", .generation = 9, .elf_number = 0x3f, .packed_ids = true, .accumulators = true},
    {.name = "gfx942",
     .generation = 9,
     .elf_number = 0x4c,
     .packed_ids = true,
     .architected_scratch = true,
     .accumulators = true},
    {.name = "gfx950",
     .generation = 9,
     .elf_number = 0x4f,
     .packed_ids = true,
     .architected_scratch = true,
     .accumulators = true},
    {.name = "gfx1201", .generation = 12, .elf_number = 0x4e, .packed_ids = true, .architected_scratch = true},
}};

/// The chip of that name, or null.
inline const Chip* find_chip(std::string_view name) {
  const auto found = std::ranges::find(chips, name, &Chip::name);
  return found == chips.end() ? nullptr : &*found;
}

/// A chip in one of its wave sizes.
struct Target {
  const Chip* chip = nullptr;
  uint32_t lanes = 32;

  /// The number of registers in a lane mask.
  uint8_t mask_words() const { return static_cast<uint8_t>(lanes / 32); }
  auto operator<=>(const Target&) const = default;
};

} // namespace ravel::amdgpu

#pragma once

#include "oracles/emulator/chip.h"

namespace ravel::radv {

struct Family {
  amdgpu::Chip chip;
  /// The name that the shim and `RADV_FORCE_FAMILY` use. Mesa 22 uses a chip's number instead if the chip had no such
  /// name yet.
  std::string_view name;
  /// Whether a shader is given the count of groups itself, and not its address.
  bool count_by_value = true;
};

inline constexpr std::array<Family, 6> families{{
    {{.name = "gfx1030", .generation = 10}, "navi21"},
    {{.name = "gfx900", .generation = 9}, "vega10", false},
    {{.name = "gfx1010", .generation = 10}, "navi10", false},
    {{.name = "gfx1100", .generation = 11, .packed_ids = true, .architected_scratch = true}, "navi31"},
    {{.name = "gfx1150", .generation = 11, .packed_ids = true, .architected_scratch = true}, "strix1"},
    {{.name = "gfx1201", .generation = 12, .packed_ids = true, .architected_scratch = true}, "gfx1201"},
}};

/// The family of a value of the setting `chip`.
inline const Family& family_of(std::string_view chip) {
  return *std::ranges::find(families, chip, [](const Family& family) { return family.chip.name; });
}

} // namespace ravel::radv

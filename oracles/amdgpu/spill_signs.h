#pragma once

#include <string_view>

/// Signs in LLVM's assembly, comments included, that tell one fault of spilling from another.
namespace ravel::amdgpu {

/// The VGPR that holds SGPR spills is marked as undefined in a block of a loop.
bool defines_spill_register_in_loop(std::string_view assembly);

/// No lane is on where `s_cbranch_execnz` falls through, so a VGPR that is spilled there is lost.
bool spills_with_no_lanes(std::string_view assembly);

/// A function writes one AGPR both with every lane forced on and under EXEC. The first overwrites what waiting lanes
/// hold.
bool shares_whole_wave_register(std::string_view assembly);

} // namespace ravel::amdgpu

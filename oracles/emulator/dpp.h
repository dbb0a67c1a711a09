#pragma once

#include "oracles/emulator/chip.h"
#include "oracles/emulator/syntax.h"

namespace ravel::amdgpu {

/// How each lane reads another lane's copy of a vector register.
struct LanePattern {
  static constexpr uint8_t nowhere = 0xff;

  /// The lane that each one reads.
  std::array<uint8_t, max_wave_lanes> from{};
  /// The lanes that may be written. The others are left as they are, even if they are active.
  LaneMask enabled = ~LaneMask{0};
  /// Whether a lane that is not active may be read. If not, it counts as missing, as `nowhere` does.
  bool reads_inactive = false;
  /// Whether a lane whose source is missing reads zero. If not, it is left as it is.
  bool reads_zero = false;

  /// Fills the lanes of `result` that are to be written, and returns which they are.
  LaneMask fetch(const VectorWord& source, LaneMask exec, VectorWord& result) const;
};

/// `from(lane)` gives the lane that each one reads.
template <class From>
LanePattern make_pattern(From from) {
  LanePattern pattern;
  for (uint32_t lane = 0; lane < max_wave_lanes; ++lane)
    pattern.from[lane] = static_cast<uint8_t>(from(lane));
  return pattern;
}

/// Takes the modifiers of DPP16 or DPP8, by which a vector instruction reads a source from other lanes. The result is
/// absent if the statement has none.
std::optional<LanePattern> take_dpp(Statement& statement);

/// Which source of an instruction DPP reads from other lanes. AMD's manuals say the first, but the hardware swaps the
/// sources of some reversed instructions before it applies DPP: llvm/llvm-project pull request 216835.
uint8_t dpp_source(std::string_view mnemonic, const Chip& chip);

} // namespace ravel::amdgpu

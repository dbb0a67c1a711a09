#include "oracles/amdgpu/emulator/kernel.h"

#include "oracles/amdgpu/emulator/operand.h"
#include "support/assert.h"

#include <fmt/core.h>

#include <cstring>

namespace ravel::amdgpu {

Descriptor parse_descriptor(std::string_view bytes, const Chip& chip) {
  RAVEL_ASSERT(bytes.size() >= descriptor_bytes);
  std::array<uint32_t, descriptor_bytes / 4> words;
  std::memcpy(words.data(), bytes.data(), descriptor_bytes);
  const auto field = [](uint32_t word, uint32_t first, uint32_t count) {
    return static_cast<uint32_t>((word >> first) & low_bits(count));
  };
  const auto flag = [&](uint32_t word, uint32_t bit) { return field(word, bit, 1) != 0; };
  const uint32_t rsrc3 = words[11];
  const uint32_t rsrc1 = words[12];
  const uint32_t rsrc2 = words[13];
  const uint32_t properties = words[14];

  const bool wave32 = chip.has_wave32() && flag(properties, 10);
  const uint32_t vectors = (field(rsrc1, 0, 6) + 1) * (wave32 || chip.accumulators ? 8 : 4);
  const uint32_t vgprs = std::min({vectors, chip.accumulators ? (field(rsrc3, 0, 6) + 1) * 4 : vectors, 256U});
  return {
      .local_bytes = words[0],
      .scratch_bytes = words[1],
      .argument_bytes = words[2],
      .entry_offset = static_cast<int64_t>(words[4] | (uint64_t{words[5]} << 32)),
      .wave_lanes = wave32 ? 32U : 64U,
      .sgprs = chip.generation >= 10 ? general_sgprs : std::min<uint32_t>((field(rsrc1, 6, 4) + 1) * 8, general_sgprs),
      .vgprs = vgprs,
      .agprs = chip.accumulators ? std::min(vectors - vgprs, 256U) : 0,
      .user_sgprs = field(rsrc2, 1, 5),
      .user_data = field(properties, 0, 7),
      .preloaded_words = field(properties, 16, 7),
      .first_preloaded_word = field(properties, 23, 9),
      .group_id = {flag(rsrc2, 7), flag(rsrc2, 8), flag(rsrc2, 9)},
      .group_info = flag(rsrc2, 10),
      .lane_id_dimensions = std::min(field(rsrc2, 11, 2) + 1, 3U),
      .has_scratch = flag(rsrc2, 0),
      .dynamic_stack = flag(properties, 11),
  };
}

std::string Kernel::place(uint64_t offset) const {
  auto function = functions.upper_bound(offset);
  if (function == functions.begin())
    return fmt::format("{:#x}", offset);
  --function;
  return fmt::format("{}+{:#x}", function->second, offset - function->first);
}

} // namespace ravel::amdgpu

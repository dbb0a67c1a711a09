#include "oracles/emulator/log.h"

#include <fmt/core.h>

namespace ravel::amdgpu {
namespace {

std::string show(Shadowed value) { return fmt::format("{:#x}{}", value.bits, value.undefined == 0 ? "" : "?"); }

/// The lanes that changed, with runs of one value joined: `{0-3: 0x1, 7: 0x2}`. Empty if none did.
std::string changed_lanes(const VectorWord& before, const VectorWord& after, uint32_t lanes) {
  const auto changed = [&](uint32_t lane) { return lane < lanes && before.get(lane) != after.get(lane); };
  std::string text;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    if (!changed(lane))
      continue;
    const uint32_t first = lane;
    while (changed(lane + 1) && after.get(lane + 1) == after.get(first))
      ++lane;
    text += fmt::format("{}{}{}: {}", text.empty() ? "{" : ", ", first, lane == first ? "" : fmt::format("-{}", lane),
                        show(after.get(first)));
  }
  return text.empty() ? text : text + "}";
}

} // namespace

std::string execute_logged(Wave& wave) {
  std::string line = fmt::format("{:<16} exec={:0{}x}  {:<56}", wave.device.kernel.place(wave.pc), wave.exec,
                                 wave.lanes / 4, wave.current->text);
  const auto scalars = wave.scalars;
  const auto undefined = wave.undefined_scalars;
  const std::vector<VectorWord> vectors = wave.vectors;
  wave.current->execute(wave, *wave.current);

  for (uint32_t n = 0; n < scalar_registers; ++n)
    if (const Shadowed now = wave.read(scalar_operand(n)); now != Shadowed{scalars[n], undefined[n]})
      line += fmt::format(" {}={}", scalar_name(n), show(now));
  for (uint32_t n = 0; n < vectors.size(); ++n)
    if (const std::string lanes = changed_lanes(vectors[n], wave.vectors[n], wave.lanes); !lanes.empty())
      line += fmt::format(" {}={}", vector_name(n), lanes);
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

} // namespace ravel::amdgpu

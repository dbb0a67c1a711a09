#include "oracles/emulator/wave.h"

#include <fmt/core.h>

namespace ravel::amdgpu {
namespace {

/// Only the first use at which two runs differ matters, and a hung wave would record without end.
constexpr size_t max_undefined_uses = 100'000;

} // namespace

void Junk::fill(VectorWord& word, uint32_t position) const {
  const Junk junk = *this;
  for (uint32_t lane = 0; lane < max_wave_lanes; ++lane)
    word.bits[lane] = junk.at((position * max_wave_lanes) + lane);
  word.undefined.fill(~0U);
  word.tainted = ~LaneMask{0};
}

Shadowed Wave::read(const Operand& operand, uint32_t lane) const {
  if (!operand.is_vector())
    return read(operand);
  const Shadowed low = vectors[operand.number].get(lane);
  if (operand.words == 1)
    return low;
  const Shadowed high = vectors[operand.number + 1].get(lane);
  return {low.bits | (high.bits << 32), low.undefined | (high.undefined << 32)};
}

void Wave::write(const Operand& operand, Shadowed value) {
  if (!operand.is_scalar())
    return;
  for (uint32_t n = 0; n < operand.words; ++n) {
    scalars[operand.number + n] = static_cast<uint32_t>(value.bits >> (32 * n));
    undefined_scalars[operand.number + n] = static_cast<uint32_t>(value.undefined >> (32 * n));
  }
  if ((operand.number | 1) != exec_register + 1)
    return;
  // Writing EXEC chooses lanes, so it counts as a branch. Its undefined bits are recorded once, and count as defined
  // from here on.
  const Shadowed mask = read(scalar_operand(exec_register, lanes / 32));
  for_lanes_in(mask.undefined,
               [&](uint32_t lane) { record_undefined_use((mask.bits >> lane) & 1, UndefinedUse::Role::Branch, lane); });
  undefined_scalars[exec_register] = undefined_scalars[exec_register + 1] = 0;
  if (mask.bits != exec) {
    exec = mask.bits;
    expand(exec, lanes, active.data());
  }
}

void Wave::write(const Operand& operand, uint32_t lane, Shadowed value) {
  for (uint32_t n = 0; operand.is_vector() && n < operand.words; ++n)
    vectors[operand.number + n].set(lane, {value.bits >> (32 * n), value.undefined >> (32 * n)});
}

bool Wave::owns(const Operand& operand) const {
  const Allocation& allocation = device.kernel.allocation;
  const uint32_t end = operand.number + operand.words;
  if (operand.is_vector())
    return end <= (operand.number < first_agpr ? allocation.vgprs : first_agpr + allocation.agprs);
  return !operand.is_scalar() || operand.number >= general_sgprs || end <= allocation.sgprs;
}

void Wave::record_undefined_use(uint64_t bits, UndefinedUse::Role role, uint32_t lane) {
  if (device.undefined_uses.size() < max_undefined_uses)
    device.undefined_uses.push_back({role, current, pc, first_lane + lane, bits});
}

void Wave::stop(Stop::Reason reason, std::string_view message, uint32_t lane, std::string_view particulars) {
  running = false;
  if (device.completion.stop)
    return;
  std::string detail = describe(device.kernel, current, pc, first_lane + lane);
  if (!particulars.empty())
    detail += fmt::format("\n{}", particulars);
  device.completion.stop = Stop{reason, std::string(message), std::move(detail), first_lane + lane, pc};
}

std::string describe(const Kernel& kernel, const Instruction* instruction, uint64_t pc, uint32_t lane) {
  return fmt::format("lane {}, {}: {}", lane, kernel.place(pc), instruction ? instruction->text : "no instruction");
}

} // namespace ravel::amdgpu

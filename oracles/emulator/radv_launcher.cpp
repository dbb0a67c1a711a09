#include "oracles/emulator/radv_launcher.h"

#include <bit>

namespace ravel::amdgpu {
namespace {

/// RADV's own memory lies in the upper half of the address space. A shader is given only the low word of a set's
/// address, and supplies this high word itself.
constexpr uint64_t set_address(uint32_t set) { return 0xffff'8000'0012'3000 + (uint64_t{set} << 20); }
constexpr uint64_t push_address = 0xffff'8000'4078'9000;
constexpr uint64_t group_count_address = 0xffff'8001'0045'6000;
constexpr uint64_t own_scratch_address = 0xffff'8002'ffff'0000;
/// A scalar load may be widened to a power of two, within a cache line.
constexpr size_t line_words = 16;
/// The last word of a descriptor: each channel is itself, and has 32 bits. No instruction here reads more of it.
constexpr uint32_t raw_format = 0x0002'7fac;

Buffer constant_buffer(uint64_t address, std::vector<uint32_t> words) {
  words.resize(((words.size() / line_words) + 1) * line_words);
  return {address, {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]}, false};
}

/// TG_SIZE has the number of waves, and the wave's own number in two places, of which each chip's code reads one.
Shadowed group_info(const ir::Launch& launch, uint32_t lanes, uint32_t wave) {
  constexpr uint32_t defined = 0x01f0'0fff;
  return {((launch.lanes_per_group() + lanes - 1) / lanes) | (wave << 6) | (wave << 20), ~defined};
}

std::vector<Shadowed> first_sgprs(const ShaderInputs& inputs, const Chip& chip, const ir::Launch& launch,
                                  const ir::Dimensions& group, Shadowed info, std::span<const uint32_t> push) {
  std::vector<Shadowed> words;
  const auto add_pair = [&](uint64_t value) {
    words.insert(words.end(), {Shadowed{value & ~0U}, Shadowed{value >> 32}});
  };
  if (inputs.scratch_base)
    add_pair((own_scratch_address & low_bits(48)) | scratch_buffer_swizzle);
  for (uint32_t sets = inputs.sets; sets != 0; sets &= sets - 1)
    words.push_back({set_address(static_cast<uint32_t>(std::countr_zero(sets))) & ~0U});
  if (inputs.push_address)
    words.push_back({push_address & ~0U});
  for (uint64_t rest = inputs.push_words; rest != 0; rest &= rest - 1) {
    const auto word = static_cast<size_t>(std::countr_zero(rest));
    words.push_back({word < push.size() ? push[word] : 0});
  }
  if (inputs.group_count == ShaderInputs::GroupCount::ByAddress)
    add_pair(group_count_address);
  for (size_t d = 0; d < 3 && inputs.group_count == ShaderInputs::GroupCount::ByValue; ++d)
    words.push_back({launch.group_count[d]});
  for (size_t d = 0; d < 3 && chip.generation < 12; ++d)
    if (inputs.group_id[d])
      words.push_back({group[d]});
  if (inputs.group_info)
    words.push_back(info);
  if (inputs.scratch_base && !chip.architected_scratch)
    words.push_back({wave_scratch_offset});
  return words;
}

} // namespace

uint32_t ShaderInputs::registers(const Chip& chip) const {
  return static_cast<uint32_t>(first_sgprs(*this, chip, {}, {}, {}, {}).size());
}

void RadvLauncher::prepare(Device& device) const {
  for (const auto& [set, positions] : descriptors_.sets) {
    std::vector<uint32_t> words;
    for (const size_t position : positions) {
      const Buffer& buffer = device.dispatch.buffers.at(position);
      words.insert(words.end(), {static_cast<uint32_t>(buffer.address), static_cast<uint32_t>(buffer.address >> 32),
                                 static_cast<uint32_t>(buffer.bytes.size()), raw_format});
    }
    device.memory.push_back(constant_buffer(set_address(set), std::move(words)));
  }
  if (inputs_.push_address)
    device.memory.push_back(constant_buffer(push_address, descriptors_.push_constants));
  const ir::Dimensions& groups = device.dispatch.launch.group_count;
  device.memory.push_back(constant_buffer(group_count_address, {groups.begin(), groups.end()}));
  device.wave_scratch_address = own_scratch_address + wave_scratch_offset;
}

void RadvLauncher::start(Wave& wave, uint32_t count) const {
  const ir::Launch& launch = wave.device.dispatch.launch;
  const Chip& chip = *wave.device.kernel.chip;
  const Shadowed info = group_info(launch, wave.lanes, wave.number);
  for (uint32_t n = 0; const Shadowed& word : first_sgprs(inputs_, chip, launch, launch.group_id(wave.first_lane), info,
                                                          descriptors_.push_constants))
    wave.write(scalar_operand(n++), word);
  if (chip.generation >= 12)
    set_group_ids_in_trap_registers(wave, {true, true, true});
  set_lane_ids(wave, count, 3);
}

} // namespace ravel::amdgpu

#include "oracles/amdgpu/emulator/setup.h"

#include "oracles/amdgpu/abi/launch_fields.h"

#include <cstring>

namespace ravel::amdgpu {
namespace {

constexpr uint64_t arguments_address = 0x7f20'0000'1000;
constexpr uint64_t packet_address = 0x7f30'0000'2000;
constexpr uint64_t queue_address = 0x7f40'0000'3000;
/// Before the entry of a kernel that preloads arguments stands code for firmware that cannot.
constexpr uint64_t preload_prologue_bytes = 256;

template <class T>
void put(std::string& bytes, size_t offset, T value) {
  std::memcpy(bytes.data() + offset, &value, sizeof value);
}

void put_fields(std::string& bytes, size_t start, const std::vector<LaunchField>& fields) {
  for (const LaunchField& field : fields)
    std::memcpy(bytes.data() + start + field.offset, &field.value, field.bytes);
}

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

std::string argument_segment(const Kernel& kernel, const Dispatch& dispatch) {
  std::string bytes = dispatch.arguments;
  const size_t hidden = hidden_arguments_offset(bytes.size());
  bytes.resize(hidden + hidden_argument_bytes);
  put_fields(bytes, hidden, hidden_argument_fields(dispatch.launch));
  // LLVM widens a load of the last arguments to a power of two, and runtimes allocate whole cache lines.
  bytes.resize(round_up(kernel.descriptor.argument_bytes + 32, 64));
  return bytes;
}

std::string dispatch_packet(const Kernel& kernel, const ir::Launch& launch) {
  std::string bytes(dispatch_packet_bytes, '\0');
  put_fields(bytes, 0, dispatch_packet_fields(launch));
  put(bytes, 24, kernel.descriptor.scratch_bytes);
  put(bytes, 28, kernel.descriptor.local_bytes);
  put(bytes, 40, arguments_address);
  return bytes;
}

void set_user_sgprs(Wave& wave) {
  using enum Descriptor::UserData;
  const Descriptor& descriptor = wave.device.kernel.descriptor;
  struct Row {
    Descriptor::UserData data;
    uint8_t words;
    uint64_t value;
  };
  const Row rows[] = {{ScratchBuffer, 2, scratch_address | scratch_buffer_swizzle},
                      {ScratchBuffer, 2, scratch_buffer_format},
                      {DispatchPacket, 2, packet_address},
                      {Queue, 2, queue_address},
                      {Arguments, 2, arguments_address},
                      {DispatchId, 2, 0},
                      {FlatScratch, 2, scratch_address},
                      {ScratchSize, 1, descriptor.scratch_bytes}};
  uint32_t next = 0;
  const auto add = [&](uint8_t words, uint64_t value) {
    if (next + words <= descriptor.user_sgprs)
      wave.write(scalar_operand(next, words), {value});
    next += words;
  };
  for (const Row& row : rows)
    if (((descriptor.user_data >> std::to_underlying(row.data)) & 1) != 0)
      add(row.words, row.value);

  const std::string& arguments = std::ranges::find(wave.device.memory, arguments_address, &Buffer::address)->bytes;
  for (size_t n = 0; n < descriptor.preloaded_words; ++n) {
    uint32_t word = 0;
    if (const size_t offset = 4 * (descriptor.first_preloaded_word + n); offset < arguments.size())
      std::memcpy(&word, arguments.data() + offset, 4);
    add(1, word);
  }
}

void set_system_sgprs(Wave& wave) {
  const Kernel& kernel = wave.device.kernel;
  const Descriptor& descriptor = kernel.descriptor;
  const ir::Launch& launch = wave.device.dispatch.launch;
  const ir::Dimensions group = launch.group_id(wave.first_lane);
  const uint32_t position = wave.first_lane % launch.lanes_per_group() / wave.lanes;
  if (kernel.chip->generation >= 12) {
    // LLVM relies on the high half being zero when z is not asked for.
    wave.write(scalar_operand(first_ttmp_register + 9), {group[0]});
    wave.write(scalar_operand(first_ttmp_register + 8), {position << 25, ~(31U << 25)});
    if (descriptor.group_id[1] || descriptor.group_id[2])
      wave.write(scalar_operand(first_ttmp_register + 7), {group[1] | (descriptor.group_id[2] ? group[2] << 16 : 0)});
    return;
  }
  uint32_t next = descriptor.user_sgprs;
  for (size_t d = 0; d < 3; ++d)
    if (descriptor.group_id[d])
      wave.write(scalar_operand(next++), {group[d]});
  // Nothing that LLVM emits reads the group's info, so it stays junk.
  next += descriptor.group_info ? 1 : 0;
  if (descriptor.has_scratch && !kernel.chip->architected_scratch)
    wave.write(scalar_operand(next), {wave_scratch_offset});
}

void set_lane_ids(Wave& wave, uint32_t count) {
  const Kernel& kernel = wave.device.kernel;
  for (uint32_t lane = 0; lane < count; ++lane) {
    const ir::Dimensions id = wave.device.dispatch.launch.lane_id(wave.first_lane + lane);
    uint32_t packed = 0;
    for (uint32_t d = 0; d < kernel.descriptor.lane_id_dimensions; ++d) {
      packed |= id[d] << (10 * d);
      if (kernel.chip->packed_ids)
        wave.vectors[0].set(lane, {packed});
      else
        wave.vectors[d].set(lane, {id[d]});
    }
  }
}

} // namespace

Device make_device(const Kernel& kernel, const Dispatch& dispatch, Junk junk) {
  Device device{.kernel = kernel, .dispatch = dispatch, .junk = junk, .memory = dispatch.buffers};
  device.memory.push_back({arguments_address, argument_segment(kernel, dispatch), false});
  device.memory.push_back({image_address, kernel.image, kernel.has_variables});
  device.memory.push_back({packet_address, dispatch_packet(kernel, dispatch.launch), false});
  return device;
}

void start_group(Device& device) {
  device.local.resize(round_up(device.kernel.descriptor.local_bytes, 4) / 4);
  for (uint32_t n = 0; n < device.local.size(); ++n)
    device.local[n] = {device.junk.at(~n - scalar_registers), ~0U};
}

void start_wave(Wave& wave, uint32_t first_lane, uint32_t count) {
  const Kernel& kernel = wave.device.kernel;
  const Descriptor& descriptor = kernel.descriptor;
  const Junk junk = wave.device.junk;
  wave.first_lane = first_lane;
  wave.pc = wave.next_pc = kernel.entry + (descriptor.preloaded_words == 0 ? 0 : preload_prologue_bytes);
  wave.running = true;
  wave.counters = {};
  wave.indexed_operands = 0;
  wave.scratch.clear();

  for (uint32_t n = 0; n < scalar_registers; ++n)
    wave.scalars[n] = junk.at(~n - 1);
  wave.undefined_scalars.fill(~0U);
  wave.write(scalar_operand(scc_register), {junk.at(0) & 1, 1});
  wave.write(scalar_operand(exec_register, 2), {low_bits(count)});
  wave.vectors.resize(descriptor.agprs == 0 ? descriptor.vgprs : first_agpr + descriptor.agprs);
  for (uint32_t n = 0; n < wave.vectors.size(); ++n)
    if (n < descriptor.vgprs || n >= first_agpr)
      junk.fill(wave.vectors[n], n);

  set_user_sgprs(wave);
  set_system_sgprs(wave);
  set_lane_ids(wave, count);
}

} // namespace ravel::amdgpu

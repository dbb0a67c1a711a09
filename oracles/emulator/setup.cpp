#include "oracles/emulator/setup.h"

namespace ravel::amdgpu {

Device make_device(const Kernel& kernel, const Dispatch& dispatch, Junk junk) {
  Device device{.kernel = kernel, .dispatch = dispatch, .junk = junk, .memory = dispatch.buffers};
  device.memory.push_back({kernel.address, kernel.image, kernel.has_variables});
  kernel.launcher->prepare(device);
  return device;
}

uint32_t waves_per_group(const Device& device) {
  const uint32_t lanes = device.kernel.allocation.wave_lanes;
  return (device.dispatch.launch.lanes_per_group() + lanes - 1) / lanes;
}

void start_group(Device& device) {
  const uint32_t waves = waves_per_group(device);
  device.has_several_waves = waves > 1;
  device.barrier.start_group(waves);
  device.footprints.start_group();
  device.unfinished_stores.start_group(waves);
  for (size_t n = 0; n < device.dispatch.buffers.size(); ++n)
    if (const Buffer& buffer = device.dispatch.buffers[n]; is_in_local_aperture(buffer.address))
      device.memory[n].bytes = buffer.bytes;
  device.local.resize((device.local_bytes() + 3) / 4);
  for (uint32_t n = 0; n < device.local.size(); ++n)
    device.local[n] = {device.junk.at(~n - scalar_registers), ~0U};
}

void start_wave(Wave& wave, uint32_t first_lane, uint32_t count) {
  const Kernel& kernel = wave.device.kernel;
  const Allocation& allocation = kernel.allocation;
  const Junk junk = wave.device.junk;
  wave.first_lane = first_lane;
  wave.launched_lanes = count;
  wave.number = first_lane % wave.device.dispatch.launch.lanes_per_group() / wave.lanes;
  wave.executed = 0;
  wave.pc = wave.next_pc = kernel.entry;
  wave.running = true;
  wave.counters = {};
  wave.hazards = {};
  wave.indexed_operands = 0;
  wave.mode = allocation.mode;
  wave.scratch.clear();

  for (uint32_t n = 0; n < scalar_registers; ++n)
    wave.scalars[n] = junk.at(~n - 1);
  wave.undefined_scalars.fill(~0U);
  wave.write(scalar_operand(scc_register), {junk.at(0) & 1, 1});
  wave.write(scalar_operand(exec_register, 2), {low_bits(count)});
  wave.vectors.resize(allocation.agprs == 0 ? allocation.vgprs : first_agpr + allocation.agprs);
  for (uint32_t n = 0; n < wave.vectors.size(); ++n)
    if (n < allocation.vgprs || n >= first_agpr)
      junk.fill(wave.vectors[n], n);

  kernel.launcher->start(wave, count);
}

void set_lane_ids(Wave& wave, uint32_t count, uint32_t dimensions) {
  const Kernel& kernel = wave.device.kernel;
  for (uint32_t lane = 0; lane < count; ++lane) {
    const ir::Dimensions id = wave.device.dispatch.launch.lane_id(wave.first_lane + lane);
    uint32_t packed = 0;
    for (uint32_t d = 0; d < dimensions; ++d) {
      packed |= id[d] << (10 * d);
      if (kernel.chip->packed_ids)
        wave.vectors[0].set(lane, {packed});
      else
        wave.vectors[d].set(lane, {id[d]});
    }
  }
}

void set_group_ids_in_trap_registers(Wave& wave, const std::array<bool, 3>& wanted) {
  const ir::Dimensions group = wave.device.dispatch.launch.group_id(wave.first_lane);
  wave.write(scalar_operand(first_ttmp_register + 9), {group[0]});
  wave.write(scalar_operand(first_ttmp_register + 8), {wave.number << 25, ~(31U << 25)});
  // LLVM relies on the high half being zero when z is not asked for.
  if (wanted[1] || wanted[2])
    wave.write(scalar_operand(first_ttmp_register + 7), {group[1] | (wanted[2] ? group[2] << 16 : 0)});
}

} // namespace ravel::amdgpu

#include "oracles/emulator/hsa_launcher.h"

#include "oracles/emulator/abi/launch_fields.h"
#include "support/assert.h"

#include <cstring>

namespace ravel::amdgpu {
namespace {

constexpr uint64_t arguments_address = 0x7f20'0000'1000;
constexpr uint64_t packet_address = 0x7f30'0000'2000;
constexpr uint64_t queue_address = 0x7f40'0000'3000;
/// A kernel that preloads arguments starts with this much code for firmware that cannot preload. The launcher skips it.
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

std::string argument_segment(const KernelDescriptor& descriptor, const Dispatch& dispatch) {
  std::string bytes = dispatch.arguments;
  const size_t hidden = hidden_arguments_offset(bytes.size());
  bytes.resize(hidden + hidden_argument_bytes);
  put_fields(bytes, hidden, hidden_argument_fields(dispatch.launch));
  // LLVM widens a load of the last arguments to a power of two, and runtimes allocate whole cache lines.
  bytes.resize(round_up(descriptor.argument_bytes + 32, 64));
  return bytes;
}

std::string dispatch_packet(const KernelDescriptor& descriptor, const ir::Launch& launch) {
  std::string bytes(dispatch_packet_bytes, '\0');
  put_fields(bytes, 0, dispatch_packet_fields(launch));
  put(bytes, 24, descriptor.allocation.scratch_bytes);
  put(bytes, 28, descriptor.allocation.local_bytes);
  put(bytes, 40, arguments_address);
  return bytes;
}

void set_user_sgprs(Wave& wave, const KernelDescriptor& descriptor) {
  using enum KernelDescriptor::UserData;
  struct Row {
    KernelDescriptor::UserData data;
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
                      {ScratchSize, 1, descriptor.allocation.scratch_bytes}};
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

void set_system_sgprs(Wave& wave, const KernelDescriptor& descriptor) {
  const Kernel& kernel = wave.device.kernel;
  if (kernel.chip->generation >= 12)
    return set_group_ids_in_trap_registers(wave, descriptor.group_id);
  const ir::Dimensions group = wave.device.dispatch.launch.group_id(wave.first_lane);
  uint32_t next = descriptor.user_sgprs;
  for (size_t d = 0; d < 3; ++d)
    if (descriptor.group_id[d])
      wave.write(scalar_operand(next++), {group[d]});
  // Nothing that LLVM emits reads the group's info, so it stays junk.
  next += descriptor.group_info ? 1 : 0;
  if (kernel.allocation.has_scratch && !kernel.chip->architected_scratch)
    wave.write(scalar_operand(next), {wave_scratch_offset});
}

} // namespace

KernelDescriptor parse_descriptor(std::string_view bytes, const Chip& chip) {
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
  const uint32_t sgprs = chip.generation >= 10 ? 0 : (field(rsrc1, 6, 4) + 1) * 8;
  const FloatMode mode{field(rsrc1, 12, 8) | (chip.generation >= 12 || flag(rsrc1, 21) ? FloatMode::clamps_nan : 0) |
                       (chip.generation < 12 && flag(rsrc1, 23) ? FloatMode::ieee : 0) |
                       (flag(rsrc1, 26) ? FloatMode::saturates_halves : 0)};
  return {
      .allocation = {.local_bytes = words[0],
                     .scratch_bytes = words[1],
                     .wave_lanes = wave32 ? 32U : 64U,
                     .sgprs = sgprs == 0 ? general_sgprs : std::min<uint32_t>(sgprs, general_sgprs),
                     .vgprs = vgprs,
                     .agprs = chip.accumulators ? std::min(vectors - vgprs, 256U) : 0,
                     .sgprs_with_special = sgprs,
                     .has_scratch = flag(rsrc2, 0),
                     .dynamic_stack = flag(properties, 11),
                     .spans_compute_units =
                         chip.generation >= 10 ? flag(rsrc1, 29) : chip.accumulators && flag(rsrc3, 16),
                     .mode = mode},
      .argument_bytes = words[2],
      .entry_offset = static_cast<int64_t>(words[4] | (uint64_t{words[5]} << 32)),
      .user_sgprs = field(rsrc2, 1, 5),
      .user_data = field(properties, 0, 7),
      .preloaded_words = field(properties, 16, 7),
      .first_preloaded_word = field(properties, 23, 9),
      .group_id = {flag(rsrc2, 7), flag(rsrc2, 8), flag(rsrc2, 9)},
      .group_info = flag(rsrc2, 10),
      .lane_id_dimensions = std::min(field(rsrc2, 11, 2) + 1, 3U),
  };
}

void HsaLauncher::prepare(Device& device) const {
  device.memory.push_back({arguments_address, argument_segment(descriptor, device.dispatch), false});
  device.memory.push_back({packet_address, dispatch_packet(descriptor, device.dispatch.launch), false});
}

void HsaLauncher::start(Wave& wave, uint32_t count) const {
  if (descriptor.preloaded_words != 0)
    wave.pc = wave.next_pc += preload_prologue_bytes;
  set_user_sgprs(wave, descriptor);
  set_system_sgprs(wave, descriptor);
  set_lane_ids(wave, count, descriptor.lane_id_dimensions);
}

} // namespace ravel::amdgpu

// Runs loads and stores on the three kinds of memory: buffers, a lane's scratch, and a group's LDS.

#include "oracles/emulator/memory_unit.h"

#include <fmt/core.h>

#include <cstring>

namespace ravel::amdgpu {
namespace {

using Role = UndefinedUse::Role;
using Space = Access::Space;

/// What a buffer's descriptor says, if it has no stride and no swizzle.
struct RawBuffer {
  uint64_t address = 0;
  uint32_t bytes = 0;

  /// The hardware checks each word by itself. A word outside the buffer reads as zero, and is not written.
  bool holds(uint64_t offset, uint32_t size) const { return offset + size <= bytes; }
};

/// Notes an access to what the other waves of the group can reach. `memory` is 0 for LDS, and counts the buffers
/// from 1.
void share(Wave& wave, size_t memory, uint64_t start, uint64_t offset, uint32_t bytes, bool is_store, uint32_t lane) {
  Device& device = wave.device;
  if (!device.has_several_waves)
    return;
  bool& order_may_matter = device.completion.order_may_matter;
  order_may_matter = order_may_matter || device.footprints.overlap(memory, offset, bytes, wave.number, is_store);
  if (device.dispatch.promises.fenced_barriers)
    device.unfinished_stores.access(wave, start + offset, bytes, is_store, lane);
}

/// The bytes at an address. If they are not all in one buffer that allows the access, the wave faults and the result is
/// null.
char* find_bytes(Wave& wave, uint64_t address, uint32_t bytes, bool is_store, uint32_t lane) {
  for (size_t memory = 0; Buffer& buffer : wave.device.memory) {
    ++memory;
    const uint64_t offset = address - buffer.address;
    if (offset >= buffer.bytes.size() || bytes > buffer.bytes.size() - offset || (is_store && !buffer.writable))
      continue;
    if (buffer.writable)
      share(wave, memory, buffer.address, offset, bytes, is_store, lane);
    return buffer.bytes.data() + offset;
  }
  wave.fault(is_store ? "a store outside the writable buffers" : "a load outside the buffers", lane,
             fmt::format("{} bytes at {:#x}", bytes, address));
  return nullptr;
}

/// Checks that a lane's scratch reaches this far, and fills what is new with junk.
bool reach_scratch(Wave& wave, uint32_t offset, uint32_t bytes, uint32_t lane) {
  const Allocation& allocation = wave.device.kernel.allocation;
  const uint64_t size =
      allocation.has_scratch ? allocation.scratch_bytes + (allocation.dynamic_stack ? dynamic_stack_bytes : 0) : 0;
  const uint64_t end = uint64_t{offset} + bytes;
  if (end > size) {
    wave.fault("an access outside the declared scratch", lane,
               fmt::format("{} bytes at {} of {}", bytes, offset, size));
    return false;
  }
  if (wave.on_scratch) [[unlikely]]
    wave.on_scratch(lane, offset);
  while (wave.scratch.size() * 4 < end) {
    const auto position = static_cast<uint32_t>(vector_registers + wave.scratch.size());
    wave.device.junk.fill(wave.scratch.emplace_back(), position);
  }
  return true;
}

/// One lane's share of an access, in a memory made of shadowed words. Bytes move singly unless the words line up.
template <class Get, class Set>
void transfer(Wave& wave, const Access& access, const Operand& data, uint32_t offset, uint32_t lane, Get get, Set set) {
  if (access.bytes % 4 == 0 && offset % 4 == 0) {
    for (uint32_t n = 0; n < access.bytes / 4U; ++n) {
      VectorWord& held = wave.vectors[data.number + n];
      access.is_store ? set((offset / 4) + n, held.get(lane)) : held.set(lane, get((offset / 4) + n));
    }
    return;
  }
  const auto byte = [](uint32_t position) { return Field{static_cast<uint8_t>(8 * (position % 4)), 8}; };
  const auto extract = [](Field field, Shadowed word) {
    return Shadowed{field.extract(static_cast<uint32_t>(word.bits)),
                    field.extract(static_cast<uint32_t>(word.undefined))};
  };
  const uint32_t step = std::min<uint32_t>(access.bytes, 4);
  for (uint32_t start = 0; start < access.bytes; start += step) {
    VectorWord& held = wave.vectors[data.number + (start / 4)];
    Shadowed value = extract(data.field, held.get(lane));
    for (uint32_t n = 0, at = offset + start; n < step; ++n, ++at) {
      if (access.is_store)
        set(at / 4, byte(at).insert(get(at / 4), extract(byte(n), value)));
      else
        value = byte(n).insert(value, extract(byte(at), get(at / 4)));
    }
    if (!access.is_store)
      held.set(lane, data.field.insert(held.get(lane),
                                       extract({0, static_cast<uint8_t>(8 * step), access.is_signed}, value)));
  }
}

void access_scratch(Wave& wave, const Access& access, const Operand& data, uint32_t offset, uint32_t lane) {
  if (reach_scratch(wave, offset, access.bytes, lane))
    transfer(
        wave, access, data, offset, lane, [&](uint32_t word) { return wave.scratch[word].get(lane); },
        [&](uint32_t word, Shadowed value) { wave.scratch[word].set(lane, value); });
}

void access_global(Wave& wave, const Access& access, const Operand& data, uint64_t address, uint32_t lane) {
  char* bytes = find_bytes(wave, address, access.bytes, access.is_store, lane);
  if (!bytes)
    return;
  const uint32_t step = std::min<uint32_t>(access.bytes, 4);
  const Field moved{0, static_cast<uint8_t>(8 * step), access.is_signed};
  for (uint32_t start = 0; start < access.bytes; start += step) {
    VectorWord& held = wave.vectors[data.number + (start / 4)];
    const Shadowed old = held.get(lane);
    if (access.is_store) {
      const uint64_t word =
          wave.use({(old.bits >> data.field.shift) & moved.mask(), (old.undefined >> data.field.shift) & moved.mask()},
                   Role::Result, lane);
      std::memcpy(bytes + start, &word, step);
    } else {
      uint32_t word = 0;
      std::memcpy(&word, bytes + start, step);
      held.set(lane, data.field.insert(old, {moved.extract(word)}));
    }
  }
  if (const auto watched = wave.device.dispatch.watched;
      access.is_store && watched && *watched - address < access.bytes)
    wave.device.completion.watched_store = describe(wave.device.kernel, wave.current, wave.pc, wave.first_lane + lane);
}

void access_local(Wave& wave, const Access& access, const Operand& data, uint32_t offset, uint32_t lane) {
  const uint32_t size = wave.device.local_bytes();
  const uint64_t address = shared_aperture + offset;
  if (offset >= size && std::ranges::any_of(wave.device.dispatch.buffers, [&](const Buffer& buffer) {
        return address - buffer.address < buffer.bytes.size();
      }))
    return access_global(wave, access, data, address, lane);
  if (uint64_t{offset} + access.bytes > size)
    return wave.fault("an access outside the declared LDS", lane,
                      fmt::format("{} bytes at {} of {}", access.bytes, offset, size));
  share(wave, 0, shared_aperture, offset, access.bytes, access.is_store, lane);
  transfer(
      wave, access, data, offset, lane, [&](uint32_t word) { return wave.device.local[word]; },
      [&](uint32_t word, Shadowed value) { wave.device.local[word] = value; });
}

uint64_t address_part(Wave& wave, const Operand& operand) {
  return wave.use(wave.read(operand), Role::Address, wave.first_active());
}

/// The offset into each lane's scratch at which a wave-wide address points. Lanes' words are interleaved, so such an
/// address advances by the wave's size for each byte.
uint32_t lane_offset(Wave& wave, uint64_t address) {
  const uint64_t offset = address - wave.device.wave_scratch_address;
  if (offset % (uint64_t{4} * wave.lanes) != 0 || offset >> 32 != 0)
    wave.fault("a scratch base that is not the wave's own", wave.first_active(), fmt::format("{:#x}", address));
  return static_cast<uint32_t>(offset / wave.lanes);
}

uint32_t flat_scratch_offset(Wave& wave) {
  return wave.device.kernel.chip->architected_scratch
             ? 0
             : lane_offset(wave, address_part(wave, scalar_operand(flat_scratch_register, 2)));
}

/// Reads the descriptor of a plain buffer. The result is absent for any other kind, such as scratch. Addresses have 48
/// bits, and the stride and swizzle lie above.
std::optional<RawBuffer> raw_buffer(Wave& wave, const Operand& descriptor) {
  const uint64_t base = address_part(wave, scalar_operand(descriptor.number, 2));
  const uint64_t rest = address_part(wave, scalar_operand(descriptor.number + 2, 2));
  constexpr uint64_t adds_lane = uint64_t{1} << 55;
  if (base >> 48 != 0 || (rest & adds_lane) != 0)
    return std::nullopt;
  return RawBuffer{base, static_cast<uint32_t>(rest)};
}

void access_buffer(Wave& wave, const Access& access, const RawBuffer& buffer, LaneMask lanes) {
  const auto& [data, constant] = access.pieces[0];
  const auto shared = static_cast<uint32_t>(address_part(wave, access.scalar_address));
  const Access word{
      .is_store = access.is_store, .bytes = std::min<uint8_t>(access.bytes, 4), .is_signed = access.is_signed};
  for_lanes_in(lanes, [&](uint32_t lane) {
    const auto own =
        static_cast<uint32_t>(wave.use(wave.read(access.vector_address, lane), Role::Address, lane) + constant);
    Operand part = data;
    for (uint32_t start = 0; start < access.bytes; start += word.bytes, ++part.number) {
      VectorWord& held = wave.vectors[part.number];
      if (const uint64_t offset = uint64_t{own} + shared + start; buffer.holds(offset, word.bytes))
        access_global(wave, word, part, buffer.address + offset, lane);
      else if (!access.is_store)
        held.set(lane, part.field.insert(held.get(lane), {}));
    }
  });
}

/// Before gfx12, the registers in a scratch instruction's address are unsigned, so no offset brings a negative one
/// back.
void check_scratch_base(Wave& wave, const Access& access, uint64_t base, uint32_t lane) {
  if (access.space == Space::Scratch && static_cast<int32_t>(base) < 0 && wave.device.kernel.chip->generation < 12)
    wave.fault("a negative base in a scratch address", lane, fmt::format("{}", static_cast<int32_t>(base)));
}

/// The part of the address that all lanes share.
uint64_t uniform_address(Wave& wave, const Access& access) {
  if (access.by_lane)
    return address_part(wave, scalar_operand(m0_register)) & 0xffff;
  const uint64_t scalar = address_part(wave, access.scalar_address);
  check_scratch_base(wave, access, scalar, wave.first_active());
  if (access.space == Space::Scratch)
    return scalar + flat_scratch_offset(wave);
  if (access.space != Space::Buffer)
    return scalar;
  const uint64_t base = address_part(wave, scalar_operand(access.base.number, 2));
  if (address_part(wave, scalar_operand(access.base.number + 2, 2)) != scratch_buffer_format)
    wave.fault("a buffer access with a damaged descriptor", wave.first_active());
  return lane_offset(wave, (base ^ scratch_buffer_swizzle) + static_cast<uint32_t>(scalar));
}

/// A flat access chooses its memory by the base alone, before the piece's offset is added.
void access_lane(Wave& wave, const Access& access, const Access::Piece& piece, uint64_t base, uint32_t lane) {
  const Operand& data = piece.data;
  const uint64_t address = base + piece.offset;
  const auto offset = static_cast<uint32_t>(address);
  const uint64_t aperture = access.space == Space::Flat ? base & ~low_bits(32) : 0;
  if (access.space == Space::Scratch || access.space == Space::Buffer)
    access_scratch(wave, access, data, offset, lane);
  else if (aperture == private_aperture)
    access_scratch(wave, access, data, offset + flat_scratch_offset(wave), lane);
  else if (access.space == Space::Local || aperture == shared_aperture)
    access_local(wave, access, data, offset, lane);
  else
    access_global(wave, access, data, address, lane);
}

/// Spills and stack slots, which are most of the accesses at O0, move whole vector words.
bool access_scratch_words(Wave& wave, const Access& access, uint64_t uniform) {
  const auto& [data, constant] = access.pieces[0];
  const auto offset = static_cast<uint32_t>(uniform + constant);
  if ((access.space != Space::Scratch && access.space != Space::Buffer) || access.vector_address.is_vector() ||
      (access.bytes | offset) % 4 != 0)
    return false;
  if (!reach_scratch(wave, offset, access.bytes, wave.first_active()))
    return true;
  for (uint32_t n = 0; n < access.bytes / 4U; ++n) {
    VectorWord& slot = wave.scratch[(offset / 4) + n];
    VectorWord& held = wave.vectors[data.number + n];
    access.is_store ? wave.copy_active(slot, held) : wave.copy_active(held, slot);
  }
  return true;
}

void clear_other_half(Wave& wave, const Operand& half) {
  VectorWord& held = wave.vectors[half.number];
  for_lanes_in(wave.exec, [&](uint32_t lane) {
    const Shadowed word = held.get(lane);
    held.set(lane, {word.bits & half.field.mask(), word.undefined & half.field.mask()});
  });
}

} // namespace

void execute_scalar_load(Wave& wave, const Instruction& instruction) {
  const Access& access = instruction.access;
  const auto& [data, constant] = access.pieces[0];
  const bool is_buffer = access.base.words == 4;
  const std::optional<RawBuffer> buffer = is_buffer ? raw_buffer(wave, access.base) : std::nullopt;
  if (is_buffer && !buffer)
    return wave.fault("a buffer access with a damaged descriptor", wave.first_active());
  const uint64_t base = buffer ? buffer->address : address_part(wave, access.base);
  // The hardware ignores the address bits below the access's alignment.
  const uint32_t step = std::min<uint32_t>(access.bytes, 4);
  const uint64_t start = (base + address_part(wave, access.scalar_address) + constant) & ~uint64_t{step - 1};
  uint32_t size = access.bytes;
  while (buffer && size != 0 && !buffer->holds(start - base, size))
    size -= step;
  const char* bytes = size == 0 ? nullptr : find_bytes(wave, start, size, false, wave.first_active());
  for (uint32_t n = 0; wave.running && n < data.words; ++n) {
    uint32_t word = 0;
    if (bytes != nullptr && 4 * n < size)
      std::memcpy(&word, bytes + (size_t{4} * n), step);
    wave.write(data.word(n), {Field{0, static_cast<uint8_t>(8 * step), access.is_signed}.extract(word)});
  }
  wave.counters.issue(Queue::Scalar);
  wave.counters.expect(Queue::Scalar, data, ~LaneMask{0});
}

bool access_lanes(Wave& wave, const Access& access, LaneMask lanes) {
  bool reached_local = access.space == Space::Local;
  if (const auto buffer = access.space == Space::Buffer ? raw_buffer(wave, access.base) : std::nullopt)
    access_buffer(wave, access, *buffer, lanes);
  else if (const uint64_t uniform = uniform_address(wave, access);
           lanes != wave.exec || !access_scratch_words(wave, access, uniform))
    for_lanes_in(lanes, [&](uint32_t lane) {
      const uint64_t own =
          access.by_lane ? uint64_t{4} * lane : wave.use(wave.read(access.vector_address, lane), Role::Address, lane);
      check_scratch_base(wave, access, own, lane);
      const uint64_t address = uniform + own;
      reached_local |= access.space == Space::Flat && is_in_local_aperture(address);
      for (const Access::Piece& piece : access.pieces)
        access_lane(wave, access, piece, address, lane);
    });
  return reached_local;
}

// An instruction takes its place in the queue even when no lane is active. A flat access takes a place in both queues,
// and its data returns through the queue of the memory that it reaches.
void count_access(Wave& wave, const Instruction& instruction, bool reached_local) {
  const Space space = instruction.access.space;
  const Chip& chip = *wave.device.kernel.chip;
  if (space == Space::Local || space == Space::Flat)
    wave.counters.issue(Queue::Local);
  if (space != Space::Local)
    wave.counters.issue(global_queue(instruction, chip));
  if (space == Space::Flat && chip.generation == 9)
    for (const Queue queue : {Queue::Local, Queue::VectorMemory})
      wave.counters.may_overtake(queue);
  if (instruction.loads_through)
    wave.counters.expect(reached_local || space == Space::Local ? Queue::Local : Queue::VectorMemory,
                         instruction.atomic.row ? instruction.atomic.result : instruction.operands[0], wave.exec);
}

void execute_vector_access(Wave& wave, const Instruction& instruction) {
  const Access& access = instruction.access;
  const bool reached_local = wave.exec != 0 && access_lanes(wave, access, wave.exec);
  if (const Operand& data = access.pieces[0].data;
      !data.field.whole() && !access.is_store && wave.device.kernel.sram_ecc)
    clear_other_half(wave, data);
  count_access(wave, instruction, reached_local);
}

} // namespace ravel::amdgpu

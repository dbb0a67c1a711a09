// Instructions that move data between lanes, or between a lane and an SGPR. DPP is a modifier, and is in `dpp.h`.

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {
namespace {

using Role = UndefinedUse::Role;

Shadowed read_word(const Wave& wave, const Operand& operand, uint32_t lane) {
  return wave.read(as_source(operand, {.bits = 32}), lane);
}

void read_lane(Wave& wave, const Instruction& instruction) {
  const Shadowed lane = wave.read(instruction.operands[2]);
  Shadowed value = wave.read(instruction.operands[1], lane.bits & (wave.lanes - 1));
  value.undefined |= (lane.undefined & (wave.lanes - 1)) == 0 ? 0 : ~0U;
  wave.write(instruction.operands[0], value);
}

void write_lane(Wave& wave, const Instruction& instruction) {
  const uint64_t lane = wave.use(wave.read(instruction.operands[2]), Role::Address, wave.first_active());
  wave.vectors[instruction.operands[0].number].set(lane & (wave.lanes - 1),
                                                   read_word(wave, instruction.operands[1], 0));
}

void read_first_lane(Wave& wave, const Instruction& instruction) {
  wave.write(instruction.operands[0], wave.read(instruction.operands[1], wave.first_active()));
}

/// Counts the bits of one half of a mask that belong to lanes before each lane, and adds the second source.
template <uint32_t FirstLane>
void count_lanes_before(Wave& wave, const Instruction& instruction) {
  for_lanes_in(wave.exec, [&](uint32_t lane) {
    const auto before = static_cast<uint32_t>(low_bits(lane) >> FirstLane);
    const Shadowed bits = read_word(wave, instruction.operands[1], lane);
    const Shadowed start = read_word(wave, instruction.operands[2], lane);
    wave.vectors[instruction.operands[0].number].set(
        lane, {static_cast<uint32_t>(std::popcount(bits.bits & before) + start.bits),
               ((bits.undefined & before) | start.undefined) == 0 ? 0 : ~0U});
  });
}

/// Each active lane takes the source's word from the lane that `from(lane)` gives. If that choice depends on junk, the
/// word is junk too. The instruction's pattern says what is read from a lane that is not active.
template <class From>
void pull(Wave& wave, const Instruction& instruction, const Operand& source, From from) {
  LanePattern pattern = *instruction.pattern;
  LaneMask doubtful = 0;
  for_lanes_in(wave.exec, [&](uint32_t lane) {
    const Shadowed chosen = from(lane);
    pattern.from[lane] = static_cast<uint8_t>(chosen.bits);
    doubtful |= LaneMask{chosen.undefined != 0} << lane;
  });
  VectorWord fetched{};
  VectorWord& result = wave.vectors[instruction.operands[0].number];
  for_lanes_in(pattern.fetch(wave.vectors[source.number], wave.exec, fetched),
               [&](uint32_t lane) { result.set(lane, fetched.get(lane)); });
  for_lanes_in(doubtful, [&](uint32_t lane) { result.set(lane, {result.bits[lane], ~0U}); });
}

/// A lane reads within its own row of 16, or with a `Flip` of 16 within the neighbouring row. Its position there is
/// given by four bits of two scalar operands, or by its own word of a vector register.
template <uint32_t Flip>
void permute_in_rows(Wave& wave, const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  pull(wave, instruction, operands[1], [&](uint32_t lane) {
    const bool is_variable = operands.size() == 3;
    const Shadowed word = read_word(wave, operands[is_variable || lane % 16 < 8 ? 2 : 3], lane);
    const uint32_t shift = is_variable ? 0 : 4 * (lane % 8);
    return Shadowed{((lane & ~15U) ^ Flip) | ((word.bits >> shift) & 15), (word.undefined >> shift) & 15};
  });
}

void swap_halves(Wave& wave, const Instruction& instruction) {
  if (wave.lanes == 64)
    pull(wave, instruction, instruction.operands[1], [](uint32_t lane) { return Shadowed{lane ^ 32}; });
}

/// gfx950 swaps the odd runs of `Run` lanes in the first register for the even runs in the second.
template <uint32_t Run>
void swap_runs(Wave& wave, const Instruction& instruction) {
  if (wave.exec != ~LaneMask{0})
    return wave.stop(Stop::Reason::Unsupported, "the emulator lacks a swap of lanes that are not all active", 0);
  VectorWord& first = wave.vectors[instruction.operands[0].number];
  VectorWord& second = wave.vectors[instruction.operands[1].number];
  for (uint32_t lane = 0; lane < wave.lanes; ++lane) {
    if ((lane & Run) != 0)
      continue;
    const Shadowed even = second.get(lane);
    second.set(lane, first.get(lane + Run));
    first.set(lane + Run, even);
  }
}

// The instructions below go through LDS's queue, and use none of its memory.

void expect_result(Wave& wave, const Instruction& instruction) {
  wave.counters.issue(Queue::Local);
  wave.counters.expect(Queue::Local, instruction.operands[0], wave.exec);
}

/// The lane that a lane's address names. gfx10 and gfx11 treat each half of a wave of 64 as a wave of its own.
Shadowed addressed_lane(const Wave& wave, const Instruction& instruction, uint32_t lane) {
  const uint32_t generation = wave.device.kernel.chip->generation;
  const uint32_t reach = (generation == 10 || generation == 11 ? 32 : wave.lanes) - 1;
  const Shadowed address = wave.read(instruction.operands[1], lane);
  return {(lane & ~reach) | (((address.bits + instruction.lane_offset) / 4) & reach),
          address.undefined & ((4 * reach) + 3)};
}

void permute_backward(Wave& wave, const Instruction& instruction) {
  pull(wave, instruction, instruction.operands[2],
       [&](uint32_t lane) { return addressed_lane(wave, instruction, lane); });
  expect_result(wave, instruction);
}

/// A lane to which nothing is sent gets zero. Of several senders, the last wins.
void permute_forward(Wave& wave, const Instruction& instruction) {
  VectorWord received{};
  for_lanes_in(wave.exec, [&](uint32_t lane) {
    const uint64_t to = wave.use(addressed_lane(wave, instruction, lane), Role::Address, lane);
    received.set(static_cast<uint32_t>(to), wave.read(instruction.operands[2], lane));
  });
  wave.copy_active(wave.vectors[instruction.operands[0].number], received);
  expect_result(wave, instruction);
}

/// The offset's top bits choose between masks on the lane's number, a permutation of each quad, and a rotation.
constexpr uint32_t quad_mode = 0x8000;
constexpr uint32_t rotate_mode = 0xc000;
constexpr uint32_t fourier_mode = 0xe000;

uint32_t swizzled_lane(uint32_t offset, uint32_t lane) {
  const uint32_t low = offset & 31;
  const uint32_t middle = (offset >> 5) & 31;
  const uint32_t high = (offset >> 10) & 31;
  if (offset < quad_mode)
    return (lane & 32) | (((lane & low) | middle) ^ high);
  if (offset < rotate_mode)
    return (lane & ~3U) | ((offset >> (2 * (lane % 4))) & 3);
  const uint32_t rotated = (high & 1) != 0 ? lane - middle : lane + middle;
  return (lane & (32 | low)) | (rotated & ~low & 31);
}

void swizzle(Wave& wave, const Instruction& instruction) {
  pull(wave, instruction, instruction.operands[1],
       [&](uint32_t lane) { return Shadowed{swizzled_lane(instruction.lane_offset, lane)}; });
  expect_result(wave, instruction);
}

struct CrossLaneRow {
  std::string_view name;
  void (*execute)(Wave&, const Instruction&);
  /// For each operand, `v` if it must be a vector register, `s` if it must not, and otherwise `*`.
  std::string_view operands;
  bool reads_inactive = false;
};

constexpr CrossLaneRow cross_lane_rows[] = {
    {"v_readlane_b32", read_lane, "s*s"},
    {"v_writelane_b32", write_lane, "vss"},
    {"v_readfirstlane_b32", read_first_lane, "s*"},
    {"v_mbcnt_lo_u32_b32", count_lanes_before<0>, "v**"},
    {"v_mbcnt_hi_u32_b32", count_lanes_before<32>, "v**"},
    {"v_permlane16_b32", permute_in_rows<0>, "vvss"},
    {"v_permlanex16_b32", permute_in_rows<16>, "vvss"},
    {"v_permlane16_var_b32", permute_in_rows<0>, "vvv"},
    {"v_permlanex16_var_b32", permute_in_rows<16>, "vvv"},
    {"v_permlane64_b32", swap_halves, "vv", true},
    {"v_permlane16_swap_b32", swap_runs<16>, "vv"},
    {"v_permlane32_swap_b32", swap_runs<32>, "vv"},
    {"ds_bpermute_b32", permute_backward, "vvv"},
    {"ds_bpermute_fi_b32", permute_backward, "vvv", true},
    {"ds_permute_b32", permute_forward, "vvv"},
    {"ds_swizzle_b32", swizzle, "vv"},
};

} // namespace

bool decode_cross_lane(Statement& statement, Target /*target*/, Instruction& instruction) {
  const auto* row = std::ranges::find(cross_lane_rows, statement.mnemonic, &CrossLaneRow::name);
  if (row == std::end(cross_lane_rows) ||
      !std::ranges::equal(row->operands, statement.operands, [](char kind, const Operand& operand) {
        return !operand.modified() && (kind == '*' || (kind == 'v') == operand.is_vector());
      }))
    return false;
  LanePattern pattern{.reads_inactive = row->reads_inactive, .reads_zero = true};
  if (row->name.starts_with("ds_")) {
    instruction.lane_offset = static_cast<uint16_t>(statement.take_number("offset").value_or(0));
    instruction.loads_through = instruction.lands_behind = Queue::Local;
    if (row->execute == swizzle && instruction.lane_offset >= fourier_mode)
      return false;
  } else if (row->execute == permute_in_rows<0> || row->execute == permute_in_rows<16>) {
    // The first two bits of `op_sel` stand for DPP's `fi` and `bound_ctrl`.
    const std::string_view flags = statement.take("op_sel").value_or("[0,0]");
    pattern.reads_inactive = flags.starts_with("[1");
    pattern.reads_zero = flags.contains(",1");
  } else if (row->name.contains("_swap_")) {
    // These modifiers matter only for lanes that are not active.
    statement.take("fi");
    statement.take("bound_ctrl");
  }
  instruction.pattern = std::make_shared<LanePattern>(pattern);
  instruction.names_a_lane = row->execute == read_lane || row->execute == write_lane;
  // Ordinary code may also read its first lane, count lanes, or spill to lanes that it names by constants, so those
  // uses are not collective.
  instruction.is_collective = instruction.names_a_lane ? statement.operands[2].is_scalar() : row->operands[1] == 'v';
  instruction.execute = row->execute;
  return true;
}

} // namespace ravel::amdgpu

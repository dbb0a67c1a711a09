// How AmdgpuWriter spells the wave ops, in ways that every chip from gfx9 on has.

#include "ir/wave_words.h"
#include "pipeline/llvm/amdgpu_writer.h"
#include "pipeline/llvm/types.h"

namespace ravel::llvm_ir {
namespace {

using ir::Op;

/// DPP works within rows of this many lanes.
constexpr uint32_t row_lanes = 16;
/// The DPP control `row_shift_right + N` makes each lane read from the lane N below it in its row.
constexpr uint32_t row_shift_right = 0x110;

/// The DPP control with which each lane of a quad reads the lane whose number differs by `mask`.
constexpr uint32_t quad_xor(uint32_t mask) { return mask | ((1 ^ mask) << 2) | ((2 ^ mask) << 4) | ((3 ^ mask) << 6); }
/// The pattern with which `ds_swizzle_b32` reads the lane whose number differs by `mask`, within 32 lanes.
constexpr uint32_t swizzle_xor(uint32_t mask) { return (mask << 10) | 31; }

std::string word(uint32_t bits) { return fmt::format("i32 {}", bits); }

} // namespace

std::string AmdgpuWriter::call_intrinsic(std::string_view type, std::string_view name,
                                         std::initializer_list<std::string> arguments) {
  return intrinsic(type, fmt::format("amdgcn.{}", name), arguments);
}

std::string_view AmdgpuWriter::mask_type() const { return subject().launch.wave_size == 64 ? "i64" : "i32"; }

std::string AmdgpuWriter::resize(const std::string& operand, uint32_t from, uint32_t to) {
  return from == to ? operand : value("{} i{} {} to i{}", to > from ? "zext" : "trunc", from, operand, to);
}

std::string AmdgpuWriter::ballot(const std::string& flag) {
  return call_intrinsic(mask_type(), fmt::format("ballot.{}", mask_type()), {"i1 " + flag});
}

std::string AmdgpuWriter::count_below(const std::string& mask) {
  const bool wide = mask_type() == "i64";
  const bool all = mask == "-1";
  std::string low = call_intrinsic("i32", "mbcnt.lo", {"i32 " + (wide && !all ? resize(mask, 64, 32) : mask), word(0)});
  if (!wide)
    return low;
  return call_intrinsic("i32", "mbcnt.hi",
                        {"i32 " + (all ? mask : resize(value("lshr i64 {}, 32", mask), 64, 32)), "i32 " + low});
}

std::string AmdgpuWriter::echo(const ir::Instruction& instruction) {
  const std::string_view type = mask_type();
  const std::string mask = ballot(operand(instruction.operands[0]));
  if (instruction.immediate == std::to_underlying(ir::Idiom::InverseBallot))
    return call_intrinsic("i1", fmt::format("inverse.ballot.{}", type), {fmt::format("{} {}", type, mask)});
  const std::string own = resize(count_below("-1"), 32, type == "i64" ? 64 : 32);
  return value("trunc {} {} to i1", type, value("lshr {} {}, {}", type, mask, own));
}

std::string AmdgpuWriter::move_between_lanes(const ir::Instruction& instruction) {
  const uint32_t width = bit_width(function().type(instruction.operands[0]));
  const uint32_t moved = std::max(width, 32U);
  const std::string type = fmt::format("i{}", moved);
  const std::string source = resize(operand(instruction.operands[0]), width, moved);
  const uint32_t lanes = subject().launch.wave_size;
  if (instruction.op == Op::ReadLane) {
    const std::string lane = value("and {}, {}", typed(instruction.operands[1]), lanes - 1);
    return resize(call_intrinsic(type, "readlane." + type, {type + ' ' + source, "i32 " + lane}), moved, width);
  }
  if (instruction.op != Op::ShuffleLane && instruction.op != Op::ShuffleXor)
    return resize(call_intrinsic(type, "readfirstlane." + type, {type + ' ' + source}), moved, width);

  std::string address;
  if (instruction.op == Op::ShuffleLane) {
    address = value("and {}, {}", typed(instruction.operands[1]), std::min(lanes, ir::shuffle_lanes) - 1);
    if (lanes > ir::shuffle_lanes)
      address = value("or i32 {}, {}", address, value("and i32 {}, {}", count_below("-1"), ir::shuffle_lanes));
    address = value("shl i32 {}, 2", address);
  }
  const auto shuffle = [&, mask = static_cast<uint32_t>(instruction.immediate)](const std::string& half) {
    if (instruction.op == Op::ShuffleLane)
      return call_intrinsic("i32", "ds.bpermute", {"i32 " + address, "i32 " + half});
    if (mask >= 4)
      return call_intrinsic("i32", "ds.swizzle", {"i32 " + half, word(swizzle_xor(mask))});
    return call_intrinsic("i32", "update.dpp.i32",
                          {word(0), "i32 " + half, word(quad_xor(mask)), word(15), word(15), "i1 true"});
  };
  if (width <= 32)
    return resize(shuffle(source), 32, width);
  const auto [low, high] = halves(instruction.operands[0]);
  const std::string new_low = resize(shuffle(low), 32, 64);
  return value("or i64 {}, {}", new_low, value("shl i64 {}, 32", resize(shuffle(high), 32, 64)));
}

/// Writes a scan with DPP. It combines lanes at doubling distances within each row, and then adds the last lane of each
/// row to the rows above it. The lanes of a partial wave are its lowest, so none of them uses what it reads from an
/// absent one.
std::string AmdgpuWriter::scan(const ir::Instruction& instruction) {
  const ir::Type type = function().type(instruction.results[0]);
  const std::string spelled = type_name(type);
  const auto combiner = static_cast<ir::Combiner>(instruction.immediate);
  const std::string nothing = spelled + ' ' + spell_constant(type, identity(combiner, type));
  const auto combined = [&](const std::string& a, const std::string& b) {
    const std::string_view op = info(op_of(combiner)).name;
    const std::string both[] = {fmt::format("{} {}", spelled, a), fmt::format("{} {}", spelled, b)};
    return combiner < ir::Combiner::UMin ? value("{} {}, {}", op, both[0], b)
                                         : intrinsic(spelled, fmt::format("{}.{}", op, spelled), both);
  };
  std::string sum = operand(instruction.operands[0]);
  for (uint32_t distance = 1; distance < row_lanes; distance *= 2)
    sum = combined(sum, call_intrinsic(spelled, fmt::format("update.dpp.{}", spelled),
                                       {nothing, fmt::format("{} {}", spelled, sum), word(row_shift_right + distance),
                                        word(15), word(15), "i1 false"}));
  const std::string own = count_below("-1");
  const ir::Launch& launch = subject().launch;
  for (uint32_t start = row_lanes; start < std::min(launch.wave_size, launch.lanes_per_group()); start += row_lanes) {
    const std::string below = call_intrinsic(spelled, fmt::format("readlane.{}", spelled),
                                             {fmt::format("{} {}", spelled, sum), word(start - 1)});
    const std::string in_row = value("icmp eq i32 {}, {}", value("and i32 {}, -{}", own, row_lanes), start);
    sum = combined(sum, value("select i1 {}, {} {}, {}", in_row, spelled, below, nothing));
  }
  return sum;
}

std::string AmdgpuWriter::wave_op(const ir::Instruction& instruction) {
  // The intrinsics' names for the reductions, in the order of `ir::Combiner`.
  constexpr std::string_view reductions[] = {"add", "and", "or", "xor", "umin", "umax", "min", "max"};
  const ir::Type type = function().type(instruction.results[0]);
  const auto all = [&](const std::string& flag) {
    const std::string mask = ballot(flag);
    return value("icmp eq {} {}, {}", mask_type(), mask, ballot("true"));
  };
  switch (instruction.op) {
  case Op::WaveLane:
    return count_below("-1");
  case Op::WaveEcho:
    return echo(instruction);
  case Op::Ballot:
    return resize(ballot(operand(instruction.operands[0])), mask_type() == "i64" ? 64 : 32, bit_width(type));
  case Op::VoteAny:
    return value("icmp ne {} {}, 0", mask_type(), ballot(operand(instruction.operands[0])));
  case Op::VoteAll:
    return all(operand(instruction.operands[0]));
  case Op::VoteEqual:
    return all(value("icmp eq {}, {}", typed(instruction.operands[0]), move_between_lanes(instruction)));
  case Op::Elect:
    return value("icmp eq i32 {}, 0", count_below(ballot("true")));
  case Op::WaveReduce:
    return call_intrinsic(name(type), fmt::format("wave.reduce.{}.{}", reductions[instruction.immediate], name(type)),
                          {typed(instruction.operands[0]), word(0)});
  case Op::WaveScan:
    return scan(instruction);
  default:
    return move_between_lanes(instruction);
  }
}

} // namespace ravel::llvm_ir

// Runs vector rows. Every lane is computed and the active ones are blended in, so nothing branches on a lane. Only
// lanes that hold junk, float rows, and destinations that are part of a register, take the slow way through single
// lanes.

#include "oracles/emulator/vector_unit.h"

#include "oracles/emulator/float_unit.h"

namespace ravel::amdgpu {
namespace {

struct VectorResult {
  VectorWord low;
  VectorWord high;
  Shadowed flags;
};

uint32_t sign_bit(SourceType type) { return type.bits == 16 ? 0x8000 : 0x8000'0000; }

uint32_t modify(const Operand& operand, SourceType type, uint32_t word) {
  return (operand.field.extract(word) & ~(operand.absolute ? sign_bit(type) : 0)) ^
         (operand.negated ? sign_bit(type) : 0);
}

/// Points the inputs at a source's lanes, which are made in `spare` unless a register holds them as they are. Returns
/// the lanes that may have undefined bits.
LaneMask gather(const Wave& wave, const Operand& source, SourceType type, std::array<Lanes, 2>& spare,
                const uint32_t*& low, const uint32_t*& high) {
  low = spare[0].data();
  high = spare[1].data();
  if (source.is_vector()) {
    const VectorWord& first = wave.vectors[source.number];
    const VectorWord& last = wave.vectors[source.number + source.words - 1];
    high = last.bits.data();
    if (source.modified())
      for_all_lanes(wave.lanes, [&](size_t lane) { spare[0][lane] = modify(source, type, first.bits[lane]); });
    else
      low = first.bits.data();
    return first.tainted | last.tainted;
  }
  const Shadowed value = wave.read(source);
  if (type.bits == 1) {
    expand(value.bits, wave.lanes, spare[0].data());
    return value.undefined;
  }
  const auto word = static_cast<uint32_t>(value.bits);
  spare[0].fill(source.modified() ? modify(source, type, word) : word);
  if (type.bits == 64)
    spare[1].fill(static_cast<uint32_t>(value.bits >> 32));
  return value.undefined == 0 ? 0 : ~LaneMask{0};
}

void shadow_lane(const Wave& wave, const Operation& operation, const LaneInputs& inputs, uint32_t lane,
                 VectorResult& result) {
  const AluRow& row = *operation.row;
  Sources bits{};
  Sources undefined{};
  for (size_t n = 0; n < row.arity; ++n) {
    const Operand& source = operation.sources[n];
    bits[n] = inputs.low[n][lane];
    undefined[n] = wave.read(source, lane).undefined;
    if (row.sources[n].bits == 64) {
      bits[n] |= uint64_t{inputs.high[n][lane]} << 32;
    } else if (row.sources[n].bits == 1) {
      bits[n] &= 1;
      undefined[n] >>= lane;
    } else {
      undefined[n] = source.field.extract(static_cast<uint32_t>(undefined[n]));
    }
  }
  const auto doubt = undefined_result(row, bits, undefined);
  if (row.result_bits > 0)
    result.low.set(lane, {result.low.bits[lane], doubt.bits});
  if (row.result_bits > 32)
    result.high.set(lane, {result.high.bits[lane], doubt.bits >> 32});
  result.flags.undefined |= LaneMask{doubt.flag} << lane;
}

void compute_floats(Wave& wave, const Operation& operation, VectorResult& result) {
  result = {};
  for_lanes_in(wave.exec, [&](uint32_t lane) {
    const auto [value, flag] = compute_float(wave, operation, lane);
    result.low.set(lane, value);
    result.high.set(lane, {value.bits >> 32, value.undefined >> 32});
    result.flags.bits |= flag.bits << lane;
    result.flags.undefined |= flag.undefined << lane;
  });
}

void compute(Wave& wave, const Operation& operation, VectorResult& result) {
  const AluRow& row = *operation.row;
  if (row.is_float) [[unlikely]]
    return compute_floats(wave, operation, result);
  std::array<std::array<Lanes, 2>, max_sources> spare;
  LaneInputs inputs{};
  LaneMask tainted = 0;
  for (size_t n = 0; n < row.arity; ++n)
    tainted |= gather(wave, operation.sources[n], row.sources[n], spare[n], inputs.low[n], inputs.high[n]);
  // A mask result gets zeros in the inactive lanes.
  result.flags = {row.many(inputs, result.low.bits.data(), result.high.bits.data(), wave.lanes) & wave.exec, 0};
  result.low.tainted = result.high.tainted = 0;
  if ((tainted & wave.exec) != 0) [[unlikely]] {
    result.low.undefined = result.high.undefined = {};
    for_lanes_in(tainted & wave.exec, [&](uint32_t lane) { shadow_lane(wave, operation, inputs, lane, result); });
  }
}

void commit(Wave& wave, const Operation& operation, const VectorResult& result) {
  if (const Operand& to = operation.result; to.is_vector()) {
    VectorWord& low = wave.vectors[to.number];
    if (to.field.whole())
      wave.copy_active(low, result.low);
    else
      for_lanes_in(wave.exec,
                   [&](uint32_t lane) { low.set(lane, to.field.insert(low.get(lane), result.low.get(lane))); });
    if (to.words == 2)
      wave.copy_active(wave.vectors[to.number + 1], result.high);
  }
  if (operation.flag.is_scalar())
    wave.write(operation.flag, result.flags);
}

/// Runs an operation with an index added to some of its vector registers.
void execute_indexed(Wave& wave, Operation operation, uint32_t which, Shadowed index) {
  if (wave.exec == 0)
    return;
  // Moves an operand by the index, and returns whether its new register is allocated. If not, the operand stays where
  // it is.
  const auto offset = [&](Operand& operand) {
    if (!operand.is_vector())
      return true;
    if (operand.number + index.bits + operand.words > wave.device.kernel.allocation.vgprs)
      return false;
    operand.number += index.bits;
    return true;
  };
  bool meaningless = false;
  for (size_t n = 0; n < std::min<size_t>(operation.row->arity, indexable_sources); ++n)
    if (((which >> n) & 1) != 0)
      meaningless |= !offset(operation.sources[n]) || index.undefined != 0;
  if ((which & indexed_result) != 0) {
    wave.use(index, UndefinedUse::Role::Address, wave.first_active());
    if (!offset(operation.result))
      return wave.fault("a register beyond the declared count", wave.first_active());
  }
  VectorResult result;
  compute(wave, operation, result);
  // Reading a vector's element past its end is poison in LLVM IR, and may be speculated.
  if (meaningless)
    wave.device.junk.fill(result.low, 0);
  commit(wave, operation, result);
}

} // namespace

void execute_vector(Wave& wave, const Instruction& instruction) {
  if (wave.indexed_operands != 0) [[unlikely]] {
    const Shadowed m0 = wave.read(scalar_operand(m0_register));
    for (const Operation& part : instruction.parts)
      execute_indexed(wave, part, wave.indexed_operands, {m0.bits & 0xff, m0.undefined & 0xff});
    return;
  }
  VectorResult first;
  compute(wave, instruction.parts[0], first);
  if (instruction.parts.size() == 1)
    return commit(wave, instruction.parts[0], first);
  VectorResult second;
  compute(wave, instruction.parts[1], second);
  commit(wave, instruction.parts[0], first);
  commit(wave, instruction.parts[1], second);
}

void execute_dpp(Wave& wave, const Instruction& instruction) {
  if (wave.indexed_operands != 0)
    return wave.stop(Stop::Reason::Unsupported, "the emulator lacks DPP on indexed registers", wave.first_active());
  Operation operation = instruction.parts[0];
  Operand& source = operation.sources[instruction.moved_source];
  const SpareRegisters fetched(wave, source.words);
  const LaneMask exec = wave.exec;
  LaneMask written = 0;
  for (uint32_t n = 0; n < source.words; ++n)
    written =
        instruction.pattern->fetch(wave.vectors[source.number + n], exec, wave.vectors[fetched.operand().number + n]);
  source.number = fetched.operand().number;

  // A lane that is not written counts as inactive, so it also leaves zero in a mask.
  const auto activate = [&](LaneMask lanes) { expand(wave.exec = lanes, wave.lanes, wave.active.data()); };
  const Operand flag = std::exchange(operation.flag, {});
  activate(written);
  VectorResult result;
  compute(wave, operation, result);
  commit(wave, operation, result);
  activate(exec);
  wave.write(flag, result.flags);
}

void execute_relative_source(Wave& wave, const Instruction& instruction) {
  execute_indexed(wave, instruction.parts[0], 1, wave.read(scalar_operand(m0_register)));
}

void execute_relative_result(Wave& wave, const Instruction& instruction) {
  execute_indexed(wave, instruction.parts[0], indexed_result, wave.read(scalar_operand(m0_register)));
}

} // namespace ravel::amdgpu

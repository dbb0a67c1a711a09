#include "fuzzers/bytecode/style.h"

#include "pipeline/vm/opcodes.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using vm::Opcode;

struct Weight {
  Opcode opcode;
  uint32_t most;
};
/// Each module draws an opcode's weight from 0 to `most`. The weight of an opcode that is not listed goes up to 2.
constexpr auto heavy_opcodes = std::to_array<Weight>({{Opcode::Copy, 24},
                                                      {Opcode::Select, 6},
                                                      {Opcode::Box, 10},
                                                      {Opcode::Unbox, 10},
                                                      {Opcode::LaneInput, 8},
                                                      {Opcode::Emit, 10},
                                                      {Opcode::Call, 10},
                                                      {Opcode::CallIndirect, 4},
                                                      {Opcode::Drop, 4},
                                                      {Opcode::Jump, 4},
                                                      {Opcode::JumpIf, 10},
                                                      {Opcode::JumpUnless, 10},
                                                      {Opcode::Switch, 6},
                                                      {Opcode::Yield, 10}});

} // namespace

std::vector<vm::Register> BytecodeStyle::registers() const {
  std::vector<vm::Register> all;
  for (const ir::Type type : vm::bank_types)
    for (uint32_t number = 0; number < bank_sizes[type]; ++number)
      all.push_back({type, number});
  return all;
}

BytecodeStyle draw_style(Choices& choices, const GeneratorOptions& options, bool must_yield) {
  const ir::Limits& limits = options.limits;
  BytecodeStyle style;
  for (const ir::Type type : vm::bank_types)
    style.bank_sizes[type] = choices.between(1, choices.one_in(8) ? 16 : 4);
  if (!limits.features.contains(ir::Feature::I64))
    style.bank_sizes[ir::Type::I64] = 0;
  // A segment lifts to one or two blocks.
  const uint32_t blocks = std::min({options.blocks.value_or(choices.between(4, 40)), limits.blocks, 20'000U});
  style.segments = std::max(1U, blocks * 3 / 4);
  style.stride = style.segments < 1000 ? choices.pick(std::array{1U, 1U, 1U, 2U, 37U}) : 1;
  style.functions = choices.between(1, std::clamp(style.segments / 3, 1U, 5U));
  style.most_instructions = choices.between(1, 8);
  style.move_percent = choices.pick(std::array{10U, 50U, 90U});
  style.backward_percent = choices.pick(std::array{0U, 20U, 40U});
  style.unguarded_percent = choices.pick(std::array{0U, 0U, 30U});
  style.recursion = limits.recursion && choices.one_in(3);

  for (const vm::OpcodeInfo& row : vm::opcode_table()) {
    const auto* heavy = std::ranges::find(heavy_opcodes, row.opcode, &Weight::opcode);
    style.weights.push_back(choices.between(0, heavy == heavy_opcodes.end() ? 2 : heavy->most));
  }
  const auto weight = [&](Opcode opcode) -> uint32_t& { return style.weights[std::to_underlying(opcode)]; };
  // Each kind of draw needs some opcode, and a module that emits nothing shows little.
  weight(Opcode::JumpIf) += 1;
  weight(Opcode::Emit) += 3;
  weight(Opcode::Yield) = limits.yields ? weight(Opcode::Yield) + (must_yield ? 4 : 0) : 0;
  if (!limits.indirect_calls)
    weight(Opcode::CallIndirect) = 0;
  if (weight(Opcode::Yield) != 0) {
    style.recursion &= limits.recursive_yields;
    style.divergent = !limits.uniform_yields;
  }
  if (!style.divergent)
    weight(Opcode::LaneId) = weight(Opcode::LaneInput) = 0;
  return style;
}

uint64_t draw_bits(ir::Type type, Choices& choices) {
  const uint64_t mask = ir::bit_mask(type);
  if (choices.one_in(3))
    return choices.below(8) & mask;
  if (choices.one_in(4))
    return choices.pick(std::array<uint64_t, 6>{mask, mask / 2, (mask / 2) + 1, 32, 64, 0xffffffff}) & mask;
  return choices.bits64() & mask;
}

} // namespace ravel::fuzzers

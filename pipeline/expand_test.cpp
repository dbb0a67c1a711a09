#include "ir/case_testing.h"
#include "ir/edit.h"
#include "pipeline/expand.h"
#include "support/choices.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace ravel::pipeline {
namespace {

using ir::Op;
using ir::Type;

/// Emits the op's results for many operands, most of them at the edges of the type.
ir::Case trying(const ir::OpInfo& row, Type type) {
  ir::Function main{.name = "main", .result_types = {Type::I32}};
  const ir::BlockId block = main.blocks.add({});
  Choices choices(std::to_underlying(row.op));
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<ir::ValueId> operands(row.operand_count());
    for (ir::ValueId& operand : operands) {
      const uint64_t near = choices.pick(std::array<uint64_t, 4>{0, sign_bit(type), bit_width(type), choices.bits64()});
      operand = append_constant(main, block, type, near + choices.below(3) - 1);
    }
    const ir::ValueId result = append(main, block, row.op, row.result == ir::Slot::Mask ? Type::I1 : type, operands);
    main.blocks[block].instructions.push_back({Op::Emit, {}, {result}});
  }
  main.blocks[block].terminator = ir::Terminator::ret({append_constant(main, block, Type::I32, 0)});
  return {.program = {.functions = {std::move(main)}}};
}

TEST(Expand, KeepsEveryResult) {
  // The formulas for these ops do not cover 32 bits.
  const auto lacks = [](Op op, Type type) {
    constexpr std::array others{Op::UMulHigh, Op::SMulHigh, Op::PopCount, Op::Clz};
    return std::ranges::count(others, op) == 0 || bit_width(type) != 32;
  };
  size_t expanded = 0;
  for (const ir::OpInfo& row : ir::op_table())
    for (const Type type : {Type::I8, Type::I16, Type::I32, Type::I64}) {
      if (row.types != ir::TypeClass::Word || (row.result != ir::Slot::T && row.result != ir::Slot::Mask))
        continue;
      ir::Case subject = trying(row, type);
      const std::vector<ir::Trace> expected = ir::testing::traces(subject);
      if (auto function = expand(subject.program.functions[ir::entry_function], lacks)) {
        const auto& code = function->blocks[ir::entry_block].instructions;
        expanded += std::ranges::count(code, row.op, &ir::Instruction::op) == 0 ? 1 : 0;
        subject.program.functions[ir::entry_function] = *std::move(function);
      }
      EXPECT_EQ(ir::testing::traces(subject), expected) << row.name << ' ' << name(type);
    }
  EXPECT_GT(expanded, 60U);
}

} // namespace
} // namespace ravel::pipeline

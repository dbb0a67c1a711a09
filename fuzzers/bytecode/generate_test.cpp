#include "fuzzers/bytecode/generate.h"
#include "ir/case_testing.h"
#include "ir/print.h"
#include "pipeline/vm/fiber.h"
#include "pipeline/vm/file.h"
#include "pipeline/vm/lift.h"
#include "pipeline/vm/opcodes.h"

#include <gtest/gtest.h>

#include <set>

namespace ravel::fuzzers {
namespace {

TEST(GenerateBytecode, LiftedCasesAreValidAndWithinTheLimits) {
  const ir::Limits all_limits[] = {
      {},
      {.features = {}, .recursion = false, .indirect_calls = false, .yields = false},
      {.recursive_yields = false, .prefer_yields = true, .blocks = 12, .lanes = 3},
      {.blocks = 1},
  };
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Choices choices(seed);
    const ir::Limits& limits = all_limits[seed % std::size(all_limits)];
    const ir::Case subject = generate_lifted_case(choices, {.limits = limits, .lanes = 4});
    EXPECT_EQ(ir::exceeded_limit(subject, limits), std::nullopt) << seed;
    EXPECT_EQ(ir::parse_valid_case(ir::print(subject)).value(), subject) << seed;
    if (limits.prefer_yields) {
      EXPECT_TRUE(ir::exceeded_limit(subject, {.yields = false})) << seed;
    }
  }
}

TEST(GenerateBytecode, AnyBytesGiveAModuleThatFinishes) {
  for (uint32_t byte = 0; byte < 256; byte += 5) {
    const std::vector<uint8_t> bytes(size_t{byte} * 8, static_cast<uint8_t>(byte));
    Choices choices(bytes);
    const auto lifted = vm::lift(vm::encode(generate_module(choices, {.lanes = 2})));
    EXPECT_EQ(ir::testing::traces(lifted.value()).size(), lifted->launch.lanes());
  }
}

TEST(GenerateBytecode, WritesEveryOpcodeAndFormsThatTheCompilerNeverEmits) {
  std::set<vm::Opcode> opcodes;
  uint32_t jumps_to_start = 0;
  uint32_t sweeping = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Choices choices(seed);
    const vm::Module module = generate_module(choices, {.lanes = 1});
    for (const vm::Function& function : module.functions)
      for (const vm::Instruction& instruction : function.code) {
        opcodes.insert(instruction.opcode);
        jumps_to_start += instruction.targets == std::vector{0U} ? 1 : 0;
      }
    const vm::Executable executable = vm::Executable::create(module).value();
    vm::Heap heap;
    vm::Fiber fiber(executable, heap, 0);
    for (ir::Trace trace; fiber.await(trace).state == vm::State::Suspended;) {
    }
    sweeping += fiber.swept() != 0 ? 1 : 0;
  }
  EXPECT_EQ(opcodes.size(), vm::opcode_table().size());
  EXPECT_GT(jumps_to_start, 20U);
  EXPECT_GT(sweeping, 100U);
}

TEST(GenerateBytecode, NearlyValidFilesBreakManyRules) {
  std::string messages;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    Choices choices(seed);
    if (const auto module = vm::load_verified(generate_bytecode(choices, {.blocks = 10, .lanes = 1})); !module)
      messages += module.error().message + '\n';
  }
  for (const char* rule : {"unset here", "unset or moved", "wrong type", "beyond the function's end", "fall off",
                           "can be called", "do not match", "out of range for", "ends too early"})
    EXPECT_TRUE(messages.contains(rule)) << rule;
}

} // namespace
} // namespace ravel::fuzzers

#include "fuzzers/generators/generate.h"
#include "ir/print.h"
#include "oracles/oracle_testing.h"
#include "oracles/structurizer/oracle.h"

#include <gtest/gtest.h>

namespace ravel::oracles {
namespace {

class Structurizer : public ::testing::Test {
protected:
  /// Checks a loop with a yield in it, after `damage` has changed each block that a stage puts out.
  Outcome check_damaged(std::string_view stage, void (*damage)(ir::Block&)) {
    const Request request = testing::request(info, ir::testing::parse(R"(func @main -> i32 {
^entry:
  %zero: i32 = const 0
  %one: i32 = const 1
  br ^loop(%zero)
^loop(%i: i32):
  %first: i1 = eq %i, %zero
  cond_br %first, ^body, ^done
^body:
  %next: i32 = add %i, %one
  yield %i, ^loop(%next)
^done:
  return %i
})"));
    return testing::check_with_fault(*oracle, request, stage, [damage](const ArtifactPtr& artifact) {
      ir::Case subject = as_case(*artifact);
      for (ir::Block& block : subject.program.functions[ir::entry_function].blocks)
        damage(block);
      return make_artifact(std::move(subject));
    });
  }

  void expect_caught(std::string_view stage, Kind kind, void (*damage)(ir::Block&)) {
    const Outcome outcome = check_damaged(stage, damage);
    EXPECT_TRUE(outcome.failed() && outcome.kind == kind && outcome.blame == stage) << outcome;
  }

  OracleInfo info = structurizer_oracle();
  std::unique_ptr<Oracle> oracle = testing::must(info.open({}));
};

TEST_F(Structurizer, GeneratedCasesPass) {
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    Choices choices(seed);
    const Settings settings = draw_choices(choices, {}, *oracle, info.settings);
    const ir::Case subject = fuzzers::generate_case(choices, {.limits = oracle->limits(settings), .lanes = 8});
    const Outcome outcome = check(*oracle, testing::request(info, subject, settings));
    ASSERT_TRUE(outcome.passed()) << outcome << ir::print(subject);
  }
}

TEST_F(Structurizer, CatchesPlantedFaults) {
  EXPECT_TRUE(check_damaged("resume", [](ir::Block&) {}).passed());
  expect_caught("resume", Kind::WrongResult, [](ir::Block& block) {
    std::erase_if(block.instructions, [](const ir::Instruction& op) { return op.op == ir::Op::Yielded; });
  });
  expect_caught("structured", Kind::InvalidOutput, [](ir::Block& block) {
    if (!block.continue_target)
      block.merge.reset();
  });
  expect_caught("structured", Kind::Poison, [](ir::Block& block) {
    for (ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::Add)
        instruction = {ir::Op::Poison, instruction.results};
  });
  expect_caught("structured", Kind::WrongResult, [](ir::Block& block) {
    for (ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::Add)
        instruction.op = ir::Op::Sub;
  });
  expect_caught("structured", Kind::Fault, [](ir::Block& block) {
    if (block.terminator.kind == ir::TerminatorKind::Return)
      block.terminator = {};
  });
}

} // namespace
} // namespace ravel::oracles

#include "oracles/reproducing/script.h"
#include "oracles/spirv/tools/spirv_testing.h"
#include "support/files.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
OracleInfo llvm_spirv_oracle();
}

namespace ravel::llvm_spirv {
namespace {

using namespace oracles;
using oracles::testing::check_with_fault;
using oracles::testing::must;
using spirv::testing::counting_loop;
using ::testing::HasSubstr;

/// This case uses all that the shader flavour of IR spells in its own way: ids, inputs, the array and several results,
/// in nested loops.
constexpr std::string_view everything = R"(
group_size 2 1 2
group_count 1 2 1
array 2
input 7 9
func @main -> i64 {
^entry:
  %zero: i32 = const 0
  %one: i32 = const 1
  %two: i32 = const 2
  br ^outer(%zero)
^outer(%i: i32):
  br ^inner(%zero)
^inner(%j: i32):
  %odd: i1, %sum: i32, %wide: i64 = call @step(%j)
  emit %odd
  emit %sum
  %next_j: i32 = add %j, %one
  %more_j: i1 = ult %next_j, %two
  cond_br %more_j, ^inner(%next_j), ^latch
^latch:
  emit %i
  %next_i: i32 = add %i, %one
  %more_i: i1 = ult %next_i, %two
  cond_br %more_i, ^outer(%next_i), ^done
^done:
  return %wide
}
func @step -> i1, i32, i64 {
^entry(%j: i32):
  %x: i32 = lane_id 0
  %z: i32 = lane_id 2
  %y: i32 = group_id 1
  %word: i32 = input_at %z
  %before: i32 = load %j
  %part: i32 = add %before, %word
  %sum: i32 = shl %part, %y
  store %j, %sum
  %odd: i1 = ne %x, %j
  %negative: i32 = not %sum
  %wide: i64 = sext %negative
  return %odd, %sum, %wide
}
)";

class LlvmSpirvOracle : public ::testing::Test {
protected:
  void SetUp() override {
    auto opened = info.open({});
    if (!opened)
      GTEST_SKIP() << opened.error().message;
    oracle = *std::move(opened);
  }

  Request request(std::string_view text, Settings settings = {}) const {
    return oracles::testing::request(info, ir::testing::parse(text), std::move(settings));
  }
  std::string output_of(Oracle& asked, const Request& job, std::string_view stage) const {
    return must(run_until(must(make_plan(asked, job)), job.input, stage))->bytes();
  }

  OracleInfo info = llvm_spirv_oracle();
  std::unique_ptr<Oracle> oracle;
};

TEST_F(LlvmSpirvOracle, PassesSimpleLoopsWithEachSetting) {
  for (const std::string_view text : {counting_loop, everything})
    for (const SettingSpec& setting : info.settings)
      for (const std::string& value : setting.values)
        EXPECT_EQ(check(*oracle, request(text, {{setting.name, value}})), pass()) << setting.name << '=' << value;
}

TEST_F(LlvmSpirvOracle, EachLoopAndCallCarriesTheTokenOfTheLoopRoundIt) {
  const std::string module = output_of(*oracle, request(everything), "llvm");
  EXPECT_THAT(
      module,
      HasSubstr(R"(%loop0 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %token) ])"));
  EXPECT_THAT(
      module,
      HasSubstr(R"(%loop1 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %loop0) ])"));
  EXPECT_THAT(module, ::testing::ContainsRegex("@f1\\([^\n]*token %loop1"));
}

/// The backend is left out, since it fails on so many of these cases.
TEST_F(LlvmSpirvOracle, WhatItGivesTheBackendIsValidAndRight) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Request job = spirv::testing::drawn_request(info, *oracle, seed, {{"blocks", "any"}, {"switches", "kept"}});
    Plan plan = must(make_plan(*oracle, job));
    plan.stages.pop_back();
    plan.execution.run = plan.stages.back().evaluate;
    EXPECT_EQ(run_plan(plan, job.input), pass()) << seed;
  }
}

TEST_F(LlvmSpirvOracle, CatchesWrongCode) {
  const Outcome outcome =
      check_with_fault(*oracle, request(counting_loop), "spirv", spirv::testing::replacing("OpINotEqual", "OpIEqual"));
  EXPECT_EQ(outcome.verdict, Verdict::Fail);
  EXPECT_EQ(outcome.kind, Kind::WrongResult);
  EXPECT_EQ(outcome.blame, "spirv");
}

TEST_F(LlvmSpirvOracle, CatchesAnUndeclaredLoop) {
  const Outcome outcome =
      check_with_fault(*oracle, request(counting_loop), "spirv", spirv::testing::replacing("OpLoopMerge", "; "));
  EXPECT_EQ(outcome.verdict, Verdict::Fail);
  EXPECT_EQ(outcome.kind, Kind::InvalidOutput);
}

TEST_F(LlvmSpirvOracle, AWrongShaderIsRavelsOwnFault) {
  const Outcome outcome = check_with_fault(*oracle, request(counting_loop), "llvm", [](ArtifactPtr module) {
    return make_artifact(Format::LlvmText, replace_all(module->bytes(), "icmp ne", "icmp eq"));
  });
  EXPECT_EQ(outcome.verdict, Verdict::Internal);
  EXPECT_EQ(outcome.blame, "llvm");
}

TEST_F(LlvmSpirvOracle, TheLibraryWritesWhatLlcDoesWhateverItCompiledBefore) {
  const auto programs = must(info.open({.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}));
  for (const std::string_view text : {everything, counting_loop, everything}) {
    const Request job = request(text);
    EXPECT_EQ(output_of(*oracle, job, "spirv"), output_of(*programs, job, "spirv"));
  }
}

TEST_F(LlvmSpirvOracle, TheReproducerBuildsAndValidatesTheModuleBeforeItRunsIt) {
  oracle = must(info.open({.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}));
  const Request job = request(counting_loop, {{"switches", "lowered"}});
  const Reproducer reproducer = must(must(make_plan(*oracle, job)).reproducer({}));
  const std::string before_amber = reproducer.command.substr(0, reproducer.command.rfind(" &&\n"));
  EXPECT_EQ(run_beside(reproducer, before_amber + " && cat repro.spv").value().output,
            output_of(*oracle, job, "spirv"));
  EXPECT_THAT(run_beside(reproducer, before_amber + " && cat repro.amber").value().output,
              HasSubstr("EXPECT output IDX 0 EQ 3 1 10 0 1 20 0 3 20 0 0 0\n"));
}

} // namespace
} // namespace ravel::llvm_spirv

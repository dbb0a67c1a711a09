#include "oracles/oracle_testing.h"
#include "oracles/spirv/tools/artifact.h"
#include "oracles/spirv/val/compare.h"
#include "oracles/spirv/val/oracle.h"
#include "pipeline/spirv/validator/names.h"
#include "pipeline/spirv/validator/sketch_testing.h"
#include "pipeline/spirv/validator/validate.h"
#include "support/files.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using spirv::testing::sketch;
using ::testing::HasSubstr;

std::string module_text(std::string_view body, std::string_view preamble = "OpCapability Shader") {
  return fmt::format(R"({}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main ; %fake = OpLabel"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 0
%yes = OpConstantTrue %bool
%one = OpConstant %int 1
{}
%main = OpFunction %void None %signature ; %fake = OpLabel
%entry = OpLabel
{}
OpFunctionEnd)",
                     preamble, preamble.contains("Int64") ? "%long = OpTypeInt 64 0\n%wide = OpConstant %long 1" : "",
                     body);
}

/// What the in-tree validator says of a function's text.
std::string judge(std::string_view body, std::string_view preamble = "OpCapability Shader") {
  const std::string text = module_text(body, preamble);
  const auto module = spirv::Module::read(testing::must(spirv::Toolchain().assemble(text, "spv1.3")));
  if (!module)
    return module.error().message;
  const auto breach = spirv::validate(*module);
  return breach ? spirv::with_names(spirv::to_string(*breach), spirv::source_names(*module, text)) : "valid";
}

std::string judge_phi(std::string_view phi) {
  return judge(fmt::format("OpSelectionMerge %end None\nOpBranchConditional %yes %arm %end\n"
                           "%arm = OpLabel\n%two = OpIAdd %int %one %one\nOpBranch %end\n%end = OpLabel\n{}\nOpReturn",
                           phi));
}

TEST(InTreeValidator, Phis) {
  EXPECT_EQ(judge_phi("%x = OpPhi %int %two %arm %one %entry"), "valid");
  EXPECT_EQ(judge_phi("%x = OpPhi %int %two %arm"),
            "phi: in %main, the OpPhi %x in %end does not have one value for each predecessor");
  EXPECT_THAT(judge_phi("%x = OpPhi %int %two %arm %one %arm"), HasSubstr("one value for each predecessor"));
  EXPECT_THAT(judge_phi("%x = OpPhi %int %two %arm %two %entry"), HasSubstr("from %entry a value whose definition"));
  EXPECT_THAT(judge_phi("%x = OpPhi %int %two %arm %yes %entry"), HasSubstr("another type"));
  EXPECT_THAT(judge_phi("%y = OpNot %int %one\n%x = OpPhi %int %two %arm %one %entry"), HasSubstr("follows another"));
}

TEST(InTreeValidator, BranchOperands) {
  const auto ending_in = [](std::string_view terminator, std::string_view preamble = "OpCapability Shader") {
    return judge(fmt::format("OpSelectionMerge %end None\n{}\n%end = OpLabel\nOpReturn", terminator), preamble);
  };
  EXPECT_EQ(ending_in("OpSwitch %wide %end 1 %end 0x100000001 %end", "OpCapability Shader\nOpCapability Int64"),
            "valid");
  EXPECT_EQ(ending_in("OpBranchConditional %yes %end %end 1 9"), "valid");
  EXPECT_THAT(ending_in("OpSwitch %one %end 1 %end 1 %end"), HasSubstr("one value twice"));
  EXPECT_THAT(ending_in("OpBranchConditional %one %end %end"), HasSubstr("no Boolean"));
  EXPECT_THAT(ending_in("OpBranchConditional %yes %end %one"), HasSubstr("no block of this function"));
  EXPECT_THAT(ending_in("OpNop\nOpBranchConditional %yes %end %end"), HasSubstr("not its last but one"));
  EXPECT_THAT(ending_in("OpNop"), HasSubstr("has no terminator"));
}

class SpirvVal : public ::testing::Test {
protected:
  Outcome check_text(std::string_view text) {
    return check(*oracle, {Input::from_bytes(Format::SpirvText, std::string(text), "a.spvasm"),
                           with_fallbacks({}, info.settings)});
  }

  OracleInfo info = spirv_val_oracle();
  std::unique_ptr<Oracle> oracle = testing::must(info.open({}));
};

TEST_F(SpirvVal, AgreementPassesEitherWay) {
  for (const char* graph : {"m3 1 2 | 3 | 3 | ret", "m4 1 4 | m3 2 3 | 4 | 4 | ret"})
    EXPECT_EQ(check(*oracle, testing::request(info, sketch(graph))), pass()) << graph;
  EXPECT_EQ(check_text(module_text("OpReturn")), pass());
  EXPECT_EQ(check_text(module_text("OpBranch %entry")), pass());
}

TEST_F(SpirvVal, MaximalReconvergenceAddsItsRules) {
  auto newer = info.open({.paths = {{"spirv-tools", ".targets/spirv-tools-latest/bin"}}});
  if (!newer)
    GTEST_SKIP() << "run scripts/get spirv-tools-latest";
  for (const auto& [graph, valid] : {std::pair{"m3 1 2 | 3 | 3 | ret", true}, {"m4 1 2 | 3 | 3 | 4 | ret", false}}) {
    const Request request = testing::request(info, sketch(graph), {{"reconvergence", "maximal"}});
    const Plan plan = testing::must(make_plan(**newer, request));
    const ArtifactPtr module = testing::must(run_until(plan, request.input, "reconvergence"));
    EXPECT_EQ(spirv::read_and_validate(module->bytes()).has_value(), valid) << graph;
    EXPECT_EQ(run_plan(plan, request.input), pass()) << graph;
  }
}

TEST_F(SpirvVal, IsNotBlamedForRulesThatItIsTooOldFor) {
  const std::string text =
      replace_all(module_text("OpBranchConditional %yes %end %end\n%end = OpLabel\nOpReturn",
                              "OpCapability Shader\nOpExtension \"SPV_KHR_maximal_reconvergence\""),
                  "%void = ", "OpExecutionMode %main MaximallyReconvergesKHR\n%void = ");
  EXPECT_EQ(check_text(text).verdict,
            spirv::Toolchain().knows_maximal_reconvergence() ? Verdict::Pass : Verdict::Skipped);
}

TEST_F(SpirvVal, WhatRavelCannotJudgeIsUndecided) {
  const ir::Case open = sketch("m5 sw 5 1 4 | m3 2 3 | 4 | 5 | 5 | ret");
  EXPECT_EQ(check(*oracle, testing::request(info, open)).verdict, Verdict::Undecided);
  EXPECT_EQ(check_text(module_text("%x = OpIAdd %int %yes %yes\nOpReturn")).verdict, Verdict::Undecided);
}

TEST_F(SpirvVal, RefusesTextThatDoesNotAssemble) {
  const auto admitted = oracle->admit({Input::from_bytes(Format::SpirvText, "OpNothing", "a.spvasm")});
  EXPECT_THAT(admitted.error().message, HasSubstr("a.spvasm:1:1"));
}

TEST_F(SpirvVal, AFaultOfTheEmitterIsInternal) {
  const Outcome outcome =
      testing::check_with_fault(*oracle, testing::request(info, sketch("ret")), "spirv", [](const ArtifactPtr&) {
        const std::string text = module_text("%x = OpIAdd %int %yes %yes\nOpReturn");
        return spirv::make_module_artifact(testing::must(spirv::Toolchain().assemble(text, "spv1.3")));
      });
  EXPECT_EQ(outcome.verdict, Verdict::Internal) << outcome;
}

/// Stands in for a spirv-val that gets everything wrong, by giving it the other module.
TEST(CompareVerdicts, CatchesAWrongVerdictEitherWay) {
  const auto rejected = testing::must(spirv::Toolchain().assemble(module_text("OpBranch %entry"), "spv1.3"));
  const auto complaint = testing::must(spirv::Toolchain().validate(rejected, "spv1.3"));
  const auto breach = spirv::validate(sketch("1 | 0").program);

  const Outcome too_strict = spirv::compare_verdicts(std::nullopt, complaint, spirv::Author::Ravel);
  EXPECT_TRUE(too_strict.failed() && too_strict.kind == Kind::VerdictMismatch) << too_strict;
  EXPECT_EQ(too_strict.message,
            "spirv-val rejects valid control flow: First block ID of function ID is targeted by block ID");
  const Outcome too_lax = spirv::compare_verdicts(breach, std::nullopt, spirv::Author::Ravel);
  EXPECT_TRUE(too_lax.failed() && too_lax.kind == Kind::VerdictMismatch) << too_lax;
  EXPECT_EQ(too_lax.message, "spirv-val accepts a module that breaks the rule entry-target");
}

TEST(SpirvValProgram, RejectsNothingByFailingInSilence) {
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const Path program = folder.path() / "spirv-val";
  ASSERT_TRUE(write_file(program, "#!/bin/sh\n[ \"$1\" = --version ] && echo 'SPIRV-Tools v2099.1'\n"));
  std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  const auto verdict = testing::must(spirv::Toolchain::open(folder.path())).validate("", "spv1.0");
  ASSERT_FALSE(verdict);
  EXPECT_EQ(verdict.error().kind, Kind::Crash);
}

} // namespace
} // namespace ravel::oracles

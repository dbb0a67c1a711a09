// The evaluator's subgroup instructions, and which lanes run them together.

#include "oracles/spirv/tools/group_testing.h"
#include "pipeline/spirv/validator/validate.h"

namespace ravel::spirv {
namespace {

using oracles::Verdict;
using testing::GroupShader;
using testing::judge_against;
using testing::results_of;
using testing::zeroed_run;

constexpr std::string_view left_open = "the result depends on which lanes meet";

/// A body may end with the Boolean `%b`, the byte `%byte` or the float `%x` in the place of `%r`.
void expect_results(std::initializer_list<std::pair<std::string, const char*>> rows) {
  for (const auto& [body, expected] : rows) {
    const char* const ending = body.contains("%r =")      ? ""
                               : body.contains("%b =")    ? ";%r = OpSelect %u32 %b u32(1) u32(0)"
                               : body.contains("%byte =") ? ";%r = OpSConvert %u32 %byte"
                                                          : ";%r = OpConvertFToS %u32 %x";
    EXPECT_EQ(results_of({body + ending}), expected) << body;
  }
}

/// Computes `%NAME`: the first word of a ballot of the lanes that meet.
std::string who(std::string_view name) {
  return fmt::format("%{0}_all = WaveBallot %u32x4 %sg %true;%{0} = OpCompositeExtract %u32 %{0}_all 0", name);
}

/// Odd lanes compute `%v`, and the others give 0.
std::string among_odd(std::string_view code, std::string_view before = "") {
  return fmt::format("{};if %odd a {{;{};}} a;%r = OpPhi %u32 %v %a_then u32(0) %entry", before, code);
}

TEST(EvaluatorSubgroups, VoteAndMoveValues) {
  expect_results({
      {"%b = WaveElect %bool %sg", "1 0 0 0 1 0 0 0"},
      {"%c = OpULessThan %bool %id u32(5);%b = WaveAll %bool %sg %c", "1 1 1 1 0 0 0 0"},
      {"%c = OpUGreaterThan %bool %id u32(6);%b = WaveAny %bool %sg %c", "0 0 0 0 1 1 1 1"},
      {"%c = OpUGreaterThan %bool %id u32(6);%b = OpSubgroupAnyKHR %bool %c", "0 0 0 0 1 1 1 1"},
      {"%q = OpUDiv %u32 %id u32(6);%v = OpCompositeConstruct %u32x2 u32(1) %q;%b = WaveAllEqual %bool %sg %v",
       "1 1 1 1 0 0 0 0"},
      {"%z = OpSelect %f32 %odd f32(0) f32(-0.0);%b = WaveAllEqual %bool %sg %z", "1 1 1 1 1 1 1 1"},
      {among_odd("%v = WaveBroadcastFirst %u32 %sg %id"), "0 1 0 1 0 5 0 5"},
      {"%r = WaveBroadcast %u32 %sg %id u32(2)", "2 2 2 2 6 6 6 6"},
      {"%r = WaveShuffle %u32 %sg %id %id", "0 1 2 3 ? ? ? ?"},
      {"%r = WaveShuffleXor %u32 %sg %id u32(3)", "3 2 1 0 7 6 5 4"},
      {among_odd("%v = WaveShuffleXor %u32 %sg %id u32(1)"), "0 ? 0 ? 0 ? 0 ?"},
      {"%r = WaveShuffleUp %u32 %sg %id u32(1)", "? 0 1 2 ? 4 5 6"},
      {"%r = WaveShuffleDown %u32 %sg %id u32(2)", "2 3 ? ? 6 7 ? ?"},
      {"%r = WaveRotateKHR %u32 %sg %id u32(5)", "1 2 3 0 5 6 7 4"},
      {"%r = WaveRotateKHR %u32 %sg %id u32(1) u32(2)", "1 0 3 2 5 4 7 6"},
      {"%r = WaveRotateKHR %u32 %sg %id %id", "? ? ? ? ? ? ? ?"},
  });
  EXPECT_EQ(results_of({"%r = WaveQuadBroadcast %u32 %sg %id u32(1)"}, {}), "1 1 1 1 5 5 5 5");
  EXPECT_EQ(results_of({"%r = WaveQuadSwap %u32 %sg %id u32(1)"}, {}), "2 3 0 1 6 7 4 5");
}

TEST(EvaluatorSubgroups, ReadBallotsAndBuiltIns) {
  const std::string odd = "%m = WaveBallot %u32x4 %sg %odd;";
  const std::string beyond = "%m = OpCompositeConstruct %u32x4 u32(0xf0) u32(1) u32(1) u32(1);";
  expect_results({
      {odd + "%r = OpCompositeExtract %u32 %m 0", "10 10 10 10 10 10 10 10"},
      {odd + "%b = WaveInverseBallot %bool %sg %m", "0 1 0 1 0 1 0 1"},
      {odd + "%b = WaveBallotBitExtract %bool %sg %m %id", "0 1 0 1 ? ? ? ?"},
      {odd + "%r = WaveBallotBitCount %u32 %sg InclusiveScan %m", "0 1 1 2 0 1 1 2"},
      {odd + "%r = WaveBallotBitCount %u32 %sg ExclusiveScan %m", "0 0 1 1 0 0 1 1"},
      {odd + "%r = WaveBallotFindLSB %u32 %sg %m", "1 1 1 1 1 1 1 1"},
      {odd + "%r = WaveBallotFindMSB %u32 %sg %m", "3 3 3 3 3 3 3 3"},
      {beyond + "%r = WaveBallotBitCount %u32 %sg Reduce %m", "0 0 0 0 0 0 0 0"},
      {beyond + "%r = WaveBallotFindLSB %u32 %sg %m", "? ? ? ? ? ? ? ?"},
      {"%m = OpLoad %u32x4 %below;%b = WaveInverseBallot %bool %sg %m", "? ? ? ? ? ? ? ?"},
      {"%m = OpLoad %u32x4 %below;%r = OpCompositeExtract %u32 %m 0", "1 3 7 15 1 3 7 15"},
      {"%m = OpLoad %u32x4 %above;%r = OpCompositeExtract %u32 %m 0", "14 12 8 0 14 12 8 0"},
      {"%r = OpLoad %u32 %subgroup", "0 0 0 0 1 1 1 1"},
      {"%r = OpLoad %u32 %seat", "0 1 2 3 0 1 2 3"},
      {"%t = OpReadClockKHR %u64 %sg;%r = OpUConvert %u32 %t", "the evaluator lacks OpReadClockKHR"},
  });
  EXPECT_EQ(results_of({"%r = OpLoad %u32 %count", 5}), "2 2 2 2 2");
  EXPECT_EQ(results_of({who("r"), 6}), "15 15 15 15 3 3");
  EXPECT_TRUE(results_of({odd + "%r = OpCompositeExtract %u32 %m 1", 36}, {.subgroup_size = 64}).starts_with("10 10"));
}

TEST(EvaluatorSubgroups, ReduceAndScan) {
  const std::string byte = "%n = OpUConvert %u8 %id;%s = OpISub %u8 %n u8(2);%byte = ";
  const std::string real = "%f = OpConvertUToF %f32 %id;";
  expect_results({
      {"%r = WaveIAdd %u32 %sg Reduce %id", "6 6 6 6 22 22 22 22"},
      {"%r = WaveIAdd %u32 %sg InclusiveScan %id", "0 1 3 6 4 9 15 22"},
      {"%r = WaveIMul %u32 %sg ExclusiveScan %id", "1 0 0 0 1 4 20 120"},
      {"%r = WaveIAdd %u32 %sg ClusteredReduce %id u32(2)", "1 1 5 5 9 9 13 13"},
      {"%r = WaveIAdd %u32 %sg ClusteredReduce %id u32(8)", "? ? ? ? ? ? ? ?"},
      {among_odd("%v = WaveIAdd %u32 %sg InclusiveScan %id"), "0 1 0 4 0 5 0 12"},
      {"%r = WaveBitwiseAnd %u32 %sg ExclusiveScan %id", "-1 0 0 0 -1 4 4 4"},
      {"%r = WaveBitwiseOr %u32 %sg InclusiveScan %id", "0 1 3 3 4 5 7 7"},
      {"%r = WaveBitwiseXor %u32 %sg InclusiveScan %id", "0 1 3 0 4 1 7 0"},
      {"%b = WaveLogicalXor %bool %sg InclusiveScan %odd", "0 1 1 0 0 1 1 0"},
      {"%b = WaveLogicalAnd %bool %sg ExclusiveScan %odd", "1 0 0 0 1 0 0 0"},
      {byte + "WaveSMin %u8 %sg ExclusiveScan %s", "127 -2 -2 -2 127 2 2 2"},
      {byte + "WaveSMax %u8 %sg ExclusiveScan %s", "-128 -2 -1 0 -128 2 3 4"},
      {byte + "WaveUMin %u8 %sg ExclusiveScan %s", "-1 -2 -2 0 -1 2 2 2"},
      {byte + "WaveUMax %u8 %sg ExclusiveScan %s", "0 -2 -1 -1 0 2 3 4"},
      {"%w = WaveIAdd %u64 %sg InclusiveScan u64(0x80000000);%v = OpBitcast %u32x2 %w;"
       "%r = OpCompositeExtract %u32 %v 1",
       "0 1 1 2 0 1 1 2"},
      {"%u = OpUndef %u32;%v = OpSelect %u32 %odd %u %id;%r = WaveIAdd %u32 %sg ExclusiveScan %v", "0 0 ? ? 0 4 ? ?"},
      {real + "%x = WaveFAdd %f32 %sg ExclusiveScan %f", "0 0 1 3 0 4 9 15"},
      {real + "%x = WaveFMul %f32 %sg Reduce %f", "0 0 0 0 840 840 840 840"},
      {real + "%x = WaveFMax %f32 %sg Reduce %f", "3 3 3 3 7 7 7 7"},
      {real + "%x = WaveFMin %f32 %sg InclusiveScan %f", "0 0 0 0 4 4 4 4"},
      // Each partial sum is exact in the lanes' own order, but that of the two odd lanes is too large.
      {"%f = OpSelect %f32 %odd f32(9000001) f32(-9000000);%x = WaveFAdd %f32 %sg Reduce %f",
       "2~ 2~ 2~ 2~ 2~ 2~ 2~ 2~"},
  });
}

/// Lane n of each subgroup goes round n times before it leaves by `%leave`. Odd lanes skip `%rest`.
std::string loop(std::string_view leave, std::string_view next, std::string_view after) {
  return fmt::format("%n = OpBitwiseAnd %u32 %id u32(3);OpBranch %head;%head = OpLabel;"
                     "%i = OpPhi %u32 u32(0) %entry %j %next;%last = OpPhi %u32 u32(0) %entry %seen %next;"
                     "%done = OpIEqual %bool %i %n;OpLoopMerge %end %next None;OpBranch %test;%test = OpLabel;"
                     "OpSelectionMerge %stay None;OpBranchConditional %done %leave %stay;"
                     "%leave = OpLabel;{};OpBranch %end;%stay = OpLabel;OpBranchConditional %odd %next %rest;"
                     "%rest = OpLabel;OpBranch %next;%next = OpLabel;{};%j = OpIAdd %u32 %i u32(1);OpBranch %head;"
                     "%end = OpLabel;{}",
                     leave, next, after);
}

constexpr std::string_view nothing_seen = "%seen = OpCopyObject %u32 %i";

const std::string before_break = loop(who("r"), nothing_seen, "");
const std::string in_continue = loop("", who("seen"), "%r = OpCopyObject %u32 %last");
const std::string after_loop = loop("", nothing_seen, who("r"));

/// Lanes 0 and 1 of each subgroup share a case, which falls into that of lane 2.
const std::string in_cases =
    fmt::format("%n = OpBitwiseAnd %u32 %id u32(3);OpSelectionMerge %end None;OpSwitch %n %end 0 %one 1 %one 2 %two;"
                "%one = OpLabel;OpBranch %two;%two = OpLabel;{};OpBranch %end;%end = OpLabel;"
                "%r = OpPhi %u32 %v %two u32(0) %entry",
                who("v"));

GroupShader after_returns(bool maximal, std::string_view code) {
  return {fmt::format("%ignored = OpFunctionCall %u32 %either %odd;{}", code), 4, maximal,
          "%either = OpFunction %u32 None %of_bool;%c = OpFunctionParameter %bool;%start = OpLabel;"
          "OpSelectionMerge %late None;OpBranchConditional %c %early %late;%early = OpLabel;OpReturnValue u32(1);"
          "%late = OpLabel;OpReturnValue u32(2);OpFunctionEnd"};
}

/// The results when lanes meet maximally, at merges, least, and after loops.
std::string in_each_meeting(const GroupShader& shader) {
  std::string text;
  for (const Meeting meeting : {Meeting::Maximal, Meeting::AtMerges, Meeting::Least, Meeting::AfterLoops})
    text += (text.empty() ? "" : ", ") + results_of(shader, {.subgroup_size = 4, .meeting = meeting});
  return text;
}

TEST(EvaluatorMeeting, KeepsEveryPromiseInEachWay) {
  EXPECT_EQ(in_each_meeting({after_loop, 4}), "15 15 15 15, 15 15 15 15, 15 15 15 15, 15 15 15 15");
  EXPECT_EQ(in_each_meeting({before_break, 4}), "1 2 4 8, 1 2 4 8, 1 2 4 8, 15 15 15 15");
  EXPECT_EQ(in_each_meeting({before_break, 4, true}), "1 2 4 8, 1 2 4 8, 1 2 4 8, 1 2 4 8");
  EXPECT_EQ(in_each_meeting({in_continue, 4}), "0 14 12 8, 0 10 4 8, 0 2 4 8, 0 14 12 8");
  EXPECT_EQ(in_each_meeting({in_continue, 4, true}), "0 14 12 8, 0 14 12 8, 0 14 12 8, 0 14 12 8");
  EXPECT_EQ(in_each_meeting({in_cases, 4, true}), "7 7 7 0, 1 2 4 0, 1 2 4 0, 7 7 7 0");
  EXPECT_EQ(in_each_meeting(after_returns(false, who("r"))), "15 15 15 15, 5 10 5 10, 1 2 4 8, 15 15 15 15");
  EXPECT_EQ(in_each_meeting(after_returns(true, who("r"))), "15 15 15 15, 15 15 15 15, 15 15 15 15, 15 15 15 15");
}

TEST(EvaluatorMeeting, OnlyMaximalReconvergenceAllowsABarrierAfterTwoReturns) {
  const char* const barrier = "OpControlBarrier u32(2) u32(2) u32(0x108);%r = OpCopyObject %u32 %id";
  EXPECT_EQ(results_of(after_returns(true, barrier)), "0 1 2 3");
  EXPECT_EQ(results_of(after_returns(false, barrier)), "a barrier is not in uniform control flow");
  EXPECT_EQ(results_of({loop(barrier, nothing_seen, ""), 4, true}), "a barrier is not in uniform control flow");
}

oracles::Outcome judge(const std::string& changed, const std::string& original, bool maximal) {
  const Module before = GroupShader{original, 8, maximal}.module();
  const Module after = GroupShader{changed, 8, maximal}.module();
  EXPECT_FALSE(validate(after));
  oracles::Outcome outcome = judge_against(after, before, zeroed_run());
  EXPECT_EQ(judge_against(after, before).verdict, outcome.verdict);
  return outcome;
}

TEST(EvaluatorMeeting, CatchesMovedInstructions) {
  const std::string sum = "%v = WaveIAdd %u32 %sg Reduce %id";
  const std::string outside = among_odd("", sum);
  const std::string inside = among_odd(sum);
  for (const bool maximal : {false, true}) {
    EXPECT_EQ(judge(outside, outside, maximal), oracles::pass());
    EXPECT_EQ(judge(inside, outside, maximal).message, "set 0, binding 0, word 1: expected 28, got 16");
    EXPECT_EQ(judge(loop("", nothing_seen, "%r = WaveBroadcastFirst %u32 %sg %i"),
                    loop("", nothing_seen, "%r = OpCopyObject %u32 %i"), maximal)
                  .verdict,
              Verdict::Fail);
  }
  EXPECT_EQ(judge(inside, inside, true), oracles::pass());
  EXPECT_EQ(judge(outside, inside, true).verdict, Verdict::Fail);
  EXPECT_EQ(judge(after_loop, before_break, true).verdict, Verdict::Fail);
  EXPECT_EQ(judge(before_break, after_loop, true).verdict, Verdict::Fail);
}

TEST(EvaluatorMeeting, LeavesUndecidedWhatTheModuleLeavesOpen) {
  const std::string inside = among_odd(who("v"));
  EXPECT_EQ(judge(among_odd("", who("v")), inside, false).message, left_open);
  // The evaluator's own result is one of the right ones.
  EXPECT_EQ(judge(inside, inside, false), oracles::pass());
  EXPECT_EQ(judge(in_cases, in_cases, true), oracles::pass());
  // A driver may well delay the block that comes before a break until the loop has ended.
  EXPECT_EQ(judge(before_break, after_loop, false).message, left_open);
  // A module that only drops a promise of reconvergence does not fail.
  EXPECT_EQ(judge_against(after_returns(false, who("r")).module(), GroupShader{who("r"), 4}.module()), oracles::pass());
}

/// Gives `%id` times three for any lanes that meet.
constexpr std::string_view waterfall =
    "OpBranch %head;%head = OpLabel;%u = WaveBroadcastFirst %u32 %sg %id;%mine = OpIEqual %bool %u %id;"
    "%r = OpIMul %u32 %u u32(3);OpLoopMerge %end %head None;OpBranchConditional %mine %end %head;%end = OpLabel";

TEST(EvaluatorReference, MustNotDependOnSubgroupsThatNothingFixes) {
  const auto doubt = [](std::string_view body, uint32_t subgroup_size = 0) {
    ShaderRun run = zeroed_run();
    run.subgroup_size = subgroup_size;
    const auto reference = reference_run(GroupShader{std::string(body)}.module(), run);
    return reference ? "" : reference.error().message;
  };
  const char* const sum = "%r = WaveIAdd %u32 %sg Reduce %id";
  EXPECT_EQ(doubt(waterfall), "");
  EXPECT_EQ(doubt(sum), "the result depends on the size of subgroups");
  EXPECT_EQ(doubt(sum, 8), "");
  EXPECT_EQ(doubt(sum, 4), "the result depends on which lanes form a subgroup");
  EXPECT_EQ(doubt("%r = OpLoad %u32 %size"), "the result depends on the size of subgroups");
  EXPECT_EQ(doubt(among_odd("%v = WaveIAdd %u32 %sg Reduce %id"), 8), left_open);
}

TEST(Validator, HoldsTheCallTreeOfAMaximalEntryPointToTheExtension) {
  const auto rule_of = [](bool maximal, std::string_view blocks) {
    const GroupShader shader{"%r = OpFunctionCall %u32 %callee %odd", 4, maximal,
                             fmt::format("%callee = OpFunction %u32 None %of_bool;%c = OpFunctionParameter %bool;"
                                         "%start = OpLabel;OpSelectionMerge %end None;{};OpBranch %end;%end = OpLabel;"
                                         "%v = WaveIAdd %u32 %sg Reduce u32(1);OpReturnValue %v;OpFunctionEnd",
                                         blocks)};
    const auto breach = validate(shader.module());
    return breach ? std::string(name(breach->rule)) : "";
  };
  const char* const same = "OpBranchConditional %c %x %x;%x = OpLabel";
  const char* const joining =
      "OpBranchConditional %c %x %y;%x = OpLabel;OpBranch %z;%y = OpLabel;OpBranch %z;%z = OpLabel";
  EXPECT_EQ(rule_of(true, "OpBranchConditional %c %x %end;%x = OpLabel"), "");
  EXPECT_EQ(rule_of(false, same) + rule_of(false, joining), "");
  EXPECT_EQ(rule_of(true, same), "distinct-targets");
  EXPECT_EQ(rule_of(true, joining), "reconvergence");
}

} // namespace
} // namespace ravel::spirv

// The evaluator's barriers, atomics and races.

#include "oracles/spirv/tools/group_testing.h"

namespace ravel::spirv {
namespace {

using oracles::Verdict;
using testing::GroupShader;
using testing::judge_against;
using testing::must;
using testing::results_of;
using testing::zeroed_run;

constexpr std::string_view race = "two lanes race for one word";
constexpr std::string_view by_order = "the result depends on the order of atomics";

const std::string in_shared = "%to_shared %shared";
const std::string in_buffer = "%to_word %words u32(0)";
const std::string shared_barrier = "OpControlBarrier u32(2) u32(2) u32(0x108)";
const std::string buffer_barrier = "OpControlBarrier u32(2) u32(2) u32(0x48)";
const std::string subgroup_barrier = "OpControlBarrier %sg %sg u32(0x108)";

/// Each lane writes its word, and then reads that of the lane `other` gives.
std::string write_then_read(std::string_view memory, std::string_view between,
                            std::string_view other = "OpBitwiseXor %u32 %id u32(4)") {
  return fmt::format("%mine = OpAccessChain {0} %id;OpStore %mine %id;{1};%other = {2};"
                     "%theirs = OpAccessChain {0} %other;%r = OpLoad %u32 %theirs",
                     memory, between, other);
}

TEST(EvaluatorBarriers, OrderTheMemoryThatTheyName) {
  constexpr std::string_view swapped = "4 5 6 7 0 1 2 3";
  EXPECT_EQ(results_of({write_then_read(in_shared, shared_barrier)}), swapped);
  EXPECT_EQ(results_of({write_then_read(in_buffer, buffer_barrier)}), swapped);
  EXPECT_EQ(results_of({write_then_read(in_buffer, "OpMemoryBarrier u32(1) u32(0x48);" + shared_barrier)}), swapped);
  EXPECT_EQ(results_of({write_then_read(in_buffer, shared_barrier)}), race);
  EXPECT_EQ(results_of({write_then_read(in_shared, buffer_barrier)}), race);
  EXPECT_EQ(results_of({write_then_read(in_buffer, "OpMemoryBarrier u32(1) u32(0x48)")}), race);
  EXPECT_EQ(results_of({write_then_read(in_shared, subgroup_barrier)}), race);
  EXPECT_EQ(results_of({write_then_read(in_shared, subgroup_barrier, "OpBitwiseXor %u32 %id u32(1)")}),
            "1 0 3 2 5 4 7 6");
}

TEST(EvaluatorBarriers, DoNotOrderTwoGroups) {
  const Module module = GroupShader{write_then_read(in_buffer, buffer_barrier)}.module();
  const Evaluation run = evaluate(
      module,
      {.group_count = {2, 1, 1}, .other_buffers = std::vector<uint32_t>(8), .step_budget = 99, .finds_races = true});
  EXPECT_EQ(run.stop.value().message, race);
  EXPECT_EQ(run.stop.value().block, module.functions()[0].blocks[0].label);
  EXPECT_EQ(run.stop.value().lane, 8U);
}

TEST(EvaluatorBarriers, ADroppedOneIsCaughtInWhicheverOrderItShows) {
  const auto judge = [](const std::string& barrier, const std::string& rest, const char* other) {
    const std::string& memory = barrier == shared_barrier ? in_shared : in_buffer;
    const Module original = GroupShader{write_then_read(memory, barrier + ';' + rest, other), 64}.module();
    EXPECT_EQ(judge_against(original, original), oracles::pass());
    return judge_against(GroupShader{write_then_read(memory, rest, other), 64}.module(), original);
  };
  for (const std::string& barrier : {shared_barrier, buffer_barrier}) {
    EXPECT_EQ(judge(barrier, "", "OpBitwiseOr %u32 %id u32(1)").verdict, Verdict::Fail);
    // Lanes that take turns in ascending order hide this race, and a group in step hides the next.
    EXPECT_EQ(judge(barrier, "", "OpUDiv %u32 %id u32(2)").verdict, Verdict::Fail);
    EXPECT_EQ(judge(barrier, "%e = WaveElect %bool %sg", "OpUDiv %u32 %id u32(2)").verdict, Verdict::Fail);
    // No order shows a race within a subgroup that is in step.
    EXPECT_EQ(judge(barrier, "%e = WaveElect %bool %sg", "OpBitwiseXor %u32 %id u32(1)").message, race);
  }
}

/// `%p` points to word 0 of binding 1, and `ATOMIC` stands for an atomic's type, pointer, scope and semantics.
std::string with_atomics(const std::string& code) {
  return "%p = OpAccessChain %to_word %words u32(0) u32(0);" + replace_all(code, "ATOMIC", "%u32 %p u32(1) u32(0)");
}

TEST(EvaluatorAtomics, GiveWhatTheyFound) {
  const std::pair<const char*, const char*> rows[] = {
      {"IAdd ATOMIC %x", "0 -2 -3 -3"}, {"ISub ATOMIC %x", "0 2 3 3"},
      {"IIncrement ATOMIC", "0 1 2 3"}, {"IDecrement ATOMIC", "0 -1 -2 -3"},
      {"SMin ATOMIC %x", "0 -2 -2 -2"}, {"UMin ATOMIC %x", "0 0 0 0"},
      {"SMax ATOMIC %x", "0 0 0 0"},    {"UMax ATOMIC %x", "0 -2 -1 -1"},
      {"And ATOMIC %x", "0 0 0 0"},     {"Or ATOMIC %x", "0 -2 -1 -1"},
      {"Xor ATOMIC %x", "0 -2 1 1"},    {"Exchange ATOMIC %x", "0 -2 -1 0"},
      {"Load ATOMIC", "0 0 0 0"},       {"CompareExchange ATOMIC u32(0) %x u32(0)", "0 -2 -2 -2"},
  };
  for (const auto& [atomic, expected] : rows)
    EXPECT_EQ(results_of({with_atomics(fmt::format("%x = OpISub %u32 %id u32(2);%r = OpAtomic{}", atomic)), 4}),
              expected)
        << atomic;
  EXPECT_EQ(results_of({"OpAtomicStore %wide u32(2) u32(0) u64(0);" + shared_barrier +
                            ";%w = OpAtomicIAdd %u64 %wide u32(2) u32(0) u64(0x80000000);%v = OpBitcast %u32x2 %w;"
                            "%r = OpCompositeExtract %u32 %v 1",
                        4}),
            "0 0 1 1");
  EXPECT_EQ(results_of({"%w = OpAtomicIAdd %u64 %wide u32(2) u32(0) u64(1);%r = OpUConvert %u32 %w", 2}), "? ?");
}

/// Why the shader cannot be a reference, if it cannot. Its lanes store nothing of their own if there are several
/// groups.
std::string doubt(const std::string& code, uint32_t groups = 1) {
  ShaderRun run = zeroed_run();
  run.group_count[0] = groups;
  const std::string ending = groups > 1 ? ";OpReturn;%dead = OpLabel;%r = OpUndef %u32" : "";
  const auto reference = reference_run(GroupShader{with_atomics(code + ending)}.module(), run);
  return reference ? "" : reference.error().message;
}

TEST(EvaluatorAtomics, AreAReferenceOnlyIfTheirOrderDoesNotShow) {
  const std::string total = ';' + buffer_barrier + ";%r = OpLoad %u32 %p";
  EXPECT_EQ(doubt("%a = OpAtomicIAdd ATOMIC %id;%b = OpAtomicIDecrement ATOMIC" + total), "");
  EXPECT_EQ(doubt("%a = OpAtomicUMax ATOMIC %id", 2), "");
  EXPECT_EQ(doubt("%r = OpAtomicIIncrement ATOMIC"), by_order);
  EXPECT_EQ(doubt("%a = OpAtomicExchange ATOMIC %id" + total), by_order);
  EXPECT_EQ(doubt("%a = OpAtomicIAdd ATOMIC %id;%b = OpAtomicXor ATOMIC %id" + total), by_order);
  // The difference is 1 only if no other lane comes between.
  EXPECT_EQ(doubt("%a = OpAtomicIIncrement ATOMIC;%b = OpAtomicIIncrement ATOMIC;%r = OpISub %u32 %b %a"), by_order);

  // The sum of all that the lanes found is the same in any order. Groups are not interleaved, so that proves nothing.
  const std::string sum = "%a = OpAtomicIIncrement ATOMIC;%q = OpAccessChain %to_word %words u32(0) u32(1);"
                          "%b = OpAtomicIAdd %u32 %q u32(1) u32(0) %a";
  EXPECT_EQ(doubt(sum + total), "");
  EXPECT_EQ(doubt(sum, 2), by_order);
}

TEST(EvaluatorAtomics, RaceWithPlainAccessesAndBeyondTheirScope) {
  const std::string raced = fmt::format("the input cannot be run: {}", race);
  EXPECT_EQ(doubt("%a = OpAtomicIAdd ATOMIC %id;%r = OpLoad %u32 %p"), raced);
  EXPECT_EQ(doubt("%a = OpAtomicIAdd %u32 %p u32(2) u32(0) %id", 2), raced);
}

TEST(EvaluatorAtomics, AWrongLaneInAScanIsCaught) {
  // One lane adds for its subgroup, and each then sums the square of what it would have found.
  const auto combined = [](std::string_view scan) {
    return fmt::format("%all = WaveIAdd %u32 %sg Reduce u32(1);%first = WaveElect %bool %sg;if %first a {{;"
                       "%old = OpAtomicIAdd ATOMIC %all;}} a;%found = OpPhi %u32 %old %a_then u32(0) %entry;"
                       "%base = WaveBroadcastFirst %u32 %sg %found;%before = WaveIAdd %u32 %sg {} u32(1);"
                       "%v = OpIAdd %u32 %base %before",
                       scan);
  };
  const auto module = [](const std::string& code) {
    return GroupShader{with_atomics(code + ";%s = OpIMul %u32 %v %v;%q = OpAccessChain %to_word %words u32(0) u32(1);"
                                           "%t = OpAtomicIAdd %u32 %q u32(1) u32(0) %s;%r = OpCopyObject %u32 %id"),
                       64}
        .module();
  };
  const Module original = module("%v = OpAtomicIIncrement ATOMIC");
  EXPECT_EQ(judge_against(module(combined("ExclusiveScan")), original), oracles::pass());
  EXPECT_EQ(judge_against(module(combined("InclusiveScan")), original).verdict, Verdict::Fail);
  EXPECT_EQ(words_in(must(reference_run(module(combined("ExclusiveScan")), zeroed_run(64))), {0, 1})[0], 64U);
}

} // namespace
} // namespace ravel::spirv

#include "ir/case_testing.h"
#include "ir/print.h"
#include "pipeline/resume/lower.h"

#include <gmock/gmock.h>

namespace ravel::resume {
namespace {

using ir::Type;
using ir::testing::parse;

/// The program, lowered with its frame in values. Also checks that lowering with either storage leaves no yield, and
/// gives these traces.
ir::Program lowered(std::string_view text, const std::vector<std::string>& expected) {
  ir::Case subject;
  for (const Storage storage : {Storage::Memory, Storage::Values}) {
    subject = parse(text);
    subject.program = lower(subject.program, storage).value();
    EXPECT_THAT(ir::print(subject), ::testing::Not(::testing::HasSubstr("yield ")));
    EXPECT_EQ(ir::parse_case(ir::print(subject)).value().program.frame, subject.program.frame);
    std::vector<std::string> traces;
    for (const ir::Trace& trace : ir::testing::traces(subject))
      traces.push_back(ir::to_string(trace));
    EXPECT_EQ(traces, expected) << ir::print(subject);
  }
  return subject.program;
}

TEST(Lower, MemoryHoldsOnlyWhatLivesAcrossAYield) {
  const ir::Program program = lower(parse(R"(func @main -> i32 {
^entry:
  %lane: i32 = lane_id 0
  %kept: i16 = trunc %lane
  %one: i32 = const 1
  yield %lane, ^after
^after:
  emit %kept
  return %one
})")
                                        .program,
                                    Storage::Memory)
                                  .value();
  EXPECT_EQ(program.frame, std::vector{Type::I16});
  // Only the resume point is a parameter.
  for (const ir::Block& block : program.functions[ir::entry_function].blocks)
    EXPECT_LE(block.parameters.size(), 1U);
}

TEST(Lower, AProgramWithoutYieldsIsUnchanged) {
  const ir::Program program = parse(R"(func @main -> i32 {
^entry merge ^end:
  %x: i32 = const 1
  switch %x, ^end
^dead:
  br ^end
^end:
  return %x
})")
                                  .program;
  EXPECT_EQ(lower(program).value(), program);
}

TEST(Lower, TheEntryBlockRunsOnceAndYieldsMayShareAResumeBlock) {
  lowered(R"(group_size 2 1 1
func @main -> i32 {
^entry:
  %lane: i32 = lane_id 0
  %one: i32 = const 1
  emit %lane
  yield %one, ^loop(%one, %lane)
^loop(%a: i32, %b: i32):
  switch %a, ^done, 1: ^swap, 0: ^grow
^swap:
  %sum: i32 = add %b, %b
  yield %sum, ^loop(%sum, %a)
^grow:
  %next: i32 = add %b, %one
  yield %a, ^loop(%next, %a)
^done:
  return %b
})",
          {"emit 0, yield 1, yield 0, yield 0, result 0", "emit 1, yield 1, yield 2, result 1"});
}

TEST(Lower, AFrameHoldsWhatIsLiveAndTheCalleesFrame) {
  const ir::Program program = lowered(R"(func @main -> i64 {
^entry:
  %x: i32 = const 5
  %y: i64 = call @outer(%x)
  return %y
}
func @outer -> i64 {
^entry(%x: i32):
  %kept: ref = box %x
  %flag: i1, %first: i32 = call @inner(%x)
  %again: i1, %second: i32 = call @inner(%first)
  emit %flag
  %old: i32 = unbox %kept
  %sum: i32 = add %old, %second
  %wide: i64 = zext %sum
  return %wide
}
func @inner -> i1, i32 {
^entry(%x: i32):
  %dead: i64 = zext %x
  %twice: i32 = add %x, %x
  yield %dead, ^next
^next:
  %same: i1 = eq %twice, %twice
  return %same, %twice
})",
                                      {"yield 5, yield 10, emit 1, result 25"});
  const auto results = [&](size_t function) { return program.functions[id_at<ir::FunctionId>(function)].result_types; };
  EXPECT_EQ(results(2), (std::vector{Type::I32, Type::I1, Type::I32}));
  EXPECT_EQ(results(1), (std::vector{Type::I32, Type::I1, Type::I1, Type::I32, Type::I32, Type::I64, Type::Ref}));
}

TEST(Lower, OnlySomeCalleesOfAnIndirectCallYield) {
  lowered(R"(group_size 3 1 1
func @main -> i32 {
^entry:
  %lane: i32 = lane_id 0
  %y: i32 = call_indirect [@plain, @pausing](%lane, %lane)
  return %y
}
func @plain -> i32 {
^entry(%x: i32):
  return %x
}
func @pausing -> i32 {
^entry(%x: i32):
  %y: i32 = const 7
  yield %x, ^next
^next:
  return %y
})",
          {"result 0", "yield 1, result 7", "result 2"});
}

TEST(Lower, RefusesFramesWithoutABound) {
  EXPECT_EQ(lower(parse(R"(func @main -> i32 {
^entry:
  %x: i32 = const 0
  return %x
}
func @again -> i32 {
^entry:
  %x: i32 = call @again()
  yield %x, ^next
^next:
  return %x
})")
                      .program)
                .error()
                .message,
            "a recursive function may yield, so its frame has no bound");

  std::string definitions;
  std::string uses;
  for (size_t value = 0; value < max_frame_values; ++value) {
    definitions += fmt::format("%{}: i32 = const 0\n", value);
    uses += fmt::format("emit %{}\n", value);
  }
  const std::string text =
      fmt::format("func @main -> i32 {{\n^a:\n{}yield %0, ^b\n^b:\n{}return %0\n}}", definitions, uses);
  EXPECT_EQ(lower(parse(text).program).error().message, "a coroutine's frame would hold more than 4096 values");
}

} // namespace
} // namespace ravel::resume

// The emitter and the evaluator, each as the other's check. The tests that need an assembler are in ../tools.

#include "fuzzers/generators/generate.h"
#include "oracles/oracle_testing.h"
#include "oracles/spirv/evaluator/extent.h"
#include "oracles/spirv/evaluator/judge.h"
#include "pipeline/resume/lower.h"
#include "pipeline/spirv/emitter/emit.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/structurize.h"

#include <gtest/gtest.h>

namespace ravel::spirv {
namespace {

using ir::testing::parse;
using oracles::Input;
using oracles::Kind;
using oracles::Outcome;
using oracles::Verdict;
using oracles::testing::must;

Module module_of(const ir::Case& subject, const EmitOptions& options = {}) {
  return must(Module::read(must(emit(subject, options))));
}

Outcome judge(const ir::Case& subject, const EmitOptions& options = {}) {
  return judge_traces(module_of(subject, options), must(Input::from_case(subject)));
}

/// Judges the module of one program against the traces of `return 1`.
Outcome judge_as_returning_one(std::string_view body) {
  const Input one = must(Input::from_case(parse("func @main -> i32 {\n^a:\n %x: i32 = const 1\n return %x\n}")));
  return judge_traces(module_of(parse(fmt::format(
                          "func @main -> i32 {{\n^a:\n %one: i32 = const 1\n %zero: i32 = const 0\n{}\n}}", body))),
                      one);
}

TEST(Emitted, GeneratedCasesKeepTheirTraces) {
  // Lanes may not interact here: they meet only where a module's declarations say, and these cases have none.
  const ir::Features features = emitted_features.without(ir::interactions);
  for (uint32_t seed = 0; seed < 200; ++seed) {
    Choices choices(seed);
    const EmitOptions options{
        .minor_version = seed % 7, .variables = seed % 2 == 0, .demoted = seed % 8 == 0, .case_order = seed % 3 == 0};
    const Input input = must(Input::from_case(fuzzers::generate_case(
        choices, {.limits = {.features = features, .recursion = false, .indirect_calls = false, .lanes = 12}})));
    ASSERT_EQ(judge_traces(module_of(input.subject, options), input), oracles::pass()) << "as it is, seed " << seed;

    ir::Case lowered = input.subject;
    lowered.program = must(structurizer::structurize(
        must(resume::lower(lowered.program, seed % 5 < 2 ? resume::Storage::Memory : resume::Storage::Values))));
    const Module module = module_of(lowered, options);
    const auto breach = validate(module);
    ASSERT_FALSE(breach) << to_string(*breach) << ", seed " << seed;
    ASSERT_EQ(judge_traces(module, input), oracles::pass()) << "structured, seed " << seed;
  }
}

TEST(Emitted, EdgesToOneTargetKeepTheirOwnArguments) {
  const ir::Case subject = parse(R"(
group_size 4 1 1
func @main -> i32 {
^entry merge ^join:
  %id: i32 = lane_id 0
  %a: i32 = const 10
  %b: i32 = const 20
  %c: i32 = const 30
  switch %id, ^join(%a, %b), 1: ^join(%b, %b), 2: ^join(%c, %a)
^join(%x: i32, %y: i32) merge ^end:
  emit %y
  %low: i1 = ult %x, %b
  cond_br %low, ^end(%x), ^end(%id)
^end(%r: i32):
  return %r
})");
  EXPECT_EQ(ir::to_string(ir::testing::traces(subject)[2]), "emit 10, result 2");
  for (const bool variables : {false, true}) {
    EXPECT_EQ(judge(subject, {.variables = variables}), oracles::pass());
    EXPECT_FALSE(validate(module_of(subject, {.variables = variables})));
  }
}

TEST(Emitted, BlocksFollowTheirDominatorsAndBadDeclarationsStay) {
  ir::Case subject = parse(R"(
func @main -> i32 {
^entry:
  br ^first
^second:
  return %x
^dead(%p: i32):
  return %p
^first:
  %x: i32 = const 1
  br ^second
})");
  const Module module = module_of(subject, {.case_order = true});
  EXPECT_FALSE(validate(module));
  EXPECT_EQ(module.functions().back().blocks.size(), 4U);
  subject.program.functions[ir::entry_function].blocks[ir::entry_block].merge = ir::BlockId{1};
  EXPECT_EQ(validate(module_of(subject)).value().rule, Rule::MergePlacement);
}

TEST(Emitted, RefusesWhatSpirvCannotHold) {
  ir::Case subject = parse(R"(
func @main -> i32 {
^a:
  %x: i32 = const 1
  return %x
}
func @wide {
^a:
  return
})");
  ir::Function& wide = subject.program.functions.back();
  for (int n = 0; n < 255; ++n)
    wide.blocks.front().parameters.push_back(wide.value_types.add(ir::Type::I32));
  EXPECT_TRUE(emit(subject));
  wide.blocks.front().parameters.push_back(wide.value_types.add(ir::Type::I32));
  EXPECT_EQ(emit(subject).error().message, "a function has more parameters or results than SPIR-V allows");
}

TEST(Evaluator, PoisonMayFlowWhereItDoesNotMatter) {
  EXPECT_EQ(judge_as_returning_one(R"(
  %p: i32 = poison
  %sum: i32 = add %p, %one
  %none: i32 = and %sum, %zero
  %yes: i1 = eq %none, %zero
  %r: i32 = select %yes, %one, %sum
  return %r)"),
            oracles::pass());
}

TEST(Evaluator, PoisonThatCanChangeATraceFails) {
  // Only one of the two ways is wrong, so one choice of junk would miss one of these.
  for (const char* edges : {"^b(%one), ^b(%zero)", "^b(%zero), ^b(%one)"}) {
    const Outcome outcome =
        judge_as_returning_one(fmt::format(" %p: i1 = poison\n cond_br %p, {}\n^b(%r: i32):\n return %r", edges));
    EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::Poison) << outcome;
    EXPECT_EQ(outcome.message, "an undefined value decides a branch");
  }
  EXPECT_EQ(judge_as_returning_one(" %p: i32 = poison\n return %p").message,
            "an undefined value is stored in a buffer");
}

TEST(Evaluator, AHarmlessBranchOnPoisonIsUndecided) {
  EXPECT_EQ(judge_as_returning_one(" %p: i1 = poison\n cond_br %p, ^b, ^b\n^b:\n return %one").verdict,
            Verdict::Undecided);
}

TEST(Evaluator, NamesEachKindOfFailure) {
  EXPECT_EQ(judge_as_returning_one(" return %zero").kind, Kind::WrongResult);
  EXPECT_EQ(judge_as_returning_one(" return %zero").verdict, Verdict::Fail);
  EXPECT_EQ(judge_as_returning_one(" unreachable").kind, Kind::Fault);
  EXPECT_EQ(judge_as_returning_one(" br ^b\n^b:\n br ^b").kind, Kind::Hang);
}

/// Lanes 0 and 1 disagree on `%odd`.
Verdict barrier_verdict(std::string_view blocks) {
  return judge(parse(fmt::format(R"(
group_size 2 1 1
group_count 2 1 1
func @main -> i32 {{
^entry:
  %id: i32 = lane_id 0
  %odd: i1 = trunc %id
  %wide: i64 = sext %odd
  %true: i1 = const 1
  br ^a
{}
^end:
  return %id
}})",
                                 blocks)),
               {.barriers = true})
      .verdict;
}

TEST(Evaluator, BarriersNeedGuaranteedUniformControlFlow) {
  // A barrier is allowed after a merge block, and under a branch that all lanes take alike.
  EXPECT_EQ(barrier_verdict("^a merge ^m:\n cond_br %odd, ^b, ^m\n^b:\n br ^m\n^m:\n yield %wide, ^end"),
            Verdict::Pass);
  EXPECT_EQ(barrier_verdict("^a merge ^end:\n cond_br %true, ^b, ^end\n^b:\n yield %id, ^end"), Verdict::Pass);
  // One lane never arrives, or the two arrive at different barriers.
  EXPECT_EQ(barrier_verdict("^a merge ^end:\n cond_br %odd, ^b, ^end\n^b:\n yield %id, ^end"), Verdict::Skipped);
  EXPECT_EQ(barrier_verdict("^a merge ^end:\n cond_br %odd, ^b, ^c\n^b:\n yield %id, ^end\n^c:\n yield %id, ^end"),
            Verdict::Skipped);
  // Both arrive, but nothing promises that lanes meet at a continue target.
  EXPECT_EQ(barrier_verdict("^a merge ^end continue ^c:\n cond_br %odd, ^b, ^c\n^b:\n br ^c\n"
                            "^c:\n yield %id, ^d\n^d:\n cond_br %true, ^end, ^a"),
            Verdict::Skipped);
}

TEST(Emitter, LanesThatLeaveACalleeByDifferentReturnsMeetBeforeABarrier) {
  EXPECT_EQ(judge(parse(R"(
group_size 2 1 1
func @main -> i32 {
^a:
  %id: i32 = lane_id 0
  %x: i32 = call @either(%id)
  yield %x, ^b
^b:
  return %id
}
func @either -> i32 {
^a(%id: i32) merge ^c:
  %odd: i1 = trunc %id
  cond_br %odd, ^b, ^c
^b:
  return %id
^c:
  %other: i32 = not %id
  return %other
})"),
                  {.barriers = true})
                .verdict,
            Verdict::Pass);
}

TEST(Extent, CountsEarlyReturnsAndInlinedCalls) {
  const Extent extent = measure_extent(module_of(parse(R"(
func @main -> i32 {
^a merge ^c:
  %x: i32 = lane_id 0
  %odd: i1 = trunc %x
  cond_br %odd, ^b, ^c
^b:
  return %x
^c merge ^d continue ^c:
  call @spin(%odd)
  call @spin(%odd)
  cond_br %odd, ^c, ^d
^d:
  return %x
}
func @spin {
^a(%again: i1):
  br ^b
^b merge ^c continue ^b:
  cond_br %again, ^b, ^c
^c:
  return
})")));
  EXPECT_EQ(extent.nesting, 3U);
  EXPECT_EQ(extent.loops, 3U);
  ASSERT_EQ(extent.loops_at.size(), 2U);
  EXPECT_EQ(extent.loops_at.begin()->second, 3U);
}

} // namespace
} // namespace ravel::spirv

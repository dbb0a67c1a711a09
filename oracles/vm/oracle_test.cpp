#include "fuzzers/bytecode/generate.h"
#include "oracles/oracle_testing.h"
#include "oracles/vm/oracle.h"
#include "oracles/vm/schedule.h"
#include "pipeline/vm/compile.h"
#include "pipeline/vm/file.h"
#include "pipeline/vm/text.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::must;
using ::testing::StartsWith;

class VmOracleTest : public ::testing::Test {
protected:
  /// Checks a case whose disassembly has `from` replaced by `to`.
  Outcome with_edit(std::string_view source, std::string_view from, std::string_view to) {
    const Request request = testing::request(info, ir::testing::parse(source));
    EXPECT_TRUE(check(*oracle, request).passed());
    return testing::check_with_fault(*oracle, request, "bytecode", [&](ArtifactPtr output) {
      std::string text = output->text();
      EXPECT_THAT(text, HasSubstr(std::string(from)));
      return make_artifact(Format::Bytecode, text.replace(text.find(from), from.size(), to));
    });
  }

  Request file(std::string bytes, Settings settings = {}) const {
    return {Input::from_bytes(Format::Bytecode, std::move(bytes), "x.rvb"),
            with_fallbacks(std::move(settings), info.settings)};
  }

  OracleInfo info = vm_oracle();
  std::unique_ptr<Oracle> oracle = must(info.open({}));
};

void expect_failure(const Outcome& outcome, Kind kind, std::string_view message) {
  EXPECT_TRUE(outcome.failed()) << outcome;
  EXPECT_EQ(outcome.kind, kind) << outcome;
  EXPECT_EQ(outcome.blame, "bytecode");
  EXPECT_THAT(outcome.message, HasSubstr(std::string(message)));
}

constexpr std::string_view swapping_loop = R"(
func @main -> i64 {
^entry:
  %x: i64 = const 0x100000001
  %y: i64 = const 2
  %again: i1 = const 1
  br ^loop(%x, %y, %again)
^loop(%a: i64, %b: i64, %more: i1):
  %less: i1 = not %more
  cond_br %more, ^loop(%b, %a, %less), ^done
^done:
  emit %a
  return %b
})";

constexpr std::string_view shared_at_yield = R"(
func @main -> i32 {
^entry:
  %n: i32 = const 7
  %r: ref = box %n
  yield %n, ^resume(%r, %r)
^resume(%p: ref, %q: ref):
  %a: i32 = unbox %p
  %b: i32 = unbox %q
  %sum: i32 = add %a, %b
  return %sum
})";

constexpr std::string_view yield_in_callee = R"(
func @main -> i32 {
^entry:
  %one: i32 = const 1
  %two: i32 = const 2
  %kept: ref = box %one
  %given: ref = box %two
  %back: ref = call @wait(%given, %kept)
  %a: i32 = unbox %kept
  %b: i32 = unbox %back
  %sum: i32 = add %a, %b
  return %sum
}
func @wait -> ref {
^entry(%r: ref, %unused: ref):
  %three: i32 = const 3
  %fresh: ref = box %three
  yield %three, ^first(%fresh, %r)
^first(%dead: ref, %live: ref):
  yield %three, ^second
^second:
  return %live
})";

// The seeds of the next three tests carry on under --gtest_repeat, which turns them into one long run.

TEST_F(VmOracleTest, PassesGeneratedCases) {
  static uint64_t seed = 0;
  for (const uint64_t end = seed + 1000; seed < end; ++seed) {
    Choices choices(seed);
    fuzzers::GeneratorOptions options{.limits = {.prefer_yields = seed % 2 == 0}};
    // Most cases are small, to be quick. One in 25 is drawn as a campaign draws it.
    if (seed % 25 != 0) {
      options.blocks = choices.between(3, 10);
      options.lanes = 3;
    }
    const ir::Case subject = fuzzers::generate_case(choices, options);
    const Outcome outcome =
        check(*oracle, testing::request(info, subject, draw_choices(choices, {}, *oracle, info.settings)));
    ASSERT_TRUE(outcome.passed()) << "seed " << seed << ": " << outcome;
  }
}

TEST_F(VmOracleTest, PassesLiftedCases) {
  static uint64_t seed = 0;
  for (const uint64_t end = seed + 200; seed < end; ++seed) {
    Choices choices(seed);
    const Outcome outcome =
        check(*oracle, testing::request(info, fuzzers::generate_lifted_case(choices, {.lanes = 4})));
    ASSERT_TRUE(outcome.passed()) << "seed " << seed << ": " << outcome;
  }
}

TEST_F(VmOracleTest, RunsOrRejectsGeneratedBytecode) {
  uint32_t rejected = 0;
  static uint64_t seed = 0;
  for (const uint64_t end = seed + 1000; seed < end; ++seed) {
    Choices choices(seed);
    const Outcome outcome = check(*oracle, file(fuzzers::generate_bytecode(choices)));
    ASSERT_TRUE(outcome.passed()) << "seed " << seed << ": " << outcome;
    rejected += outcome.message.starts_with("rejected") ? 1 : 0;
  }
  EXPECT_GT(rejected, 150U);
  EXPECT_LT(rejected, 500U);
}

TEST_F(VmOracleTest, CatchesASwapDoneAsTwoCopies) {
  expect_failure(with_edit(swapping_loop, "d2 = copy d0\n  d0 = copy d1\n  d1 = copy d2", "d0 = copy d1\nd1 = copy d0"),
                 Kind::WrongResult, "4294967297");
}

TEST_F(VmOracleTest, CatchesArgumentsMovedAfterSuspending) {
  // The traces are right all the same: only the suspended frame shows the fault.
  const Outcome outcome =
      with_edit(shared_at_yield, "r1 = copy r0\n  yield w0, ^4\n^4:", "yield w0, ^4\n^4:\nr1 = copy r0");
  expect_failure(outcome, Kind::Fault, "live references");
  EXPECT_THAT(outcome.detail, HasSubstr("live: [7, 7]\nheld: [7]"));
}

TEST_F(VmOracleTest, CatchesADeadReferenceHeldAtAYield) {
  const Outcome outcome = with_edit(yield_in_callee, "drop move r1\n  yield", "yield");
  expect_failure(outcome, Kind::Leak, "live references");
  EXPECT_THAT(outcome.detail, HasSubstr("live: [1, 2]\nheld: [1, 2, 3]"));
}

TEST_F(VmOracleTest, CatchesADeadReferenceInACaller) {
  expect_failure(with_edit(yield_in_callee, "call @1, move r1", "call @1, r1"), Kind::Leak, "live references");
}

TEST_F(VmOracleTest, CatchesAReferenceThatIsNeverReleased) {
  expect_failure(with_edit(shared_at_yield, "unbox move r1", "unbox r1"), Kind::Leak, "swept");
}

TEST_F(VmOracleTest, CatchesAReferenceMovedTooEarly) {
  expect_failure(with_edit(shared_at_yield, "copy r0", "copy move r0"), Kind::InvalidOutput,
                 "r0 may be unset or moved");
}

TEST_F(VmOracleTest, CatchesADroppedSuspension) {
  expect_failure(with_edit(shared_at_yield, "yield w0, ^4", "emit w0\njump ^4"), Kind::WrongResult, "yield 7");
}

TEST_F(VmOracleTest, CatchesAnEndlessLoop) {
  expect_failure(with_edit(swapping_loop, "b1 = not b0", "b1 = copy b0"), Kind::Hang, "step budget");
}

TEST(RunFibers, CatchesABoxThatNothingHolds) {
  const auto executable = must(vm::Executable::create(must(vm::compile(ir::testing::parse(shared_at_yield)))));
  const vm::Expectation lane{.steps = 100, .trace = {{ir::Tag::Yield, 7}, {ir::Tag::Result, 14}}};
  vm::Heap heap;
  EXPECT_TRUE(vm::run_fibers(executable, heap, {&lane, 1}, {}).passed());
  heap.allocate(5);
  const Outcome outcome = vm::run_fibers(executable, heap, {&lane, 1}, {});
  EXPECT_TRUE(outcome.failed());
  EXPECT_EQ(outcome.kind, Kind::Leak);
}

TEST_F(VmOracleTest, InterleavesFibersAndDestroysSome) {
  Request request = testing::request(info, ir::testing::parse("group_size 8 1 1" + std::string(yield_in_callee)));
  std::string log;
  std::string lanes;
  request.log = [&](std::string_view line) {
    log += std::string(line) + '\n';
    lanes += line[std::string_view("lane ").size()];
  };
  EXPECT_TRUE(check(*oracle, request).passed());
  EXPECT_THAT(log, HasSubstr("(second fiber): destroyed"));
  EXPECT_THAT(log, HasSubstr("holding [1, 2]; trace: yield 3\n"));
  EXPECT_FALSE(std::ranges::is_sorted(lanes));
}

TEST(LiveReferences, CountsTheResumeBlockAndTheCallers) {
  const ir::Case subject = ir::testing::parse(yield_in_callee);
  EXPECT_THAT(vm::live_references_at_yields(subject, ir::testing::traces(subject)),
              ElementsAre(ElementsAre(ElementsAre(1, 2), ElementsAre(1, 2))));
}

TEST_F(VmOracleTest, AgreesOnWhyALaneDoesNotFinish) {
  for (const char* code :
       {"trap", "^a:\njump ^a", "w0 = const 1\n^a:\nyield w0, ^a", "call @1\ntrap\nfunc @1()\ncall @1\nreturn"}) {
    const Outcome outcome = check(*oracle, file(fmt::format("bytecode 1\nfunc @0() -> i32\n{}", code)));
    EXPECT_EQ(outcome, pass()) << code;
  }
}

TEST_F(VmOracleTest, RefusesAUsersInvalidFile) {
  const auto admitted = oracle->admit(file("bytecode 1\nfunc @0() -> i32\nreturn w0"));
  ASSERT_FALSE(admitted);
  EXPECT_EQ(admitted.error().message, "x.rvb: @0, instruction 0: w0 may be unset here");
}

TEST_F(VmOracleTest, DisassemblesAFile) {
  const Request request = file(vm::encode(must(vm::compile(ir::testing::parse(shared_at_yield)))));
  EXPECT_THAT(must(run_until(must(make_plan(*oracle, request)), request.input, "bytecode"))->text(),
              StartsWith("bytecode 1\n\nfunc @0() -> i32\n  w0 = const 7\n"));
}

} // namespace
} // namespace ravel::oracles

#include "fuzzers/bytecode/generate.h"
#include "oracles/iree/emit.h"
#include "oracles/iree/evaluate.h"
#include "oracles/iree/iree_testing.h"
#include "oracles/iree/oracle.h"
#include "oracles/oracle_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::must;

// This needs no IREE.
TEST(IreeEmitter, KeepsTheTracesOfGeneratedCases) {
  for (uint64_t seed = 0; seed < 160; ++seed) {
    Choices choices(seed);
    const fuzzers::GeneratorOptions options{.lanes = 3};
    const ir::Case subject =
        seed % 3 == 0 ? fuzzers::generate_lifted_case(choices, options) : fuzzers::generate_case(choices, options);
    const iree::Member member{&subject, {(seed & 1) != 0, (seed & 2) != 0, (seed & 4) != 0, (seed & 8) != 0}};
    EXPECT_EQ(must(iree::evaluate(iree::emit_module({&member, 1}), "case0", 10'000'000)),
              iree::flatten(ir::testing::traces(subject)))
        << seed;
  }
}

TEST(IreeTools, SaysHowToGetThem) {
  EXPECT_EQ(iree_oracle().open({.iree = "nowhere"}).error().message,
            "iree-compile is not in nowhere: run `scripts/get iree`, or name your own build with --iree BINDIR");
}

/// Swaps two 64-bit values and two references at each yield of a callee.
constexpr std::string_view swapping_callee = R"(
group_size 2 1 1
func @main -> i64 {
^entry:
  %lane: i32 = lane_id 0
  %three: i32 = const 3
  %n: i32 = add %lane, %three
  %p: ref = box %lane
  %q: ref = box %three
  %result: i64 = call @spin(%n, %p, %q)
  return %result
}
func @spin -> i64 {
^entry(%n: i32, %p0: ref, %q0: ref):
  %x: i64 = const 0x100000007
  %y: i64 = zext %n
  %one: i32 = const 1
  br ^loop(%n, %x, %y, %p0, %q0)
^loop(%i: i32, %a: i64, %b: i64, %p: ref, %q: ref):
  %v: i32 = unbox %p
  emit %v
  switch %i, ^again, 1: ^done
^again:
  %next: i32 = sub %i, %one
  yield %a, ^loop(%next, %b, %a, %q, %p)
^done:
  return %b
})";

class IreeTest : public ::testing::Test {
protected:
  void SetUp() override {
    auto opened = info.open(iree::testing::installed_tools());
    if (!opened)
      GTEST_SKIP() << opened.error().message;
    oracle = *std::move(opened);
  }

  Request request(Settings settings = {}) const {
    return testing::request(info, ir::testing::parse(swapping_callee), std::move(settings));
  }

  /// A stand-in for a wrong compiler: IREE's own, on an edited module.
  Outcome with_miscompile(std::string_view from, std::string_view to) {
    const Request sound = request();
    Plan plan = must(make_plan(*oracle, sound));
    Stage& compile = plan.stages.back();
    compile.transform = [&, real = compile.transform](ArtifactPtr mlir) {
      return real(edit(from, to)(std::move(mlir)));
    };
    return run_plan(plan, sound.input);
  }

  static testing::Fault edit(std::string_view from, std::string_view to) {
    return [=](ArtifactPtr mlir) {
      EXPECT_THAT(mlir->bytes(), HasSubstr(std::string(from)));
      return make_artifact(Format::Mlir, replace_all(mlir->bytes(), from, to));
    };
  }

  OracleInfo info = iree_oracle();
  std::unique_ptr<Oracle> oracle;
};

constexpr std::string_view swap = "vm.yield ^b1(%v12, %v8, %v7,";
constexpr std::string_view two_copies = "vm.yield ^b1(%v12, %v8, %v8,";

TEST_F(IreeTest, RunsYieldsInEverySpelling) {
  EXPECT_EQ(check(*oracle, request()), pass());
  EXPECT_EQ(
      check(*oracle,
            request({{"calls", "yieldable"}, {"constants", "opaque"}, {"switch", "table"}, {"export", "public"}})),
      pass());
  EXPECT_EQ(check(*oracle, request({{"inline", "yes"}})), pass());
}

TEST_F(IreeTest, ScreensManyCasesInOneModule) {
  Request wrong = request();
  wrong.input.reference.traces[1].back().value += 1;
  const Request plain = request();
  const Request yieldable = request({{"calls", "yieldable"}});
  EXPECT_THAT(oracle->screen(std::array<const Request*, 3>{&plain, &wrong, &yieldable}),
              ElementsAre(true, false, true));
}

TEST_F(IreeTest, CatchesASwapDoneAsTwoCopies) {
  const Outcome outcome = with_miscompile(swap, two_copies);
  EXPECT_TRUE(outcome.failed()) << outcome;
  EXPECT_EQ(outcome.message, "lane 0, entry 5: expected result 3, got result 3");
}

TEST_F(IreeTest, CatchesAFaultAtRunTime) {
  const Outcome outcome = with_miscompile("vm.const.i64 4", "vm.const.i64 2");
  EXPECT_TRUE(outcome.failed()) << outcome;
  EXPECT_EQ(outcome.kind, Kind::Fault);
  EXPECT_THAT(outcome.message, HasSubstr("OUT_OF_RANGE"));
}

TEST_F(IreeTest, DoesNotBlameIreeForTheEmitter) {
  for (const std::string_view wrong : {two_copies, std::string_view("vm.yield ^b1(%v12, %v7,")}) {
    const Outcome outcome = testing::check_with_fault(*oracle, request(), "iree", edit(swap, wrong));
    EXPECT_EQ(outcome.verdict, Verdict::Internal) << outcome;
  }
}

TEST_F(IreeTest, GivesAReproducerWithItsExpectedList) {
  const Request alone = request();
  const Reproducer reproducer = must(must(make_plan(*oracle, alone)).reproducer());
  EXPECT_EQ(reproducer.file_name, "repro.mlir");
  EXPECT_THAT(reproducer.text, HasSubstr("\n// 1 0 2 4294967303 1 3 2 3 1 0 3 3 1 1 "));
  EXPECT_THAT(reproducer.text, HasSubstr(std::string(swap)));
}

} // namespace
} // namespace ravel::oracles

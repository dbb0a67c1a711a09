#include "fuzzers/bytecode/generate.h"
#include "oracles/iree/emit.h"
#include "oracles/iree/evaluate.h"
#include "oracles/iree/iree_testing.h"
#include "oracles/iree/oracle.h"
#include "oracles/iree/registers.h"
#include "oracles/oracle_testing.h"
#include "oracles/reproducing/script.h"
#include "support/files.h"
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
    EXPECT_EQ(must(iree::evaluate(iree::emit_module({&member, 1}), "case0", 10'000'000)).list,
              iree::flatten(ir::testing::traces(subject)))
        << seed;
  }
}

TEST(IreeEmitter, BoundsWhatInliningAdds) {
  std::string text = "func @main -> i32 {\n^entry:\ncall @f0()\n%x: i32 = const 0\nreturn %x\n}\n";
  for (int depth = 0; depth < 8; ++depth)
    text += fmt::format("func @f{0} {{\n^entry:\ncall @f{1}()\ncall @f{1}()\nreturn\n}}\n", depth, depth + 1);
  const ir::Case subject = ir::testing::parse(text + "func @f8 {\n^entry:\nreturn\n}\n");
  const iree::Member member{&subject, {.inlining = true}};
  const std::string mlir = iree::emit_module({&member, 1});
  EXPECT_THAT(mlir, HasSubstr("@case0_f3() -> () attributes {}"));
  EXPECT_THAT(mlir, HasSubstr("@case0_f2() -> () attributes {inlining_policy"));
}

TEST(IreeRegisters, TellsAnOverwrittenWordFromAScratchRegister) {
  const auto with_moves = [](std::string_view edges) {
    return iree::check_registers(fmt::format("vm.cond_br %c, ^bb1, ^bb2 {{remap_registers = [{}]}}\n}}", edges));
  };
  EXPECT_EQ(with_moves(R"(["i0+1->i8+9", "i2+3->i0+1", "i8+9->i2+3"], ["i1->i4", "r1->r2"])"), pass());
  EXPECT_EQ(with_moves(R"([], ["i0+1->i2+3", "i3->i4"])").detail, "an edge does i0+1->i2+3, i3->i4, in that order");
  EXPECT_TRUE(with_moves(R"(["i0->i3", "i2+3->i4+5"], [])").failed());
}

TEST(IreeRegisters, FindsAnArgumentInTheRegisterOfALiveValue) {
  const auto with_argument_in = [](std::string_view place) {
    return iree::check_registers(replace_all(R"(
      %0:2 = vm.call @f() {block_live_in = [], block_registers = [], result_registers = ["i0", "i2+3"]}
      vm.br ^bb1(%0#0 : i32) {remap_registers = [[]]}
    ^bb1(%1: i32):  // pred: ^bb0
      vm.return {block_live_in = ["%0#1"], block_registers = ["PLACE"]} %0#1, %1 : i64, i32
    })",
                                             "PLACE", place));
  };
  EXPECT_EQ(with_argument_in("i0"), pass());
  EXPECT_EQ(with_argument_in("r3"), pass());
  EXPECT_EQ(with_argument_in("i3").detail, "%0#1 is in i2+3, and an argument in i3, at: vm.return");
}

TEST(IreeTools, SaysHowToGetThem) {
  EXPECT_EQ(iree_oracle().open({.paths = {{"iree", "nowhere"}}}).error().message,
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
  // Inlined with its i64 values, the callee meets the known issue iree-moves-of-mixed-width.
  const std::string narrow =
      replace_all(replace_all(replace_all(swapping_callee, "i64", "i32"), "zext", "not"), "0x1000", "0x");
  EXPECT_EQ(check(*oracle, testing::request(info, ir::testing::parse(narrow), {{"inline", "yes"}})), pass());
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
  EXPECT_EQ(outcome.message, "lane 1, entry 5: expected yield 4294967303, got yield 4");
}

TEST_F(IreeTest, CatchesADroppedSuspension) {
  const Outcome outcome = with_miscompile("vm.yield ^", "vm.br ^");
  EXPECT_TRUE(outcome.failed()) << outcome;
  EXPECT_EQ(outcome.message, "expected 5 suspensions, got 0");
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
  Reproducer reproducer = must(must(make_plan(*oracle, alone)).reproducer({}));
  EXPECT_EQ(reproducer.file_name, "repro.mlir");
  EXPECT_THAT(reproducer.text, HasSubstr("\n//expect 1\n//expect 0\n//expect 2\n//expect 4294967303\n"));
  EXPECT_THAT(reproducer.text, HasSubstr(std::string(swap)));

  const CommandRun run = run_beside(reproducer, reproducer.command + " && cat repro.printed").value();
  EXPECT_FALSE(run.failed);
  EXPECT_THAT(run.output, HasSubstr("resumed 5 times"));
  reproducer.text += "//expect 7\n";
  EXPECT_TRUE(run_beside(reproducer, reproducer.command).value().failed);
}

TEST_F(IreeTest, DoesNotBlameARunnerThatCannotLoadTheResumer) {
  const auto folder = must(TemporaryFolder::create());
  for (const char* program : {"iree-compile", "iree-opt"})
    std::filesystem::create_symlink(std::filesystem::absolute(".targets/iree/bin") / program, folder.path() / program);
  std::filesystem::create_symlink("/bin/false", folder.path() / "iree-run-module");
  const Outcome outcome = check(*must(info.open({.paths = {{"iree", folder.path()}}})), request());
  EXPECT_EQ(outcome.verdict, Verdict::Undecided) << outcome;
  EXPECT_THAT(outcome.message, HasSubstr("resume=iree"));
}

} // namespace
} // namespace ravel::oracles

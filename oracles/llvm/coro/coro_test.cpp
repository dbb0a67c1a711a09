#include "fuzzers/generators/generate.h"
#include "oracles/llvm/coro/native.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/pipeline_blame.h"
#include "oracles/llvm/toolchain/tools_testing.h"
#include "oracles/oracle_testing.h"
#include "oracles/reproducing/script.h"
#include "support/files.h"
#include "support/replace.h"
#include "support/text.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
OracleInfo llvm_coro_oracle();
}

namespace ravel::coro {
namespace {

using namespace oracles;
using oracles::testing::must;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Yields at two depths, into a shared resume block, and through an indirect call whose other callee never yields.
constexpr std::string_view nested = R"(
group_size 3 1 1
array 2
func @main -> i64 {
^entry:
  %lane: i32 = lane_id 0
  %one: i32 = const 1
  store %one, %lane
  %left: i32, %wide: i64 = call_indirect [@count, @quiet](%lane, %lane)
  %odd: i1 = trunc %lane
  cond_br %odd, ^a, ^b
^a:
  yield %odd, ^resume(%left, %lane)
^b:
  yield %wide, ^resume(%lane, %left)
^resume(%x: i32, %y: i32):
  %kept: i32 = load %one
  %difference: i32 = sub %x, %y
  emit %difference
  emit %kept
  return %wide
}
func @count -> i32, i64 {
^entry(%n: i32):
  %zero: i32 = const 0
  %more: i1 = ne %n, %zero
  cond_br %more, ^down, ^done(%n)
^down:
  %one: i32 = const 1
  %less: i32 = sub %n, %one
  %inner: i32, %unused: i64 = call @count(%less)
  %sum: i32 = add %inner, %n
  yield %sum, ^done(%sum)
^done(%total: i32):
  %wide: i64 = const 0x123456789
  return %total, %wide
}
func @quiet -> i32, i64 {
^entry(%n: i32):
  %wide: i64 = sext %n
  return %n, %wide
}
)";

/// A callee takes 64 arguments, and emits half of them before its yield and half after it.
ir::Case many_arguments() {
  std::vector<std::string> arguments;
  std::vector<std::string> parameters;
  std::string constants;
  std::string uses[2];
  for (uint32_t n = 0; n < 64; ++n) {
    const char* type = n % 3 == 0 ? "i64" : n % 7 == 0 ? "i1" : "i32";
    constants += fmt::format("%x{}: {} = const {}\n", n, type, n % 3 != 0 && n % 7 == 0 ? n % 2 : 1000 + n);
    arguments.push_back(fmt::format("%x{}", n));
    parameters.push_back(fmt::format("%x{}: {}", n, type));
    uses[n % 2] += fmt::format("emit %x{}\n", n);
  }
  return ir::testing::parse(fmt::format("func @main -> i64 {{\n^entry:\n{}call @wide({})\nreturn %x0\n}}\n"
                                        "func @wide {{\n^entry({}):\n{}yield %x0, ^later\n^later:\n{}return\n}}\n",
                                        constants, join(arguments, ", "), join(parameters, ", "), uses[0], uses[1]));
}

class CoroOracle : public ::testing::TestWithParam<size_t> {
protected:
  void SetUp() override {
    if (const auto native = Native::open(machine()); !native)
      GTEST_SKIP() << native.error();
  }

  static const Machine& machine() { return machines[GetParam()]; }
  Request request(ir::Case subject, Settings settings = {}) const {
    settings["machine"] = machine().name;
    return oracles::testing::request(info, std::move(subject), std::move(settings));
  }

  /// Checks `nested` with one stage's IR edited.
  Outcome check_edited(std::string_view stage, std::string_view before, std::string_view after,
                       const std::string& addition = {}) {
    const auto edit = [=](ArtifactPtr module) {
      EXPECT_THAT(module->bytes(), HasSubstr(before));
      return llvm_ir::module_artifact(replace_all(module->bytes(), before, after) + addition);
    };
    return oracles::testing::check_with_fault(*oracle, request(ir::testing::parse(nested), {{"opt", "0"}}), stage,
                                              edit);
  }

  OracleInfo info = llvm_coro_oracle();
  std::unique_ptr<Oracle> oracle = must(info.open({}));
};

INSTANTIATE_TEST_SUITE_P(Machines, CoroOracle, ::testing::Range<size_t>(0, machines.size()),
                         [](const auto& row) { return replace_all(machines[row.param].name, "-", "_"); });

TEST_P(CoroOracle, EachLoweringRunsNestedYields) {
  for (const std::string lowering : {"switch", "elidable", "annotated", "retcon"})
    for (const std::string opt : {"0", "2"}) {
      // LLVM 22 miscompiles a recursive retcon coroutine: see corpus/regressions/llvm-sccp-recursive-retcon.rvl.
      const bool recursive = lowering != "retcon" || opt == "0";
      const std::string text = recursive ? std::string(nested) : replace_all(nested, "call @count", "call @quiet");
      const Request asked = request(ir::testing::parse(text), {{"lowering", lowering}, {"opt", opt}});
      EXPECT_EQ(check(*oracle, asked), pass()) << lowering << opt;
    }
}

TEST_P(CoroOracle, GeneratedCasesPassWithAndWithoutTheCoroutinePasses) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Choices choices(seed);
    const Settings settings = draw_choices(choices, {}, *oracle, info.settings);
    const Request asked = request(
        fuzzers::generate_case(choices, {.limits = oracle->limits(settings), .blocks = 16, .lanes = 8}), settings);
    const Plan plan = must(make_plan(*oracle, asked));
    EXPECT_EQ(run_plan(plan, asked.input), pass()) << seed;
    EXPECT_EQ(plan.stages[0].evaluate(*must(run_until(plan, asked.input, "llvm"))), pass()) << seed;
  }
}

/// Plants the fault of a function that finds its stack arguments as if its prologue had pushed one word less. It is
/// made in the assembly, at the load from furthest up the stack.
TEST_P(CoroOracle, CatchesAStackArgumentMisreadAfterThePrologue) {
  for (const std::string_view function : {"kernel", "f1"}) {
    const Request asked = request(many_arguments(), {{"callees", "opaque"}});
    const Plan plan = must(make_plan(*oracle, asked));
    ASSERT_EQ(run_plan(plan, asked.input), pass());

    const auto linked = must(llvm_ir::Toolchain::open(""));
    llvm_ir::Codegen codegen = codegen_for(machine(), 2);
    codegen.output = llvm_ir::Codegen::Output::Assembly;
    std::string assembly = must(generate_code(linked, must(run_until(plan, asked.input, "lowered")), codegen));
    const size_t start = assembly.find(fmt::format("\n{}:", function));
    const size_t end = assembly.find(".Lfunc_end", start);
    const std::string_view stack = machine().word == "i32" ? "(%esp), " : "(%rsp), ";
    std::pair<uint64_t, size_t> furthest;
    for (size_t at = assembly.find(stack, start); at < end; at = assembly.find(stack, at + 1)) {
      const size_t digits = assembly.find_last_not_of("0123456789", at - 1) + 1;
      furthest = std::max(furthest, {parse_unsigned(assembly.substr(digits, at - digits)).value_or(0), at});
    }
    ASSERT_GT(furthest.first, 200U);
    assembly.insert(furthest.second, "-4");
    std::string module;
    for (const std::string& line : split(assembly, '\n'))
      module += fmt::format("module asm \"{}\"\n", replace_all(replace_all(line, "\\", "\\5C"), "\"", "\\22"));
    const std::string object = must(generate_code(linked, llvm_ir::module_artifact(module), codegen_for(machine(), 0)));

    const Outcome outcome = oracles::testing::check_with_fault(
        *oracle, asked, "object", [&](ArtifactPtr) { return make_artifact(Format::Object, object); });
    EXPECT_EQ(outcome.verdict, Verdict::Fail);
    EXPECT_EQ(outcome.kind, Kind::WrongResult);
    EXPECT_EQ(outcome.blame, "object");
    EXPECT_THAT(outcome.message, HasSubstr(function == "kernel" ? "expected argument " : "expected emit 1063"));
  }
}

TEST_P(CoroOracle, CatchesEachWayToFreeAFrameWrongly) {
  const struct {
    std::string_view code;
    Kind kind;
    std::string_view message;
  } faults[] = {
      {"", Kind::Leak, "a frame was not freed"},
      {"call void @release(ptr @input)", Kind::Fault, "what was freed is not a live frame"},
      {"call void @release(ptr %frame) call void @release(ptr %frame)", Kind::Fault,
       "what was freed is not a live frame"},
      {"call void @release(ptr %frame) store i8 0, ptr %frame", Kind::Fault,
       "memory outside the live frames was written"},
      {"store volatile i8 0, ptr null", Kind::Fault, "the program was killed: Segmentation fault"},
  };
  for (const auto& fault : faults) {
    const Outcome outcome = check_edited("lowered", "call void @release(", "call void @faulty(",
                                         fmt::format("define void @faulty(ptr %frame) {{ {} ret void }}", fault.code));
    EXPECT_EQ(outcome.verdict, Verdict::Fail) << outcome;
    EXPECT_EQ(outcome.kind, fault.kind);
    EXPECT_EQ(outcome.message, fault.message);
    EXPECT_EQ(outcome.blame, "lowered");
  }
}

TEST_P(CoroOracle, CatchesASkippedCleanup) {
  const Outcome outcome = check_edited("lowered", "call void @report(i32 100,", "; ");
  EXPECT_EQ(outcome.verdict, Verdict::Fail);
  EXPECT_EQ(outcome.message, "lane 0, destroyed at its yield 1: expected cleanup after yield 4886718345, got the end");
}

TEST_P(CoroOracle, ACalleeLeftBehindByEarlyDestructionIsRavelsOwnFault) {
  const Outcome outcome = check_edited("llvm", "abort0:\n  call void @llvm.coro.destroy(ptr %step0)", "abort0:");
  EXPECT_EQ(outcome.verdict, Verdict::Internal);
  EXPECT_EQ(outcome.kind, Kind::Leak);
  EXPECT_EQ(outcome.blame, "llvm");
  EXPECT_EQ(outcome.detail, "lane 2, destroyed at its yield 1");
}

TEST_P(CoroOracle, AnEndlessProgramIsAHang) {
  const Input input = must(Input::from_case(ir::testing::parse(nested)));
  const Script script(input, 0);
  const std::string module = "define i1 @begin(ptr, ptr, i32) {\n br label %spin\nspin:\n br label %spin\n}\n";
  EXPECT_EQ(must(Native::open(machine())).run_unoptimised(module + script.globals(), script).kind, Kind::Hang);
}

TEST_P(CoroOracle, TheRuntimeDividesForLlvm) {
  const Input input = must(Input::from_case(
      ir::testing::parse("func @main -> i64 {\n^entry:\n%quotient: i64 = const 0x55555555\nemit %quotient\n"
                         "%rest: i64 = const 0xaaaaaaaa\nreturn %rest\n}\n")));
  const Script script(input, 0);
  const std::string module = R"(
declare i64 @__udivdi3(i64, i64)
declare i64 @__umoddi3(i64, i64)
declare void @report(i32, i64)
define void @destroy(ptr) { ret void }
define i1 @begin(ptr, ptr, i32) {
  %quotient = call i64 @__udivdi3(i64 -1, i64 u0x300000001)
  call void @report(i32 101, i64 %quotient)
  %rest = call i64 @__umoddi3(i64 -1, i64 u0x300000001)
  call void @report(i32 114, i64 %rest)
  ret i1 false
}
)";
  EXPECT_EQ(must(Native::open(machine())).run_unoptimised(module + script.globals(), script), pass());
}

TEST_P(CoroOracle, TheUsersProgramsPassAndRunTheReproducer) {
  oracle = must(info.open({.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}));
  const Request asked = request(ir::testing::parse(nested));
  EXPECT_EQ(check(*oracle, asked), pass());

  const Reproducer reproducer = must(must(make_plan(*oracle, asked)).reproducer({}));
  const auto run = [&](const std::string& text) {
    Reproducer edited = reproducer;
    edited.text = text;
    return run_beside(edited, edited.command).value();
  };
  EXPECT_FALSE(run(reproducer.text).failed);
  EXPECT_THAT(run(replace_all(reproducer.text, "4886718345", "7")).output,
              HasSubstr("< y 0000000123456789\n---\n> y 0000000000000007\n"));
}

TEST(PipelineBlame, NamesThePassAfterWhichTheJudgeFails) {
  const auto linked = must(llvm_ir::Toolchain::open(""));
  const auto blame_for_losing = [&](const std::string& text) {
    return narrow_pipeline(linked, "define void @f() {\n%slot = alloca i32\nret void\n}",
                           {"function(simplifycfg,sroa,instsimplify)"}, "", fail(Kind::WrongResult, "lost"),
                           [&](const Artifact& module) {
                             return module.bytes().contains(text) ? pass() : fail(Kind::WrongResult, "lost");
                           });
  };
  EXPECT_THAT(blame_for_losing("alloca").value().blame, ::testing::AnyOf("sroa", "SROAPass"));
  EXPECT_FALSE(blame_for_losing("ret void"));
  EXPECT_FALSE(blame_for_losing("never there"));
}

TEST(CoroScript, DestroysAtEachYieldOnceAndEachLaneAtItsLast) {
  const Input input = must(Input::from_case(ir::testing::parse(nested)));
  using coro::Run;
  EXPECT_THAT(Script(input, 0).runs(),
              ElementsAre(Run{0}, Run{1}, Run{2}, Run{0, 1}, Run{1, 1}, Run{2, 1}, Run{0, 1}, Run{1, 1}, Run{2, 3}));
}

TEST(CoroNative, AMachineWhoseProgramsDoNotRunIsSkipped) {
  Machine machine = machines[1];
  const std::string no_system_calls = replace_all(machine.system_call, "int $$0x80", "ud2");
  machine.system_call = no_system_calls;
  const auto native = Native::open(machine);
  ASSERT_FALSE(native);
  EXPECT_EQ(native.error().verdict, Verdict::Skipped);
  EXPECT_EQ(native.error().message, "this computer cannot link and run x86 programs");
}

TEST(CoroBuilds, AreBrokenIfOptDiesOnACoroutine) {
  const llvm_ir::testing::WrappedTools damaged(
      RAVEL_LLVM_TOOLS,
      {{"opt", R"sh(ir=$(cat); case "$ir" in *coro*) kill -SEGV $$ ;; esac; echo "$ir" | "$tool" "$@")sh"}});
  EXPECT_TRUE(oracles::llvm_coro_oracle().open({.paths = {{"llvm", damaged.folder()}}}).error().broken);
}

} // namespace
} // namespace ravel::coro

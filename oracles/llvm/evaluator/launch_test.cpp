#include "fuzzers/generators/generate.h"
#include "ir/parse.h"
#include "oracles/llvm/evaluator/kernel.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/oracle_testing.h"
#include "pipeline/llvm/emit.h"

#include <gmock/gmock.h>
#include <llvm/Config/llvm-config.h>

namespace ravel::llvm_ir {
namespace {

using oracles::ArtifactPtr;
using oracles::Input;
using oracles::Kind;
using oracles::Outcome;
using oracles::testing::must;
using testing::ElementsAre;
using testing::HasSubstr;

const Toolchain toolchain = must(Toolchain::open(""));
const Target gfx1030{"amdgcn-amd-amdhsa", "gfx1030"};

Input generated(uint64_t seed, bool recursion = true) {
  Choices choices(seed);
  return must(Input::from_case(
      fuzzers::generate_case(choices, {.limits = {.features = ir::all_features.without(ir::interactions),
                                                  .recursion = recursion,
                                                  .yields = false,
                                                  .lanes = 24}})));
}

TEST(Launch, EveryWayOfEmittingGivesTheReferenceTraces) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Input input = generated(seed);
    const ArtifactPtr module =
        module_artifact(emit(input.subject, {.flavour = seed % 2 == 0 ? Flavour::Generic : Flavour::Amdgpu,
                                             .values = seed % 4 < 2     ? Values::Phis
                                                       : seed % 16 < 12 ? Values::Slots
                                                                        : Values::Demoted}));
    ASSERT_EQ(toolchain.verify(*module), oracles::pass()) << seed;
    ASSERT_EQ(evaluate_launch(*module, input), oracles::pass()) << seed;
  }
}

TEST(Launch, RunsCasesWhoseLanesInteract) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Choices choices(seed);
    ir::Limits limits{.features = ir::all_features.without({ir::Feature::Reconvergence}), .yields = false};
    limits.interaction_percent = 100;
    limits.wave_size = seed % 2 == 0 ? 32 : 64;
    const Input input = must(Input::from_case(fuzzers::generate_case(choices, {.limits = limits})));
    const ArtifactPtr module = module_artifact(
        emit(input.subject, {.flavour = Flavour::Amdgpu, .waves = {seed % 4 < 2 && LLVM_VERSION_MAJOR >= 22}}));
    ASSERT_EQ(evaluate_launch(*module, input), oracles::pass()) << seed;
  }
}

TEST(Launch, AVectorOfBitsGoesThroughMemory) {
  const Input input = must(Input::from_case(must(ir::parse_case(R"(ravel 2
func @main -> i1 {
^entry:
  %no: i1 = const 0
  %yes: i1 = const 1
  %bits: <3 x i1> = compose %yes, %no, %yes
  br ^next(%bits)
^next(%passed: <3 x i1>):
  %middle: i1 = extract %passed, 1
  %last: i1 = extract %passed, 2
  emit %middle
  return %last
})"))));
  EXPECT_EQ(evaluate_launch(*module_artifact(emit(input.subject, {.values = Values::Slots})), input), oracles::pass());
}

TEST(Launch, RunsWhatTheOptimizerLeaves) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    // LLVM 22's `ipsccp` is wrong about the arguments of a recursive function.
    const Input input = generated(seed, false);
    const bool amdgpu = seed % 2 == 0;
    ArtifactPtr module = module_artifact(emit(input.subject, {amdgpu ? Flavour::Amdgpu : Flavour::Generic}));
    module = must(
        toolchain.run(std::move(module), amdgpu ? Passes{"default<O3>,function(amdgpu-lower-kernel-arguments)", gfx1030}
                                                : Passes{"default<O3>"}));
    ASSERT_EQ(evaluate_launch(*module, input), oracles::pass()) << seed;
  }
}

TEST(Launch, RunsAKernelAndCalleesThatWereLinked) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Input input = generated(seed);
    const ArtifactPtr kernel = module_artifact(emit(input.subject, {.flavour = Flavour::Amdgpu, .part = Part::Kernel}));
    const ArtifactPtr callees =
        module_artifact(emit(input.subject, {.flavour = Flavour::Amdgpu, .part = Part::Callees}));
    const ArtifactPtr whole =
        must(toolchain.run(must(toolchain.link({{kernel.get(), callees.get()}})), {"lto<O2>", gfx1030}));
    ASSERT_EQ(evaluate_launch(*whole, input), oracles::pass()) << seed;
  }
}

/// Judges a kernel whose one lane must return 1, given the code that computes `%r`.
Outcome judge(std::string_view code) {
  const Input input =
      must(Input::from_case(ir::testing::parse("func @main -> i32 {\n^b:\n%x: i32 = const 1\nreturn %x\n}")));
  return evaluate_launch(*module_artifact(fmt::format(R"(define void @kernel(ptr %input, ptr %trace, i32 %lane) {{
    entry:
      {}
      store <2 x i32> <i32 1, i32 3>, ptr %trace
      %low = getelementptr i32, ptr %trace, i32 2
      store i32 %r, ptr %low
      ret void
    }})",
                                                      code)),
                         input);
}

TEST(Launch, PoisonThatIsUsedSaysWhereItWasBorn) {
  const Outcome traced = judge("%p = sub nuw i32 %lane, 1\n %r = and i32 %p, 1");
  EXPECT_EQ(traced.kind, Kind::Poison);
  EXPECT_EQ(traced.message, "poison reaches the trace");
  EXPECT_THAT(traced.detail, HasSubstr("poison born at `%p = sub nuw i32 %lane, 1` in %entry of @kernel"));

  const Outcome branched =
      judge("br label %a\n a: %c = phi i1 [ poison, %entry ]\n br i1 %c, label %b, label %b\n b: %r = add i32 0, 1");
  EXPECT_EQ(branched.message, "poison reaches a branch");
  EXPECT_THAT(branched.detail, HasSubstr("born at `%c = phi i1 [ poison, %entry ]` in %a"));

  EXPECT_EQ(judge("%p = getelementptr inbounds i32, ptr %input, i32 9\n %r = load i32, ptr %p").message,
            "poison reaches an address");
  EXPECT_EQ(judge("%s = alloca i32\n %r = load i32, ptr %s").message, "undef reaches the trace");
}

TEST(Launch, PoisonThatIsNeverUsedIsNoFinding) {
  EXPECT_EQ(judge("%p = add i32 poison, 1\n %r = select i1 true, i32 1, i32 %p"), oracles::pass());
  EXPECT_EQ(judge("%z = and i32 undef, 0\n %r = or i32 %z, 1"), oracles::pass());
  EXPECT_EQ(judge("%f = freeze i32 poison\n %z = sub i32 %f, %f\n %r = add i32 %z, 1"), oracles::pass());
}

TEST(Launch, AResultThatDependsOnAnOpenChoiceIsWrong) {
  const Outcome outcome = judge("%f = freeze i32 poison\n %r = add i32 %f, 1");
  EXPECT_TRUE(outcome.failed());
  EXPECT_EQ(outcome.kind, Kind::WrongResult);
}

TEST(Launch, ReportsEndlessLoopsAndStrayAccesses) {
  EXPECT_EQ(judge("br label %a\n a: br label %a\n b: %r = add i32 0, 1").kind, Kind::Hang);
  EXPECT_EQ(judge("%p = getelementptr i32, ptr %input, i32 1\n %r = load i32, ptr %p").kind, Kind::Fault);
}

TEST(Kernel, GivesBuffersAndEachLanesAccesses) {
  const ArtifactPtr module = module_artifact(R"(
    define amdgpu_kernel void @k(i8 %n, ptr addrspace(1) %out) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %first = icmp eq i32 %id, 0
      %value = select i1 %first, i8 %n, i8 undef
      %p = getelementptr i8, ptr addrspace(1) %out, i32 %id
      store i8 %value, ptr addrspace(1) %p
      ret void
    })");
  EXPECT_EQ(must(signatures(*module))[0].parameters[1].type, "ptr addrspace(1)");
  std::vector<std::string> accesses;
  const auto note = [&](const Access& access) {
    accesses.push_back(
        fmt::format("lane {} buffer {} byte {} {}", access.lane, access.buffer, access.offset, access.writes));
  };
  const KernelResult result = must(run_kernel(*module, {"k", {.group_size = {2, 1, 1}}, {{7}, {1, 2, 3}}, note}));
  EXPECT_THAT(result.buffers[1], ElementsAre(7, testing::_, 3));
  EXPECT_THAT(result.defined[1], ElementsAre(true, false, true));
  EXPECT_THAT(accesses, ElementsAre("lane 0 buffer 1 byte 0 true", "lane 1 buffer 1 byte 1 true"));
  EXPECT_EQ(run_kernel(*module, {"k", {.group_size = {4, 1, 1}}, {{7}, {1, 2, 3}}}).error().kind, Kind::Fault);
}

} // namespace
} // namespace ravel::llvm_ir

// IR that is written out here stands for a pass's output: each right form passes, and each planted fault fails.

#include "oracles/llvm/evaluator/group_testing.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/oracle_testing.h"
#include "pipeline/buffers.h"

#include <gmock/gmock.h>

namespace ravel::llvm_ir {
namespace {

using oracles::ArtifactPtr;
using oracles::Kind;
using oracles::Outcome;
using oracles::pass;
using oracles::Verdict;
using oracles::testing::must;
using testing::barrier;
using Expected = std::function<uint32_t(uint32_t lane)>;

/// Two whole waves of 32, or one of 64.
constexpr uint32_t lanes = 64;

ArtifactPtr module_of(std::string_view code, std::string_view more = "") {
  return testing::kernel_module(code, more, pipeline::trace_slice_words);
}

Outcome judge(const oracles::Artifact& module, const Expected& expected, uint32_t wave_size = 32) {
  ir::Case subject =
      ir::testing::parse("wave_size 32\nfunc @main -> i32 {\n^b:\n%c: i1 = const 0\n%x: i32 = ballot %c\nreturn %x\n}");
  subject.launch.group_size = {lanes, 1, 1};
  oracles::Input input = must(oracles::Input::from_case(std::move(subject)));
  input.subject.launch.wave_size = wave_size;
  for (uint32_t lane = 0; lane < lanes; ++lane)
    input.reference.traces[lane][0].value = expected(lane);
  return evaluate_launch(module, input);
}

Outcome judge(std::string_view code, const Expected& expected, uint32_t wave_size = 32) {
  return judge(*module_of(code), expected, wave_size);
}

/// Whether the outcome is wrong code. A module that does not parse fails too, but with another kind.
bool is_wrong(const Outcome& outcome) {
  return outcome.failed() && (outcome.kind == Kind::WrongResult || outcome.kind == Kind::Poison);
}

Expected always(uint32_t value) {
  return [value](uint32_t) { return value; };
}

std::string with(std::string_view code, std::string_view from, std::string_view to) {
  return std::string(code).replace(code.find(from), from.size(), to);
}

TEST(WaveOps, MoveValuesAsTheManualsSay) {
  const auto dpp = [](int control, int rows = 15, int banks = 15, int zero = 0) {
    return fmt::format("update.dpp(i32 99, i32 %me, i32 {}, i32 {}, i32 {}, i1 {})", control, rows, banks, zero);
  };
  const std::pair<std::string, Expected> rows[] = {
      {"readfirstlane(i32 %me)", always(0)},
      {"readlane(i32 %me, i32 37)", always(37)},
      {"writelane(i32 7, i32 3, i32 %me)", [](uint32_t n) { return n == 3 ? 7 : n; }},
      {"mbcnt.lo(i32 -1, i32 1)", [](uint32_t n) { return 1 + std::min(n, 32U); }},
      {"mbcnt.hi(i32 5, i32 0)", [](uint32_t n) { return (n > 32) + (n > 34); }},
      {"wavefrontsize()", always(64)},
      {"ds.bpermute(i32 %next, i32 %me)", [](uint32_t n) { return (n & 32) | ((n + 1) % 32); }},
      {"ds.permute(i32 %next, i32 %me)", [](uint32_t n) { return (n & 32) | ((n + 31) % 32); }},
      {"ds.swizzle(i32 %me, i32 u0x141f)", [](uint32_t n) { return n ^ 5; }},
      {"ds.swizzle(i32 %me, i32 u0x801b)", [](uint32_t n) { return n ^ 3; }},
      {dpp(0xb1), [](uint32_t n) { return n ^ 1; }},
      {dpp(0xb1, 2, 1), [](uint32_t n) { return n / 4 == 4 ? n ^ 1 : 99; }},
      {dpp(0x102), [](uint32_t n) { return n % 16 < 14 ? n + 2 : 99; }},
      {dpp(0x113, 15, 15, 1), [](uint32_t n) { return n % 16 >= 3 ? n - 3 : 0; }},
      {dpp(0x121), [](uint32_t n) { return n % 16 == 0 ? n + 15 : n - 1; }},
      {dpp(0x130), [](uint32_t n) { return n == 63 ? 99 : n + 1; }},
      {dpp(0x134), [](uint32_t n) { return (n + 1) % 64; }},
      {dpp(0x138), [](uint32_t n) { return n == 0 ? 99 : n - 1; }},
      {dpp(0x13c), [](uint32_t n) { return (n + 63) % 64; }},
      {dpp(0x140), [](uint32_t n) { return (n / 16 * 16) + 15 - (n % 16); }},
      {dpp(0x141), [](uint32_t n) { return (n / 8 * 8) + 7 - (n % 8); }},
      {dpp(0x142, 10), [](uint32_t n) { return n / 16 == 1   ? 15
                                               : n / 16 == 3 ? 47
                                                             : 99; }},
      {dpp(0x143, 12), [](uint32_t n) { return n < 32 ? 99 : 31; }},
      {dpp(0x155), [](uint32_t n) { return (n / 16 * 16) + 5; }},
      {dpp(0x166), [](uint32_t n) { return n ^ 6; }},
      {"mov.dpp(i32 %me, i32 0, i32 15, i32 15, i1 0)", [](uint32_t n) { return n / 4 * 4; }},
      {"mov.dpp8(i32 %me, i32 40)", [](uint32_t n) { return (n / 8 * 8) + (n % 8 == 1 ? 5 : 0); }},
      {"permlane16(i32 0, i32 %me, i32 0, i32 -1, i1 0, i1 0)", [](uint32_t n) { return n & 8 ? n | 15 : n & 48; }},
      {"permlanex16(i32 0, i32 %me, i32 -1, i32 -1, i1 0, i1 0)", [](uint32_t n) { return (n ^ 16) | 15; }},
      {"permlanex16.var(i32 0, i32 %me, i32 %me, i1 0, i1 0)", [](uint32_t n) { return n ^ 16; }},
      {"permlane64(i32 %me)", [](uint32_t n) { return n ^ 32; }},
      {"wave.reduce.umax(i32 %me, i32 0)", always(63)},
  };
  for (const auto& [call, expected] : rows)
    EXPECT_EQ(judge(R"(%up = add i32 %me, 1
                       %low5 = and i32 %up, 31
                       %half = and i32 %me, 32
                       %lane = or i32 %low5, %half
                       %next = shl i32 %lane, 2
                       %r = call i32 @llvm.amdgcn.)" +
                        call,
                    expected, 64),
              pass())
        << call;
}

TEST(WaveOps, MasksHaveABitForEachLane) {
  EXPECT_EQ(judge("%r = call i32 @llvm.amdgcn.icmp.i32.i32(i32 %me, i32 35, i32 36)",
                  [](uint32_t n) { return n < 32 ? ~0U : 7; }),
            pass());
  EXPECT_EQ(judge("%x = uitofp i32 %me to float\n %r = call i32 @llvm.amdgcn.fcmp.i32.f32(float %x, float 2.0, i32 1)",
                  [](uint32_t n) { return n < 32 ? 4 : 0; }),
            pass());
  EXPECT_EQ(judge("%b = call i1 @llvm.amdgcn.inverse.ballot(i32 4)\n %r = zext i1 %b to i32",
                  [](uint32_t n) { return n % 32 == 2; }),
            pass());
  EXPECT_EQ(judge("%r = call i32 @llvm.amdgcn.ballot.i32(i1 %odd)", always(0xaaaaaaaa), 64).verdict,
            Verdict::Undecided);
}

/// Odd lanes take a branch. `%b` is defined by `before` or by `inside`.
std::string branch(std::string_view before, std::string_view inside) {
  return fmt::format("{}\n br i1 %odd, label %then, label %join\n then: {}\n br label %join\n"
                     "join: %r = phi i32 [ %b, %then ], [ 0, %entry ]",
                     before, inside);
}

TEST(Convergence, AnOperationMayNotMoveIntoOrOutOfABranch) {
  constexpr std::string_view ballot = "%b = call i32 @llvm.amdgcn.ballot.i32(i1 true)";
  const Expected whole = [](uint32_t n) { return n % 2 == 1 ? ~0U : 0; };
  const Expected odd = [](uint32_t n) { return n % 2 == 1 ? 0xaaaaaaaa : 0; };
  EXPECT_EQ(judge(branch(ballot, ""), whole), pass());
  EXPECT_PRED1(is_wrong, judge(branch("", ballot), whole));
  EXPECT_EQ(judge(branch("", ballot), odd), pass());
  EXPECT_PRED1(is_wrong, judge(branch(ballot, ""), odd));
}

TEST(Convergence, AnInactiveLaneHasNoValue) {
  const auto reading = [](uint32_t lane) {
    return judge(branch("", fmt::format("%b = call i32 @llvm.amdgcn.readlane(i32 %me, i32 {})", lane)),
                 [=](uint32_t n) { return n % 2 == 1 ? (n & 32) + lane : 0; });
  };
  EXPECT_EQ(reading(3), pass());
  EXPECT_PRED1(is_wrong, reading(2));
}

TEST(Convergence, AValueIsNotUniformAfterADivergentLoop) {
  constexpr std::string_view loop = R"(br label %loop
    loop: %n = phi i32 [ 0, %entry ], [ %next, %loop ]
      %next = add i32 %n, 1
      %done = icmp eq i32 %n, %me
      br i1 %done, label %after, label %loop
    after: %r = )";
  const Expected first = [](uint32_t n) { return n & 32; };
  const std::string read = fmt::format("{}call i32 @llvm.amdgcn.readfirstlane(i32 %n)", loop);
  EXPECT_EQ(judge(read, first), pass());
  EXPECT_PRED1(is_wrong, judge(fmt::format("{}add i32 %n, 0", loop), first));
  EXPECT_PRED1(is_wrong, judge(read, std::identity()));
}

TEST(Convergence, LanesInACalleeMeetOnlyFromTheSameCall) {
  const ArtifactPtr module = module_of(R"(br i1 %odd, label %a, label %b
    a: %x = call i32 @active()
      br label %join
    b: %y = call i32 @active()
      br label %join
    join: %part = phi i32 [ %x, %a ], [ %y, %b ]
      %all = call i32 @active()
      %r = xor i32 %part, %all)",
                                       R"(define i32 @active() convergent {
      %slot = alloca i32, addrspace(5)
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      store i32 %id, ptr addrspace(5) %slot
      %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
      %kept = load i32, ptr addrspace(5) %slot
      %zero = sub i32 %kept, %id
      %r = add i32 %mask, %zero
      ret i32 %r
    })");
  EXPECT_EQ(judge(*module, [](uint32_t n) { return n % 2 == 1 ? 0x55555555 : 0xaaaaaaaa; }), pass());
}

/// Twice, odd lanes go round an inner loop once more than even ones, and then the wave counts its lanes.
constexpr std::string_view nested_loops = R"(br label %outer
  outer: %sum = phi i32 [ 0, %entry ], [ %r, %after ]
    br label %inner
  inner: %again = phi i1 [ %odd, %outer ], [ false, %inner ]
    %own = call i32 @llvm.amdgcn.readfirstlane(i32 1)
    br i1 %again, label %inner, label %after
  after: %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
    %count = call i32 @llvm.ctpop(i32 %mask)
    %r = add i32 %sum, %count
    %first = icmp eq i32 %sum, 0
    br i1 %first, label %outer, label %end
  end:)";
constexpr std::string_view merged_loops = R"(br label %both
  both: %sum = phi i32 [ 0, %entry ], [ %r, %after ], [ %sum, %both ]
    %again = phi i1 [ %odd, %entry ], [ %odd, %after ], [ false, %both ]
    %own = call i32 @llvm.amdgcn.readfirstlane(i32 1)
    br i1 %again, label %both, label %after
  after: %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
    %count = call i32 @llvm.ctpop(i32 %mask)
    %r = add i32 %sum, %count
    %first = icmp eq i32 %sum, 0
    br i1 %first, label %both, label %end
  end:)";

TEST(Convergence, MergingTwoLoopsHeadersIsNoFailure) {
  EXPECT_EQ(judge(nested_loops, always(64)), pass());
  EXPECT_EQ(judge(merged_loops, always(64)).message, "the result depends on which lanes meet in a cycle");
  EXPECT_PRED1(is_wrong, judge(with(merged_loops, "add i32 %sum, %count", "add i32 %sum, 31"), always(64)));
}

TEST(Convergence, LanesRejoinAfterAnIrreducibleCycle) {
  EXPECT_EQ(judge(R"(br i1 %odd, label %a, label %b
    a: %i = phi i32 [ 0, %entry ], [ %next, %b ]
      %one = call i32 @llvm.amdgcn.readfirstlane(i32 1)
      %up = add i32 %i, %one
      br label %b
    b: %j = phi i32 [ 0, %entry ], [ %up, %a ]
      %next = add i32 %j, 1
      %done = icmp ugt i32 %next, %me
      br i1 %done, label %end, label %a
    end: %r = call i32 @llvm.amdgcn.ballot.i32(i1 %odd))",
                  always(0xaaaaaaaa)),
            pass());
}

/// One lane writes a word, and all read it.
std::string broadcast(uint32_t writer, std::string_view between) {
  return fmt::format(R"(%writes = icmp eq i32 %me, {}
      br i1 %writes, label %write, label %join
    write: store i32 5, ptr addrspace(3) @tile
      br label %join
    join: {}
      %r = load i32, ptr addrspace(3) @tile)",
                     writer, between);
}

TEST(Barrier, DroppingOneIsCaughtWhicheverLaneWrites) {
  constexpr std::string_view halves =
      "call void @llvm.amdgcn.s.barrier.signal(i32 -1)\n call void @llvm.amdgcn.s.barrier.wait(i16 -1)";
  constexpr std::string_view of_wave = "call void @llvm.amdgcn.wave.barrier()";
  for (const uint32_t writer : {0, 40, 63}) {
    EXPECT_EQ(judge(broadcast(writer, barrier), always(5)), pass());
    EXPECT_EQ(judge(broadcast(writer, halves), always(5)), pass());
    EXPECT_EQ(judge(broadcast(writer, of_wave), always(5), 64), pass());
    EXPECT_PRED1(is_wrong, judge(broadcast(writer, of_wave), always(5)));
    EXPECT_PRED1(is_wrong, judge(broadcast(writer, ""), always(5)));
  }
}

TEST(Barrier, TheWholeGroupMustReachIt) {
  const Outcome partial = judge(branch("%b = add i32 0, 0", barrier), always(0));
  EXPECT_EQ(partial.kind, Kind::Fault);
  EXPECT_EQ(partial.message, "only part of a group reaches a barrier");
  EXPECT_EQ(judge(fmt::format("br i1 %odd, label %a, label %b\n a: {0} br label %c\n b: {0} br label %c\n"
                              "c: %r = add i32 0, 0",
                              barrier),
                  always(0))
                .message,
            "the lanes of a wave reach different barriers");
}

/// Odd lanes add their numbers to one word. Each then adds to a second word the change that it made to the square of
/// the first word.
std::string telescope() {
  return fmt::format(R"(store i32 0, ptr addrspace(3) %mine
      %squares = getelementptr i32, ptr addrspace(3) @tile, i32 1
      {0}
      br i1 %odd, label %then, label %join
    then: %old = atomicrmw add ptr addrspace(3) @tile, i32 %me monotonic
      %new = add i32 %old, %me
      %before = mul i32 %old, %old
      %after = mul i32 %new, %new
      %change = sub i32 %after, %before
      %unused = atomicrmw add ptr addrspace(3) %squares, i32 %change monotonic
      br label %join
    join: {0}
      %r = load i32, ptr addrspace(3) %squares)",
                     barrier);
}

TEST(Atomics, TheOptimizersScansAreRightAndAWrongLaneIsCaught) {
  const Toolchain toolchain = must(Toolchain::open(""));
  const Expected square = always(1024 * 1024);
  EXPECT_EQ(judge(telescope(), square), pass());
  for (const auto& [cpu, wave_size] : {std::pair("gfx900", 64U), {"gfx1030", 32}, {"gfx1030", 64}, {"gfx1100", 64}}) {
    SCOPED_TRACE(fmt::format("{} {}", cpu, wave_size));
    const auto optimized = [&](std::string_view strategy) {
      return must(toolchain.run(module_of(telescope()),
                                {fmt::format("function(amdgpu-atomic-optimizer<strategy={}>)", strategy),
                                 Target{"amdgcn-amd-amdhsa", cpu, fmt::format("+wavefrontsize{}", wave_size)}}))
          ->text();
    };
    const std::string iterative = optimized("iterative");
    const std::string dpp = optimized("dpp");
    for (const uint32_t told : {wave_size, 0U})
      for (const std::string& text : {iterative, dpp})
        EXPECT_EQ(judge(*module_artifact(text), square, told), pass());
    EXPECT_PRED1(is_wrong, judge(*module_artifact(with(iterative, "writelane.i32(i32 %Accumulator, i32 %",
                                                       "writelane.i32(i32 %Accumulator, i32 1, i32 %OldValuePhi) ; ")),
                                 square, wave_size));
    // The scan's second shift within a row becomes one of three lanes.
    EXPECT_PRED1(is_wrong, judge(*module_artifact(with(dpp, "i32 274,", "i32 275,")), square, wave_size));
  }
}

TEST(Lds, ACalleeFindsItOnceItIsLowered) {
  const Toolchain toolchain = must(Toolchain::open(""));
  const std::string code =
      fmt::format("store i32 %me, ptr addrspace(3) %mine\n{} %r = call i32 @mirror(i32 %me)", barrier);
  // With two variables, each in two of three kernels, the pass needs a table.
  const std::string more = R"(@other = internal addrspace(3) global [200 x i32] poison
    define i32 @mirror(i32 %me) noinline {
      %lane = xor i32 %me, 63
      %from = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
      %word = load i32, ptr addrspace(3) %from
      ret i32 %word
    }
    define void @clear() noinline {
      store i32 0, ptr addrspace(3) @other
      ret void
    }
    define amdgpu_kernel void @third() {
      call void @clear()
      ret void
    }
    define amdgpu_kernel void @second() {
      %word = call i32 @mirror(i32 0)
      call void @clear()
      ret void
    })";
  const ArtifactPtr lowered =
      must(toolchain.run(module_of(code, more), {"amdgpu-lower-module-lds", Target{"amdgcn-amd-amdhsa", "gfx1030"}}));
  EXPECT_THAT(lowered->text(), ::testing::HasSubstr("llvm.amdgcn.lds.offset.table"));
  EXPECT_EQ(judge(*lowered, [](uint32_t n) { return n ^ 63; }), pass());
}

} // namespace
} // namespace ravel::llvm_ir

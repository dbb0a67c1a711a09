#include "ir/oracle_choice.h"
#include "oracles/amdgpu/loader/assembler_testing.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/oracle_testing.h"
#include "pipeline/llvm/emit.h"
#include "support/replace.h"

#include <gtest/gtest.h>

namespace ravel::oracles {
namespace {

using testing::must;

/// Each `;NAME` is a place where a variant puts an instruction.
constexpr std::string_view program = R"(
group_size 64 1 1
wave_size 32
shared 64 i32
func @main -> i32 {
^entry:
  %me: i32 = lane_id 0
  %zero: i32 = const 0
  %one: i32 = const 1
  %three: i32 = const 3
  %last: i32 = and %me, %three
  %low: i1 = ult %last, %three
  %true: i1 = const 1
  ;BEFORE
  cond_br %low, ^arm, ^loop(%zero)
^arm:
  ;INSIDE
  emit %mask
  br ^loop(%zero)
^loop(%i: i32):
  %next: i32 = add %i, %one
  %more: i1 = ult %i, %last
  cond_br %more, ^loop(%next), ^done
^done:
  ;COUNT
  shared_store %me, %count
  ;BARRIER
  %other: i32 = not %me
  %theirs: i32 = shared_load %other
  return %theirs
})";

ir::Case variant(std::map<std::string, std::string> lines) {
  lines.insert(
      {{";BEFORE", "%mask: i32 = ballot %true"}, {";COUNT", "%count: i32 = copy %next"}, {";BARRIER", "barrier"}});
  std::string text(program);
  for (const auto& [place, line] : lines)
    text = replace_all(text, place, line);
  return ir::testing::parse(text);
}

class AmdgpuWaves : public ::testing::Test {
protected:
  Request request(ir::Case subject, std::string_view settings) const {
    return testing::request(info, std::move(subject),
                            must(ir::parse_oracle_choice(fmt::format("amdgpu:{}", settings))).settings);
  }

  /// The optimizer turns one case into another. The emulator must notice, and the evaluator must find the stage.
  void expect_caught(const ir::Case& original, const ir::Case& miscompiled) {
    const Request checked = request(original, "pipeline=default");
    EXPECT_EQ(check(*oracle, checked), pass());
    const Outcome outcome =
        testing::check_with_fault(*oracle, checked, "optimized", [&](const ArtifactPtr&) -> ArtifactPtr {
          return llvm_ir::module_artifact(llvm_ir::emit(miscompiled, {.flavour = llvm_ir::Flavour::Amdgpu}));
        });
    EXPECT_TRUE(outcome.failed()) << outcome;
    EXPECT_EQ(outcome.blame, "optimized") << outcome;
  }

  OracleInfo info = amdgpu_oracle();
  std::unique_ptr<Oracle> oracle = must(info.open({}));
};

TEST_F(AmdgpuWaves, CatchesABallotSunkIntoABranch) {
  expect_caught(variant({}), variant({{";BEFORE", ""}, {";INSIDE", "%mask: i32 = ballot %true"}}));
}

TEST_F(AmdgpuWaves, CatchesHalfOfAnIdiomHoistedOutOfABranch) {
  const std::string sum = "%sum: i32 = wave_reduce %one, add\n";
  const std::string count = "%all: i32 = ballot %true\n%lanes: i32 = popcount %all\n";
  expect_caught(variant({{";BEFORE", ""}, {";INSIDE", "%mask: i32 = wave_echo %zero, count"}}),
                variant({{";BEFORE", sum}, {";INSIDE", count + "%mask: i32 = sub %sum, %lanes"}}));
}

TEST_F(AmdgpuWaves, CatchesADroppedBarrier) { expect_caught(variant({}), variant({{";BARRIER", ""}})); }

TEST_F(AmdgpuWaves, CatchesAValueTakenForUniformAfterADivergentLoop) {
  expect_caught(variant({{";COUNT", "%count: i32 = first_lane %next"}}), variant({}));
  expect_caught(variant({}), variant({{";COUNT", "%count: i32 = first_lane %next"}}));
}

TEST_F(AmdgpuWaves, CatchesAWrongLaneInAnAtomicsScan) {
  const Request checked = request(ir::testing::parse(R"(
    group_size 32 1 1
    shared 32 i32
    func @main -> i32 {
    ^entry:
      %me: i32 = lane_id 0
      %zero: i32 = const 0
      %one: i32 = const 1
      shared_store %me, %me
      barrier
      atomic_chain %zero, %me, %one, add
      barrier
      %sum: i32 = shared_load %one
      return %sum
    })"),
                                  "cpu=gfx1030,atomics=dpp");
  EXPECT_EQ(check(*oracle, checked), pass());
  // This step only shifts the scan to give each lane its result, so the word itself still ends right.
  const Outcome outcome = testing::check_with_fault(*oracle, checked, "amdgpu", [](const ArtifactPtr& object) {
    std::string text = object->text();
    const size_t shift = text.find("row_shr:1", text.find("v_mov_b32_dpp"));
    text.replace(shift, 9, "row_shr:2");
    return make_artifact(Format::Object,
                         amdgpu::testing::assemble_listing({amdgpu::find_chip("gfx1030"), 32}, text).value());
  });
  EXPECT_TRUE(outcome.failed()) << outcome;
  EXPECT_EQ(outcome.kind, Kind::WrongResult);
}

// The optimizer gives both loops one header, after which the ballot is in the loop that lanes go round apart.
TEST_F(AmdgpuWaves, DoesNotBlameTheBackendForMergedLoops) {
  const ir::Case nested = ir::testing::parse(R"(
    group_size 32 1 1
    wave_size 32
    input 3 3 5 9
    func @main -> i32 {
    ^entry:
      %z: i32 = const 0
      %one: i32 = const 1
      %lim: i32 = const 200
      %m: i32 = input 1
      %id: i32 = lane_id 0
      br ^outer(%id, %z)
    ^outer(%x0: i32, %k0: i32):
      br ^inner(%x0, %k0)
    ^inner(%x: i32, %k: i32):
      %y: i32 = add %x, %one
      %k1: i32 = add %k, %one
      %t: i32 = and %y, %m
      %d: i1 = eq %t, %z
      cond_br %d, ^after, ^inner(%y, %k1)
    ^after:
      %u: i1 = ult %y, %lim
      %b: i32 = ballot %u
      %c: i1 = eq %b, %z
      %p: i32 = popcount %b
      %lo: i32 = mul %p, %m
      %nx: i32 = add %y, %lo
      cond_br %c, ^done, ^outer(%nx, %k1)
    ^done:
      emit %k
      return %y
    })");
  EXPECT_EQ(check(*oracle, request(nested, "pipeline=backend")), pass());
  const Outcome optimized = check(*oracle, request(nested, "pipeline=default"));
  EXPECT_TRUE(optimized.passed() || optimized.facts.open_meeting) << optimized;
}

TEST_F(AmdgpuWaves, RunsACaseAtAnotherWaveSizeOnlyIfItsTracesStay) {
  EXPECT_EQ(check(*oracle, request(variant({}), "wave=64")), pass());
  EXPECT_EQ(check(*oracle, request(variant({{";BEFORE", "%mask: i32 = wave_lane"}}), "wave=64")).verdict,
            Verdict::Skipped);
}

} // namespace
} // namespace ravel::oracles

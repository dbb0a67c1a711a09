// A cure must remove its own bug, and must leave a failure that only looks like it.

#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/cured_check.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/oracle_testing.h"
#include "support/files.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;
using testing::must;

constexpr std::string_view unchanged = "unchanged";

std::string edited(const Cure& cure, const ArtifactPtr& input) {
  const ArtifactPtr output = cure.edit.before(*input);
  return output ? output->text() : std::string(unchanged);
}

std::string edited_assembly(const Cure& cure, std::string text) {
  const ArtifactPtr output = cure.edit.before(*make_artifact(Format::Object, std::move(text)));
  return output ? output->bytes() : std::string(unchanged);
}

TEST(AmdgpuCures, AWaitIsAddedOnlyWhereBothKindsOfWriteReachAScalarRead) {
  const auto cured = [](std::string_view first, std::string_view second, std::string_view read,
                        std::string_view chip = "gfx1200") {
    return edited_assembly(cures::wait_after_join(),
                           fmt::format(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n{}\ns_cbranch_execz .LBB0_2\n{}\n"
                                       ".LBB0_2: ; %join\n{}\ns_endpgm\n",
                                       chip, first, second, read));
  };
  constexpr std::string_view by_vector = "v_cmp_eq_u32_e32 vcc_lo, 0, v9";
  constexpr std::string_view by_scalar = "s_or_b32 vcc_lo, s0, s11";
  constexpr std::string_view read = "s_and_b32 s0, vcc_lo, exec_lo";
  const auto waits = HasSubstr(fmt::format("\ts_wait_alu depctr_sa_sdst(0)\n{}", read));
  EXPECT_THAT(cured(by_vector, by_scalar, read), waits);
  EXPECT_THAT(cured(by_scalar, "v_add_co_u32 v0, vcc_lo, s6, v9", read), waits);
  EXPECT_EQ(cured(by_scalar, by_scalar, read), unchanged);
  EXPECT_EQ(cured(fmt::format("{}\n{}", by_vector, by_scalar), "s_nop 0", read), unchanged);
  EXPECT_EQ(cured(fmt::format("{}\ns_wait_alu depctr_va_vcc(0)", by_vector), by_scalar, read), unchanged);
  EXPECT_EQ(cured(by_vector, by_scalar, "v_cndmask_b32_e32 v0, v1, v2, vcc_lo"), unchanged);
  EXPECT_EQ(cured(by_vector, by_scalar, read, "gfx1100"), unchanged);
}

TEST(AmdgpuCures, OnlyTheMoveThatASwapBeforeACallLostIsAdded) {
  const auto cured = [](std::string_view copy, std::string_view between = "") {
    return edited_assembly(
        cures::move_after_call(),
        fmt::format("{}\nv_swap_b32 v6, v7\n{}\ns_swappc_b64 s[30:31], s[16:17]\ns_endpgm\n", copy, between));
  };
  const auto moves = HasSubstr("s[16:17]\n\tv_mov_b32 v7, v40\ns_endpgm");
  EXPECT_THAT(cured("v_mov_b32_e32 v40, v6"), moves);
  EXPECT_THAT(cured("v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v40, v6"), moves);
  EXPECT_EQ(cured("v_mov_b32_e32 v40, v5"), unchanged);
  EXPECT_EQ(cured("v_mov_b32_e32 v40, v6", ".LBB0_1:"), unchanged);
}

TEST(AmdgpuCures, OnlyAVectorThatReturnsToItsSlotIsCopied) {
  const auto cured = [](std::string_view rest) {
    return edited(cures::vector_stored_back(), llvm_ir::module_artifact(fmt::format(R"(define void @f() {{
  %a = alloca <2 x i32>
  %b = alloca <2 x i32>
  %v = load <2 x i32>, ptr %a
  br label %next
next:
  {}
  ret void
}})",
                                                                                    rest)));
  };
  EXPECT_THAT(cured("store <2 x i32> %v, ptr %a"), HasSubstr("shufflevector"));
  EXPECT_THAT(cured("store <2 x i32> %v, ptr %b\n%w = load <2 x i32>, ptr %b\nstore <2 x i32> %w, ptr %a"),
              HasSubstr("shufflevector"));
  EXPECT_EQ(cured("store <2 x i32> %v, ptr %b"), unchanged);
  EXPECT_EQ(cured("%w = load <2 x i32>, ptr %a\nstore <2 x i32> %w, ptr %a"), unchanged);
}

TEST(AmdgpuCures, OnlyAFlagOfTheFirstTripIsFrozen) {
  const auto cured = [](std::string_view on_entry, std::string_view afterwards) {
    return edited(cures::loop_header_as_else(), llvm_ir::module_artifact(fmt::format(R"(define void @f(i1 %c) {{
entry:
  br label %loop
loop:
  %flag = phi i1 [{}, %entry], [{}, %loop]
  br i1 %flag, label %loop, label %exit
exit:
  ret void
}})",
                                                                                     on_entry, afterwards)));
  };
  EXPECT_THAT(cured("true", "false"), HasSubstr("freeze i1 %flag"));
  EXPECT_EQ(cured("true", "%c"), unchanged);
  EXPECT_EQ(cured("%c", "false"), unchanged);
}

class AmdgpuCuredCheck : public ::testing::Test {
protected:
  Cured check_with(std::string cure, const ir::Case& subject, Settings settings) {
    return check_cured(*oracle, info, testing::request(info, subject, std::move(settings)), std::array{std::move(cure)},
                       Blame::Skip, false);
  }

  OracleInfo info = amdgpu_oracle();
  std::unique_ptr<Oracle> oracle = must(info.open({}));
};

TEST_F(AmdgpuCuredCheck, TheWaitAfterAJoinCuresNoOtherMissingWait) {
  const auto read_case = [](const Path& file) { return must(ir::parse_valid_case(must(read_file(file)))); };
  const ir::Case own = read_case("corpus/regressions/amdgpu-vcc-hazard-at-join-saveexec.rvl");
  const Outcome known = check(*oracle, testing::request(info, own, own.oracle->settings));
  if (!known.failed())
    GTEST_SKIP() << "needs an LLVM that has the bug";
  EXPECT_EQ(check_with("wait-after-join", own, own.oracle->settings).outcome, pass());

  const ir::Case other = read_case("corpus/conformance/loops/first-trip-flag.rvl");
  const Settings no_waits{{"cpu", "gfx1200"}, {"flags", "-amdgpu-sgpr-hazard-wait=false"}};
  EXPECT_EQ(check(*oracle, testing::request(info, other, no_waits)).message, known.message);
  EXPECT_FALSE(check_with("wait-after-join", other, no_waits).outcome.passed());
}

TEST_F(AmdgpuCuredCheck, AnIndirectCallThatIsCompiledRightlyIsLeftAlone) {
  constexpr std::string_view calls = R"(
group_size 2 1 1
lane 0: 0
lane 1: 1
func @main -> i32 {
^entry:
  %which: i32 = lane_input 0
  %result: i32 = call_indirect [@one, @two](%which)
  return %result
}
func @one -> i32 {
^entry:
  %n: i32 = const 1
  return %n
}
func @two -> i32 {
^entry:
  %n: i32 = const 2
  return %n
})";
  const Cured cured = check_with("callee-before-call", ir::testing::parse(calls), {{"cpu", "gfx1030"}});
  EXPECT_EQ(cured.outcome.verdict, Verdict::Skipped) << cured.outcome;
}

} // namespace
} // namespace ravel::oracles

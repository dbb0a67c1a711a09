#include "oracles/emulator/emulator_testing.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace ravel::amdgpu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace amdgpu::testing;
using Words = std::vector<uint32_t>;

TEST(Emulator, LanesLeaveALoopOneByOne) {
  EXPECT_THAT(results(storing_v1(R"(
      v_mov_b32 v1, 0
      s_mov_b32 s2, exec_lo
      v_add_nc_u32 v1, 10, v1
      v_cmpx_ne_u32 0, v0
      v_add_nc_u32 v0, -1, v0
      s_cbranch_execnz 65532
      s_mov_b32 exec_lo, s2)")),
              ElementsAre(10, 20, 30, 40));
}

TEST(Emulator, CallsReturn) {
  EXPECT_THAT(results(storing_v1(R"(
      s_getpc_b64 s[4:5]
      s_add_u32 s4, s4, 16
      s_addc_u32 s5, s5, 0
      s_swappc_b64 s[30:31], s[4:5]
      s_branch 2
      v_add_nc_u32 v1, 7, v0
      s_setpc_b64 s[30:31])")),
              ElementsAre(7, 8, 9, 10));
}

TEST(Emulator, ALastWaveIsPartlyEmpty) {
  TextKernel text = storing_v1("s_bcnt1_i32_b32 s2, exec_lo\n v_mov_b32 v1, s2");
  text.dispatch.launch.group_size[0] = 35;
  const Words words = results(text, 36);
  ASSERT_FALSE(words.empty());
  EXPECT_THAT(Words(words.begin() + 31, words.end()), ElementsAre(32, 3, 3, 3, 0));
}

TEST(Junk, IsReportedWhereItIsFirstObserved) {
  const Completion result = storing_v1("v_cmp_eq_u32 vcc_lo, 2, v0\n v_cndmask_b32 v1, 0, v7, vcc_lo").run();
  EXPECT_EQ(result.stop->message, "a result depends on an undefined value");
  EXPECT_EQ(result.stop->lane, 2);
  EXPECT_THAT(result.stop->detail, HasSubstr("lane 2, k+0x14: global_store_b32 v15, v1, s[8:9]"));

  EXPECT_EQ(ending(storing_v1("v_mov_b32 v1, 0\n s_cmp_eq_u32 s20, 0\n s_cbranch_scc1 1\n v_mov_b32 v1, 1")),
            "a branch depends on an undefined value");
  EXPECT_EQ(ending(storing_v1("v_mov_b32 v1, 1\n s_and_b32 exec_lo, exec_lo, s20")),
            "a branch depends on an undefined value");
  EXPECT_EQ(ending(storing_v1("v_mov_b32 v1, 1\n v_and_b32 v15, 60, v9")), "an address depends on an undefined value");
  EXPECT_EQ(ending(with_scratch(storing_v1("scratch_load_b32 v1, off, off offset:4\n s_waitcnt vmcnt(0)"), 8)),
            "a result depends on an undefined value");
}

TEST(Junk, ThatCannotChangeTheOutcomeIsNotReported) {
  // A lane mask merged into a register that was never written.
  EXPECT_THAT(results(storing_v1(R"(
      v_cmp_gt_u32 vcc_lo, 2, v0
      s_and_not1_b32 s20, s20, exec_lo
      s_or_b32 s20, s20, vcc_lo
      v_cndmask_b32 v1, 5, 6, s20)")),
              ElementsAre(6, 6, 5, 5));
  // A register saved and restored.
  EXPECT_THAT(results(with_scratch(storing_v1(R"(
      s_or_saveexec_b32 s2, -1
      scratch_store_b32 off, v9, off
      v_writelane_b32 v9, s21, 31
      v_readlane_b32 s21, v9, 31
      scratch_load_b32 v9, off, off
      s_mov_b32 exec_lo, s2
      v_mov_b32 v1, v0)"),
                                   4)),
              ElementsAre(0, 1, 2, 3));
  // Tracking takes a register minus itself for undefined, and only the runs with other junk show that it is not.
  EXPECT_THAT(results(storing_v1("v_sub_nc_u32 v1, v9, v9")), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(results(storing_v1("s_cmp_eq_u32 s20, 0\n s_cbranch_scc1 1\n s_nop 0\n v_mov_b32 v1, 3")),
              ElementsAre(3, 3, 3, 3));
}

TEST(Junk, AHarmlessUseIsNotBlamedForALaterOne) {
  const Completion result =
      storing_v1("v_sub_nc_u32 v1, v9, v9\n global_store_b32 v15, v1, s[8:9] offset:64\n v_mov_b32 v1, v8").run();
  EXPECT_THAT(result.stop->detail, HasSubstr("k+0x18:"));
}

TEST(Waits, VectorLoadsReturnInOrder) {
  const std::string loads = "global_load_b32 v1, v15, s[8:9]\n global_load_b32 v2, v15, s[8:9]\n";
  EXPECT_EQ(ending(storing_v1(loads + "s_waitcnt vmcnt(1)")), "ok");
  EXPECT_EQ(ending(storing_v1(loads + "s_waitcnt vmcnt(2)")), early_use);
  EXPECT_EQ(ending(storing_v1(loads + "s_waitcnt lgkmcnt(0)")), early_use);
  EXPECT_EQ(ending(storing_v1(loads + "s_waitcnt vmcnt(1)\n v_mov_b32 v2, 0")), early_use);
  EXPECT_EQ(ending(storing_v1(loads + "global_load_b32 v1, v15, s[8:9]\n s_waitcnt vmcnt(0)")), "ok");
  EXPECT_EQ(ending(storing_v1(loads + "s_wait_loadcnt 0x1", "gfx1200")), "ok");
  EXPECT_EQ(ending(storing_v1(loads + "s_wait_loadcnt_dscnt 0x100", "gfx1200")), "ok");
  EXPECT_EQ(ending(storing_v1(loads + "s_wait_loadcnt_dscnt 0x200", "gfx1200")), early_use);
  EXPECT_EQ(ending(storing_v1(loads + "s_wait_kmcnt 0x0", "gfx1200")), early_use);
}

TEST(Waits, AtomicsAndPermutesReturnAsLoadsDo) {
  EXPECT_EQ(ending(storing_v1("global_atomic_add_u32 v1, v15, v0, s[8:9] glc")), early_use);
  EXPECT_EQ(ending(storing_v1("global_atomic_add_u32 v1, v15, v0, s[8:9] glc\n s_waitcnt vmcnt(0)")), "ok");
  EXPECT_EQ(ending(storing_v1("global_load_b32 v1, v15, s[8:9]\n global_atomic_add_u32 v15, v0, s[8:9]\n "
                              "s_waitcnt vmcnt(1)")),
            early_use);
  EXPECT_EQ(ending(storing_v1("ds_bpermute_b32 v1, v15, v0")), early_use);
  EXPECT_EQ(ending(storing_v1("ds_bpermute_b32 v1, v15, v0\n s_waitcnt lgkmcnt(0)")), "ok");
}

TEST(Waits, ReadingOneLaneNeedsOnlyThatLanesLoad) {
  const std::string load =
      "v_mov_b32 v1, 0\n v_mov_b32 v2, 0\n s_mov_b32 exec_lo, 1\n global_load_b32 v2, v15, s[8:9]\n";
  EXPECT_EQ(ending(storing_v1(load + "v_readlane_b32 s2, v2, 1")), "ok");
  EXPECT_EQ(ending(storing_v1(load + "s_mov_b32 exec_lo, 2\n v_readlane_b32 s2, v2, 0")), early_use);
}

TEST(Waits, ASelectNeedsOnlyTheLoadsOfWhatItTakes) {
  const auto after_load_in_lane_0 = [](const std::string& select) {
    return ending(storing_v1("v_mov_b32 v1, 0\n v_mov_b32 v2, 0\n s_mov_b32 s2, exec_lo\n s_mov_b32 exec_lo, 1\n "
                             "global_load_b32 v2, v15, s[8:9]\n s_mov_b32 exec_lo, s2\n s_mov_b32 s3, -2\n " +
                             select));
  };
  EXPECT_EQ(after_load_in_lane_0("v_cndmask_b32 v1, 0, v2, s3"), "ok");
  EXPECT_EQ(after_load_in_lane_0("v_cndmask_b32 v1, v2, 0, s2"), "ok");
  EXPECT_EQ(after_load_in_lane_0("v_cndmask_b32 v1, v2, 0, s3"), early_use);
  EXPECT_EQ(after_load_in_lane_0("v_cndmask_b32 v1, 0, v2, s2"), early_use);
  EXPECT_EQ(after_load_in_lane_0("v_cndmask_b32 v2, 0, v2, s3"), early_use);
}

TEST(Waits, AWideShuffleBesideLanesThatAreLoadingIsUndecided) {
  const auto after_load = [](std::string_view loading, std::string_view exec, std::string_view move,
                             std::string_view chip = "gfx1100") {
    TextKernel text =
        storing_v1(fmt::format("v_mov_b32 v1, 0\n v_mov_b32 v2, 0\n s_mov_b64 exec, {}\n global_load_b32 v2, v15, "
                               "s[8:9]\n s_mov_b64 exec, {}\n {}\n s_mov_b64 exec, 15",
                               loading, exec, move),
                   chip);
    text.kernel.allocation.wave_lanes = 64;
    text.kernel.allocation.vgprs = 24;
    text.kernel.allocation.shared_vgprs = chip == "gfx1030" ? 8 : 0;
    const std::optional<Stop> stop = text.run().stop;
    return !stop ? "ok" : stop->reason == Stop::Reason::Unsupported ? "undecided" : stop->message;
  };
  EXPECT_EQ(after_load("1", "-1", "v_permlane64_b32 v3, v2"), "undecided");
  EXPECT_EQ(after_load("1", "-1", "ds_bpermute_b32 v3, v2, v1"), "undecided");
  EXPECT_EQ(after_load("1", "-1\n s_mov_b32 exec_hi, 0", "v_mov_b32 v16, v2", "gfx1030"), "undecided");
  EXPECT_EQ(after_load("1", "14", "v_permlane64_b32 v3, v2"), "ok");
  EXPECT_EQ(after_load("15", "-1", "v_permlane64_b32 v3, v2"), early_use);
  EXPECT_EQ(after_load("1", "15", "v_permlane64_b32 v3, v2"), early_use);
  EXPECT_EQ(after_load("1", "-1", "v_permlane64_b32 v2, v1"), early_use);
  EXPECT_EQ(after_load("1", "-1", "v_mov_b32 v3, v2"), early_use);
}

TEST(Waits, StoresCountWithLoadsOnlyOnGfx9) {
  const std::string body = "global_load_b32 v1, v15, s[8:9]\n global_store_b32 v15, v0, s[8:9]\n s_waitcnt vmcnt(1)";
  EXPECT_EQ(ending(storing_v1(body, "gfx900")), "ok");
  EXPECT_EQ(ending(storing_v1(body, "gfx1030")), early_use);
}

TEST(Waits, ScalarLoadsReturnInAnyOrderAndLdsInOrder) {
  const std::string scalars = "s_load_b32 s2, s[8:9], 0x0\n s_load_b32 s3, s[8:9], 0x4\n";
  EXPECT_EQ(ending(storing_v1(scalars + "s_waitcnt lgkmcnt(1)\n v_mov_b32 v1, s2")), early_use);
  EXPECT_EQ(ending(storing_v1(scalars + "s_waitcnt lgkmcnt(0)\n v_mov_b32 v1, s2")), "ok");
  EXPECT_EQ(ending(storing_v1(scalars + "s_wait_dscnt 0x0\n v_mov_b32 v1, s2", "gfx1200")), early_use);

  const auto local = [](std::string_view count) {
    TextKernel text =
        storing_v1("ds_store_b32 v15, v0\n ds_load_b32 v1, v15\n ds_load_b32 v2, v15\n s_waitcnt lgkmcnt(" +
                   std::string(count) + ")");
    text.kernel.allocation.local_bytes = 16;
    return text;
  };
  EXPECT_THAT(results(local("1")), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(ending(local("2")), early_use);
}

TEST(Waits, AFlatLoadReturnsAsTheMemoryThatItReaches) {
  const auto flat = [](std::string_view base, std::string_view counter) {
    TextKernel text = storing_v1("ds_store_b32 v15, v0\n v_mov_b64 v[2:3], " + std::string(base) +
                                     "\n flat_load_b32 v1, v[2:3]\n s_waitcnt " + std::string(counter) + "(0)",
                                 "gfx942");
    text.kernel.allocation.local_bytes = 16;
    return ending(text);
  };
  EXPECT_EQ(flat("s[8:9]", "vmcnt"), "ok");
  EXPECT_EQ(flat("s[8:9]", "lgkmcnt"), early_use);
  EXPECT_EQ(flat("src_shared_base", "lgkmcnt"), "ok");
  EXPECT_EQ(flat("src_shared_base", "vmcnt"), early_use);
}

TEST(Waits, AFlatAccessCountsOnBothCounters) {
  const auto after = [](std::string_view load, std::string_view base, std::string_view rest, std::string_view chip) {
    TextKernel text =
        storing_v1(fmt::format("ds_store_b32 v15, v0\n v_mov_b64 v[2:3], {}\n {}\n {}", base, load, rest), chip);
    text.kernel.allocation.local_bytes = 16;
    return ending(text);
  };
  constexpr std::string_view local = "ds_load_b32 v1, v15";
  constexpr std::string_view global = "global_load_b32 v1, v15, s[8:9]";
  EXPECT_EQ(after(local, "s[8:9]", "flat_store_b32 v[2:3], v0\n s_waitcnt lgkmcnt(1)", "gfx1100"), "ok");
  EXPECT_EQ(after(local, "s[8:9]", "flat_store_b32 v[2:3], v0\n s_waitcnt lgkmcnt(2)", "gfx1100"), early_use);
  EXPECT_EQ(after(local, "s[8:9]", "flat_load_b32 v4, v[2:3]\n s_wait_dscnt 0x1", "gfx1200"), "ok");
  EXPECT_EQ(after(global, "src_shared_base", "flat_load_b32 v4, v[2:3]\n s_waitcnt vmcnt(1)", "gfx1100"), "ok");
  // From gfx10 on, a store has a counter of its own in the place of vmcnt.
  EXPECT_EQ(after(global, "src_shared_base", "flat_store_b32 v[2:3], v0\n s_waitcnt vmcnt(1)", "gfx1100"), early_use);
}

TEST(Bounds, MemoryEndsWhereItIsDeclaredTo) {
  EXPECT_EQ(ending(storing_v1("v_mov_b32 v1, 0\n global_store_b32 v15, v1, s[8:9] offset:496")), "ok");
  const Completion past = storing_v1("v_mov_b32 v1, 0\n global_store_b32 v15, v1, s[8:9] offset:500").run();
  EXPECT_EQ(past.stop->message, "a store outside the writable buffers");
  EXPECT_EQ(past.stop->lane, 3);
  EXPECT_EQ(ending(storing_v1("global_load_b32 v1, v15, s[8:9] offset:-4")), "a load outside the buffers");
  EXPECT_EQ(ending(storing_v1("global_store_b32 v15, v0, s[0:1]")), "a store outside the writable buffers");
  EXPECT_EQ(ending(storing_v1("ds_store_b32 v15, v0")), "an access outside the declared LDS");

  TextKernel spill = with_scratch(storing_v1("scratch_store_b32 off, v0, off offset:8\n v_mov_b32 v1, 0"), 12);
  EXPECT_EQ(ending(spill), "ok");
  spill.kernel.allocation.scratch_bytes = 8;
  EXPECT_EQ(ending(spill), "an access outside the declared scratch");
  spill.kernel.allocation.dynamic_stack = true;
  EXPECT_EQ(ending(spill), "ok");
}

TEST(Bounds, RegistersEndWhereTheyAreDeclaredTo) {
  for (const char* body : {"v_mov_b32 v16, 0", "v_mov_b64 v[15:16], 0", "s_mov_b32 s32, 0", "v_accvgpr_write_b32 a0, 0",
                           "s_mov_b32 m0, 15\n v_movreld_b32 v1, 0", "s_mov_b32 m0, 30\n s_movreld_b32 s2, 0"})
    EXPECT_EQ(ending(storing_v1(body)), "a register beyond the declared count") << body;
  EXPECT_EQ(ending(storing_v1("s_mov_b32 m0, 15\n v_movrels_b32 v2, v1\n v_mov_b32 v1, 0")), "ok");
  EXPECT_EQ(ending(storing_v1("s_mov_b32 m0, 15\n v_movrels_b32 v1, v1")), "a result depends on an undefined value");
}

TEST(Scratch, BufferAccessesInterleaveLanes) {
  const auto through_buffer = [](std::string_view prologue) {
    TextKernel text = with_scratch({"gfx900", 64, "s_load_dwordx2 s[8:9], s[4:5], 0x0\n" + std::string(prologue) + R"(
        s_movk_i32 s10, 0x100
        buffer_store_dword v0, off, s[0:3], s10 offset:4
        v_mov_b32 v2, 8
        buffer_store_byte v2, v2, s[0:3], 0 offen offset:1
        buffer_load_dword v1, v2, s[0:3], 0 offen
        v_lshlrev_b32 v15, 2, v0
        s_waitcnt vmcnt(0) lgkmcnt(0)
        global_store_dword v15, v1, s[8:9]
        s_endpgm)"},
                                   12);
    text.launcher->descriptor.user_data |= 1;
    text.launcher->descriptor.user_sgprs = 6;
    return text;
  };
  EXPECT_THAT(results(through_buffer("s_add_u32 s0, s0, s6\n s_addc_u32 s1, s1, 0")),
              ElementsAre(0x800, 0x801, 0x802, 0x803));
  EXPECT_EQ(ending(through_buffer("")), "a scratch base that is not the wave's own");
}

TEST(Setup, GivesOnlyTheIdsThatAreAskedFor) {
  const auto ids = [](std::string_view chip, std::string_view body, uint32_t dimensions, bool group_z) {
    TextKernel text = storing_v1(std::string(body) + "\n v_mov_b32 v15, 0", chip);
    text.dispatch.launch = {.group_size = {1, 2, 1}, .group_count = {1, 1, 3}};
    text.launcher->descriptor.lane_id_dimensions = dimensions;
    text.launcher->descriptor.group_id = {true, false, group_z};
    return text;
  };
  // The last lane of the last group stores last.
  EXPECT_THAT(results(ids("gfx1030", "", 2, false), 1), ElementsAre(1));
  EXPECT_EQ(ending(ids("gfx1030", "", 1, false)), "a result depends on an undefined value");
  EXPECT_THAT(results(ids("gfx1100", "v_mov_b32 v1, v0", 2, false), 1), ElementsAre(1 << 10));
  EXPECT_THAT(results(ids("gfx1100", "v_mov_b32 v1, v0", 1, false), 1), ElementsAre(0));
  EXPECT_THAT(results(ids("gfx1100", "v_mov_b32 v1, s3", 1, true), 1), ElementsAre(2));
  EXPECT_EQ(ending(ids("gfx1100", "v_mov_b32 v1, s3", 1, false)), "a result depends on an undefined value");
  EXPECT_THAT(results(ids("gfx1200", "v_mov_b32 v1, ttmp7", 1, true), 1), ElementsAre(2 << 16));
}

TEST(Emulator, StopsWhatItCannotFinish) {
  EXPECT_EQ(storing_v1("s_branch 65535").run().stop->reason, Stop::Reason::Hang);
  EXPECT_EQ(ending(storing_v1("s_branch 100")), "execution left the code");
  for (const char* body :
       {"v_cubeid_f32 v1, v0, v0, v0", "s_sethalt 1", "ds_swizzle_b32 v1, v0 offset:0xe000", "v_mov_b32 v1, v0 mul:2",
        "s_round_mode 0x3\n v_add_f32 v1, v0, v0", "v_add_f32 v1, v0, v0 mul:2",
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1\n v_add_f16 v1, v0, v0",
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 12, 1), 1"})
    EXPECT_EQ(storing_v1(body).run().stop->reason, Stop::Reason::Unsupported) << body;
  EXPECT_EQ(ending(storing_v1("v_mov_b32 v1, 0\n s_branch 1\n v_cubeid_f32 v1, v0, v0, v0")), "ok");
}

TEST(Emulator, StopsALongWaveThatTurnsOutToBeCollective) {
  TextKernel text = storing_v1("s_mov_b32 s20, 0\n v_readlane_b32 s21, v0, s20\n s_branch 65535");
  text.dispatch.steps[0] = 70'000;
  EXPECT_EQ(text.run().stop->reason, Stop::Reason::Hang);
}

TEST(Emulator, TellsWhatItDid) {
  TextKernel text = storing_v1("v_min_u32 v1, 1, v0\n s_mov_b32 s2, s20");
  std::string log;
  text.dispatch.log = [&](std::string_view line) { log += std::string(line) + "\n"; };
  text.dispatch.watched = buffer_address(0) + 9;
  EXPECT_EQ(text.run().watched_store, "lane 2, k+0x14: global_store_b32 v15, v1, s[8:9]");
  EXPECT_THAT(log, ::testing::ContainsRegex(R"(k\+0xc +exec=0000000f  v_min_u32 v1, 1, v0 +v1=\{0: 0x0, 1-3: 0x1\})"));
  EXPECT_THAT(log, ::testing::ContainsRegex(R"(s_mov_b32 s2, s20 +s2=0x[0-9a-f]+\?)"));
}

} // namespace
} // namespace ravel::amdgpu

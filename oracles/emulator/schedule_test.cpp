// Groups of several waves: barriers, the order of turns, and stores that must finish before a barrier.

#include "oracles/emulator/emulator_testing.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace ravel::amdgpu {
namespace {

using ::testing::HasSubstr;
using namespace amdgpu::testing;
using Words = std::vector<uint32_t>;

constexpr std::string_view partial_barrier = "a barrier that only part of a group reaches";
constexpr std::string_view early_sharing = "shared memory is used across a barrier without a sufficient wait";
constexpr std::array orders{WaveOrder::Forward, WaveOrder::Backward, WaveOrder::Interleaved};

/// A group of 128 lanes. v14 has the offset of the lane that mirrors this one, and s2 the wave's first lane.
TextKernel group(std::string_view body, std::string_view chip = "gfx1100", WaveOrder order = WaveOrder::Forward) {
  TextKernel text = storing_v1(
      fmt::format("v_xor_b32 v14, 508, v15\n v_readfirstlane_b32 s2, v0\n v_mov_b32 v1, 0\n {}\n s_waitcnt vmcnt(0) "
                  "lgkmcnt(0)",
                  body),
      chip);
  text.kernel.allocation.local_bytes = 512;
  text.dispatch.launch.group_size[0] = 128;
  text.dispatch.steps.resize(128);
  text.dispatch.order = order;
  text.dispatch.promises = all_promises;
  return text;
}

std::string mirror(std::string_view between) {
  return fmt::format("ds_store_b32 v15, v0\n {}\n ds_load_b32 v1, v14", between);
}

TEST(Barrier, HoldsEachWaveUntilAllHaveCome) {
  for (const WaveOrder order : orders) {
    for (const TextKernel& text :
         {group(mirror("s_waitcnt lgkmcnt(0)\n s_barrier"), "gfx900", order),
          group(mirror("s_wait_dscnt 0x0\n s_barrier_signal -1\n s_barrier_wait 0xffff"), "gfx1200", order)}) {
      const Words words = results(text, 128);
      ASSERT_EQ(words.size(), 128);
      for (uint32_t lane = 0; lane < 128; ++lane)
        EXPECT_EQ(words[lane], 127 - lane);
    }
    EXPECT_EQ(ending(group(mirror("s_waitcnt lgkmcnt(0)"), "gfx900", order)),
              order == WaveOrder::Interleaved ? "ok" : "a result depends on an undefined value");
  }
}

TEST(Barrier, EachWaveKeepsItsOwnRegistersAndScratch) {
  for (const WaveOrder order : orders) {
    const Words words = results(with_scratch(group(R"(scratch_store_b32 off, v0, off
        s_barrier
        scratch_load_b32 v1, off, off
        s_waitcnt vmcnt(0)
        v_add_nc_u32 v1, s2, v1)",
                                                   "gfx1100", order),
                                             4),
                                128);
    ASSERT_EQ(words.size(), 128);
    for (uint32_t lane = 0; lane < 128; ++lane)
      EXPECT_EQ(words[lane], lane + (lane / 32 * 32));
  }
}

TEST(Barrier, AWaveThatEndsEarlyIsAFaultOnlyIfTheSourceHasPromised) {
  for (const WaveOrder order : orders) {
    TextKernel text = group("s_barrier\n s_cmp_eq_u32 s2, 64\n s_cbranch_scc1 1\n s_barrier", "gfx1100", order);
    EXPECT_EQ(ending(text), partial_barrier);
    EXPECT_THAT(text.run().stop->detail, HasSubstr("wave 2 of the group ends without reaching its barrier number 2"));
    text.dispatch.promises.uniform_barriers = false;
    EXPECT_EQ(ending(text), "ok");
  }
}

TEST(Barrier, WavesMayStandAtDifferentInstructionsOrHaveNoActiveLane) {
  EXPECT_EQ(ending(group("s_cmp_eq_u32 s2, 64\n s_cbranch_scc1 2\n s_barrier\n s_branch 1\n s_barrier")), "ok");
  EXPECT_EQ(ending(group("s_mov_b32 exec_lo, s2\n s_barrier\n s_mov_b32 exec_lo, -1")), "ok");
}

TEST(Barrier, AWaitWithNoSignalIsAFaultUnlessTheWaveIsAlone) {
  TextKernel text = group("s_barrier_wait -1", "gfx1200");
  EXPECT_EQ(ending(text), partial_barrier);
  text.dispatch.launch.group_size[0] = 32;
  EXPECT_EQ(ending(text), "ok");
  EXPECT_EQ(group("s_barrier_signal 3", "gfx1200").run().stop->reason, Stop::Reason::Unsupported);
}

TEST(Orders, EachLetsAnotherWaveStoreLast) {
  const auto last = [](WaveOrder order) {
    return results(group("v_mov_b32 v1, s2\n v_mov_b32 v15, 0", "gfx1100", order), 1);
  };
  EXPECT_EQ(last(WaveOrder::Forward), Words{96});
  EXPECT_EQ(last(WaveOrder::Backward), Words{0});
}

TEST(Orders, InterleavingShowsAnUpdateThatIsNotAtomic) {
  const auto count = [](WaveOrder order) {
    return results(group("v_mov_b32 v15, 0\n global_load_b32 v1, v15, s[8:9]\n s_waitcnt vmcnt(0)\n "
                         "v_add_nc_u32 v1, 1, v1",
                         "gfx1100", order),
                   1);
  };
  EXPECT_EQ(count(WaveOrder::Forward), Words{4});
  EXPECT_EQ(count(WaveOrder::Backward), Words{4});
  EXPECT_EQ(count(WaveOrder::Interleaved), Words{1});
}

TEST(Orders, MatterOnlyWhereWavesShareAWordThatIsWritten) {
  const auto matters = [](std::string_view body) { return group(body).run().order_may_matter; };
  EXPECT_FALSE(matters("ds_store_b32 v15, v0\n s_barrier\n ds_load_b32 v1, v15"));
  EXPECT_FALSE(matters("v_mov_b32 v2, 0\n ds_load_b32 v3, v2"));
  EXPECT_TRUE(matters("ds_store_b32 v15, v0\n ds_load_b32 v3, v14"));
  EXPECT_TRUE(matters("global_load_b32 v1, v14, s[8:9]"));
  EXPECT_TRUE(matters("s_load_b32 s3, s[8:9], 0x0"));
}

TEST(Orders, AWaveThatScansMayRunLonger) {
  const auto looping = [](std::string_view instruction) {
    return ending(
        storing_v1(fmt::format("s_mov_b32 s2, 50000\n {}\n s_sub_u32 s2, s2, 1\n s_cbranch_scc0 65533", instruction)));
  };
  EXPECT_EQ(looping("v_mov_b32 v1, v0"), "a wave does not finish");
  EXPECT_EQ(looping("v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2]"), "ok");
  EXPECT_EQ(ending(storing_v1("v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2]\n s_branch 65534")), "a wave does not finish");
}

TEST(UnfinishedStores, LdsNeedsItsWaitBeforeTheBarrier) {
  for (const WaveOrder order : orders) {
    EXPECT_EQ(ending(group(mirror("s_barrier"), "gfx900", order)), early_sharing);
    EXPECT_EQ(ending(group(mirror("s_barrier\n s_waitcnt lgkmcnt(0)"), "gfx1100", order)), early_sharing);
    EXPECT_EQ(ending(group(mirror("s_barrier_signal -1\n s_wait_dscnt 0x0\n s_barrier_wait -1"), "gfx1200", order)),
              early_sharing);
    EXPECT_EQ(ending(group(mirror("s_barrier\n s_waitcnt lgkmcnt(0)\n s_barrier"), "gfx1100", order)), "ok");
  }
  EXPECT_THAT(group(mirror("s_barrier")).run().stop->detail, HasSubstr("ds_store_b32 v15, v0"));
  EXPECT_EQ(ending(group(mirror("ds_load_b32 v2, v15\n s_waitcnt lgkmcnt(1)\n s_barrier"))), "ok");
  EXPECT_EQ(ending(group("ds_add_u32 v15, v0\n s_barrier\n ds_store_b32 v14, v0")), early_sharing);
}

TEST(UnfinishedStores, AreHarmlessIfNoOtherWaveUsesThemOrNoFenceIsPromised) {
  EXPECT_EQ(ending(group("ds_store_b32 v15, v0\n s_barrier\n ds_load_b32 v1, v15")), "ok");
  EXPECT_EQ(ending(group("ds_store_b8 v15, v0\n s_barrier\n ds_store_b8 v14, v0 offset:1")), "ok");
  TextKernel text = group(mirror("s_barrier"));
  text.dispatch.promises.fenced_barriers = false;
  EXPECT_EQ(ending(text), "ok");
}

TEST(UnfinishedStores, OnOneComputeUnitItIsEnoughThatTheirRegistersAreRead) {
  for (const char* wait : {"s_waitcnt_depctr 0xffe3", "s_waitcnt_depctr depctr_vm_vsrc(0)"}) {
    TextKernel text = group(mirror(fmt::format("{}\n s_barrier", wait)));
    EXPECT_EQ(ending(text), "ok");
    text.kernel.allocation.spans_compute_units = true;
    EXPECT_EQ(ending(text), early_sharing);
  }
  EXPECT_EQ(ending(group(mirror("s_waitcnt_depctr 0xfffe\n s_barrier"))), early_sharing);
}

TEST(UnfinishedStores, GlobalMemoryNeedsAWaitOnlyAcrossComputeUnits) {
  const auto through_buffer = [](std::string_view chip, std::string_view wait, bool spans) {
    TextKernel text = group(fmt::format("global_store_b32 v15, v0, s[8:9]\n {}\n s_barrier\n "
                                        "global_load_b32 v1, v14, s[8:9]\n s_waitcnt vmcnt(0)\n s_barrier",
                                        wait),
                            chip);
    text.kernel.allocation.spans_compute_units = spans;
    return ending(text);
  };
  EXPECT_EQ(through_buffer("gfx1030", "", false), "ok");
  EXPECT_EQ(through_buffer("gfx1030", "s_waitcnt vmcnt(0)", true), early_sharing);
  EXPECT_EQ(through_buffer("gfx1030", "s_waitcnt_vscnt null, 0x1", true), early_sharing);
  EXPECT_EQ(through_buffer("gfx1030", "s_waitcnt_vscnt null, 0x0", true), "ok");
  EXPECT_EQ(through_buffer("gfx1200", "s_wait_storecnt 0x0", true), "ok");
  EXPECT_EQ(through_buffer("gfx1200", "s_wait_storecnt_dscnt 0x1", true), "ok");
  EXPECT_EQ(through_buffer("gfx1200", "s_wait_storecnt_dscnt 0x100", true), early_sharing);
  EXPECT_EQ(through_buffer("gfx942", "", false), "ok");
  EXPECT_EQ(through_buffer("gfx942", "", true), early_sharing);
  EXPECT_EQ(through_buffer("gfx942", "s_waitcnt vmcnt(0)", true), "ok");
}

TEST(SharedVgprs, BothHalvesOfAWaveReachTheSameLanes) {
  TextKernel text = group(R"(v_mov_b32_dpp v16, v0 quad_perm:[0,1,2,3] row_mask:0xc
      v_mov_b32_dpp v17, v0 quad_perm:[0,1,2,3] row_mask:0x3
      v_mov_b32_dpp v1, v16 quad_perm:[0,1,2,3] row_mask:0x3
      v_mov_b32_dpp v1, v17 quad_perm:[0,1,2,3] row_mask:0xc)",
                          "gfx1030");
  text.kernel.allocation.wave_lanes = 64;
  text.kernel.allocation.vgprs = 24;
  EXPECT_EQ(ending(text), "a result depends on an undefined value");
  text.kernel.allocation.shared_vgprs = 8;
  const Words words = results(text, 128);
  ASSERT_EQ(words.size(), 128);
  for (uint32_t lane = 0; lane < 128; ++lane)
    EXPECT_EQ(words[lane], lane ^ 32);
}

} // namespace
} // namespace ravel::amdgpu

// Code that a simpler emulator would let pass, although some chips run it wrongly. Each is shown beside the nearest
// code that is right.

#include "oracles/emulator/emulator_testing.h"

#include <gmock/gmock.h>

namespace ravel::amdgpu {
namespace {

using namespace amdgpu::testing;
using ::testing::ElementsAre;

TEST(Strictness, Gfx12LoadsIntoOneRegisterLandInAnyOrder) {
  const std::string load = "global_load_b32 v1, v15, s[8:9]\n";
  EXPECT_EQ(ending(storing_v1(load + load + "s_waitcnt vmcnt(0)", "gfx1100")), "ok");
  EXPECT_EQ(ending(storing_v1(load + load + "s_wait_loadcnt 0x0", "gfx1200")), early_use);
  EXPECT_EQ(ending(storing_v1(load + "s_wait_loadcnt 0x0\n" + load + "s_wait_loadcnt 0x0", "gfx1200")), "ok");
}

TEST(Strictness, Gfx9FlatLoadsReturnInAnyOrder) {
  const std::string loads = "v_mov_b64 v[2:3], s[8:9]\n flat_load_b32 v1, v[2:3]\n flat_load_b32 v4, v[2:3]\n";
  EXPECT_EQ(ending(storing_v1(loads + "s_waitcnt vmcnt(1)", "gfx1030")), "ok");
  EXPECT_EQ(ending(storing_v1(loads + "s_waitcnt vmcnt(1)", "gfx900")), early_use);
  EXPECT_EQ(ending(storing_v1(loads + "s_waitcnt vmcnt(0)", "gfx900")), "ok");
  EXPECT_EQ(ending(storing_v1(loads + "flat_load_b32 v1, v[2:3]\n s_waitcnt vmcnt(0)", "gfx900")), early_use);
}

TEST(Strictness, ANarrowStoreWaitsOnlyForItsOwnHalf) {
  const std::string load = "v_mov_b32 v1, 0\n v_mov_b32 v2, 0\n global_load_d16_hi_b16 v2, v15, s[8:9]\n";
  EXPECT_EQ(ending(storing_v1(load + "global_store_b16 v15, v2, s[8:9]")), "ok");
  EXPECT_EQ(ending(storing_v1(load + "global_store_d16_hi_b16 v15, v2, s[8:9]")), early_use);
}

TEST(Strictness, AFlatOffsetDoesNotLeadIntoAnAperture) {
  const auto from = [](const std::string& base) {
    return ending(with_scratch(storing_v1("v_mov_b64 v[2:3], src_private_base\n v_lshl_add_u64 v[2:3], " + base +
                                          ", 0, v[2:3]\n flat_store_b32 v[2:3], v0 offset:4\n v_mov_b32 v1, 0"),
                               8));
  };
  EXPECT_EQ(from("0"), "ok");
  EXPECT_EQ(from("-4"), "a store outside the writable buffers");
}

TEST(Strictness, AScratchBaseIsUnsignedBeforeGfx12) {
  for (const std::string address : {"v2, v0, off", "off, v0, s2"}) {
    const std::string body = "v_mov_b32 v1, 0\n v_mov_b32 v2, -4\n s_mov_b32 s2, -4\n scratch_store_b32 " + address;
    EXPECT_EQ(ending(with_scratch(storing_v1(body + " offset:4", "gfx1200"), 4)), "ok");
    EXPECT_EQ(ending(with_scratch(storing_v1(body + " offset:4", "gfx1100"), 4)),
              "a negative base in a scratch address");
  }
}

TEST(Strictness, TheLastSgprsOfGfx9AreSpecial) {
  const auto with = [](const std::string& body, std::string_view chip) {
    TextKernel text = storing_v1("v_mov_b32 v1, 0\n" + body, chip);
    text.kernel.allocation.sgprs_with_special = 32;
    return ending(text);
  };
  constexpr std::string_view beyond = "a register beyond the declared count";
  EXPECT_EQ(with("s_mov_b32 s31, 0", "gfx900"), "ok");
  EXPECT_EQ(with("s_mov_b32 s29, 0\n s_mov_b64 vcc, 0", "gfx900"), "ok");
  EXPECT_EQ(with("s_mov_b32 s30, 0\n s_mov_b64 vcc, 0", "gfx900"), beyond);
  EXPECT_EQ(with("s_mov_b32 flat_scratch_lo, 0\n s_mov_b32 s26, 0", "gfx900"), beyond);
  EXPECT_EQ(with("s_mov_b32 s25, 0", "gfx942"), "ok");
  EXPECT_EQ(with("s_mov_b32 s26, 0", "gfx942"), beyond);
}

TEST(Strictness, SramEccClearsTheOtherHalfOfALoad) {
  TextKernel text =
      storing_v1("v_mov_b32 v1, -1\n global_load_short_d16 v1, v15, s[8:9]\n s_waitcnt vmcnt(0)", "gfx90a");
  EXPECT_THAT(results(text, 1), ElementsAre(0xffff'0000));
  text.kernel.sram_ecc = true;
  EXPECT_THAT(results(text, 1), ElementsAre(0));
}

TEST(Strictness, Gfx12DoesNotExtendTheProgramCountersSign) {
  const auto load = [](const std::string& fix, std::string_view chip) {
    return ending(storing_v1("s_getpc_b64 s[4:5]\n" + fix + "\n s_load_b32 s2, s[4:5], 0x0\n v_mov_b32 v1, 0", chip));
  };
  EXPECT_EQ(load("s_nop 0", "gfx1100"), "ok");
  EXPECT_EQ(load("s_nop 0", "gfx1200"), "a load outside the buffers");
  EXPECT_EQ(load("s_sext_i32_i16 s5, s5", "gfx1200"), "ok");
}

TEST(Strictness, AWideShiftAndAddShiftsByAtMostFour) {
  EXPECT_THAT(results(storing_v1("v_lshl_add_u64 v[1:2], 1, 4, 0", "gfx942"), 1), ElementsAre(16));
  EXPECT_THAT(results(storing_v1("v_lshl_add_u64 v[1:2], 1, 5, 0", "gfx942"), 1), ElementsAre(1));
}

} // namespace
} // namespace ravel::amdgpu

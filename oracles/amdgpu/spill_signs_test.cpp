#include "oracles/amdgpu/spill_signs.h"

#include <gtest/gtest.h>

#include <string>

namespace ravel::amdgpu {
namespace {

TEST(SpillSigns, AnUndefinedSpillRegisterCountsOnlyInALoop) {
  const std::string loop = ".LBB0_1:\n  ; =>This Inner Loop Header: Depth=1\n";
  const std::string undefined = "  ; implicit-def: $vgpr3 : SGPR spill to VGPR lane\n";
  EXPECT_TRUE(defines_spill_register_in_loop(loop + undefined));
  EXPECT_FALSE(defines_spill_register_in_loop(undefined + loop));
  EXPECT_FALSE(defines_spill_register_in_loop(loop + "; %bb.2:\n" + undefined));
}

TEST(SpillSigns, ASpillIsLostOnlyBeforeExecIsRestored) {
  const std::string exit = "\ts_cbranch_execnz .LBB0_1\n";
  const std::string restore = "\ts_or_b64 exec, exec, s[4:5]\n";
  const std::string spill = "\tbuffer_store_dword v5, off, s[0:3], 0 ; 4-byte Folded Spill\n";
  EXPECT_TRUE(spills_with_no_lanes(exit + spill + restore));
  EXPECT_FALSE(spills_with_no_lanes(exit + restore + spill));
}

TEST(SpillSigns, AWholeWaveCopyClashesOnlyWithItsOwnRegisterInItsOwnFunction) {
  const std::string copy = "\ts_or_saveexec_b64 s[8:9], -1\n\tv_accvgpr_write_b32 a2, v63\n\ts_mov_b64 exec, s[8:9]\n";
  const std::string use = "\tv_accvgpr_mov_b32 a2, a7\n";
  EXPECT_TRUE(shares_whole_wave_register(copy + use));
  EXPECT_TRUE(shares_whole_wave_register(use + copy));
  EXPECT_FALSE(shares_whole_wave_register(copy + copy));
  EXPECT_FALSE(shares_whole_wave_register(copy + "\tv_accvgpr_write_b32 a20, v1\n"));
  EXPECT_FALSE(shares_whole_wave_register(copy + ".Lfunc_end0:\n" + use));
  EXPECT_FALSE(
      shares_whole_wave_register("\ts_or_saveexec_b64 s[8:9], s[4:5]\n" + use + "\ts_mov_b64 exec, s[8:9]\n" + use));
}

} // namespace
} // namespace ravel::amdgpu

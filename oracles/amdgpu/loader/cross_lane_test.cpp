// DPP, permutes and swizzles, through LLVM's assembler. Each expectation is worked out from AMD's description.

#include "oracles/amdgpu/loader/assembler_testing.h"

#include <gtest/gtest.h>

namespace ravel::amdgpu {
namespace {

using testing::Rig;

/// Before each example, v0 holds 999, v1 is 100 more than the lane's number, v2 is the number, and v3 is junk.
struct Example {
  std::string_view chip;
  uint32_t lanes;
  /// `;` ends an instruction.
  std::string_view code;
  /// `LANE=VALUE` for v0, with blanks between. `?` is a value with undefined bits.
  std::string_view after;
};

constexpr Example examples[] = {
    // DPP's controls.
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 quad_perm:[1,3,0,0]", "0=101 1=103 3=100 62=160"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_shl:3", "0=103 12=115 13=999 16=119"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_shr:3", "2=999 3=100 18=999 31=128"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_ror:3", "2=115 3=100 16=129"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_mirror", "0=115 17=130"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_half_mirror", "0=107 9=114"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 wave_shl:1", "15=116 63=999"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 wave_shr:1", "0=999 32=131"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 wave_rol:1", "0=101 63=100"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 wave_ror:1", "0=163 16=115"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_bcast:15", "14=114 16=115 31=115 32=131 63=147"},
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_bcast:31", "30=130 32=131 63=131"},
    {"gfx942", 64,
     "v_mov_b32 v4, v1; v_mov_b32 v5, v2; v_mov_b64_dpp v[6:7], v[4:5] row_newbcast:2; v_add_u32 v0, v6, v7",
     "0=104 17=136"},
    {"gfx1030", 32, "v_mov_b32_dpp v0, v1 row_share:5", "0=105 31=121"},
    {"gfx1030", 64, "v_mov_b32_dpp v0, v1 row_xmask:9", "0=109 63=154"},
    {"gfx1030", 32, "v_mov_b32_dpp v0, v1 dpp8:[7,0,0,0,0,0,0,2]", "0=107 7=102 9=108"},

    // DPP's masks, and sources that are missing.
    {"gfx900", 64, "v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xa bank_mask:0x5", "1=999 17=116 20=999 24=123 33=999"},
    {"gfx900", 64, "v_add_u32_dpp v0, v1, v2 row_shr:1 row_mask:0x3 bound_ctrl:1", "1=101 16=16 32=999"},
    {"gfx900", 64, "s_mov_b64 exec, 13; v_mov_b32_dpp v0, v1 row_shr:1", "1=999 2=999 3=102"},
    {"gfx1030", 32, "s_mov_b32 exec_lo, 13; v_mov_b32_dpp v0, v1 row_shr:1 bound_ctrl:1", "1=999 2=0 3=102"},
    {"gfx1030", 32, "s_mov_b32 exec_lo, 13; v_mov_b32_dpp v0, v1 row_shr:1 fi:1", "0=999 1=999 2=101"},
    {"gfx1030", 32, "s_mov_b32 exec_lo, 1; v_mov_b32_dpp v0, v1 dpp8:[1,0,0,0,0,0,0,0]", "0=0 1=999"},
    {"gfx1030", 32, "s_mov_b32 exec_lo, 1; v_mov_b32_dpp v0, v1 dpp8:[1,0,0,0,0,0,0,0] fi:1", "0=101"},

    // The forms of instruction that DPP can modify.
    {"gfx900", 64, "v_mov_b32 v0, v1; v_sub_u32_dpp v0, v0, v0 row_shl:2", "0=2 1=2 15=115"},
    {"gfx900", 64, "v_mov_b32 v4, -2; v_add_co_u32_dpp v0, vcc, v2, v4 row_shr:1; v_cndmask_b32 v0, 5, 6, vcc",
     "0=5 2=5 3=6"},
    {"gfx1030", 32, "v_cvt_f32_u32 v4, v1; v_add_f32_dpp v4, -v4, v4 row_shr:4; v_cvt_u32_f32 v0, v4", "0=100 4=4"},
    {"gfx1100", 32, "v_add3_u32_e64_dpp v0, v1, v2, 7 row_shr:1", "0=999 5=116"},
    {"gfx1200", 64, "v_add3_u32_e64_dpp v0, v1, v2, v2 dpp8:[3,3,3,3,3,3,3,3]", "40=223"},
    {"gfx1100", 32, "v_cmp_gt_u32_dpp vcc_lo, v2, v2 row_ror:1; v_cndmask_b32 v0, 5, 6, vcc_lo", "0=6 1=5 16=6"},
    {"gfx1100", 32, "v_cmpx_lt_u32_dpp v2, v2 quad_perm:[1,0,3,2]; v_mov_b32 v0, 1", "0=999 1=1 2=999"},
    {"gfx1200", 32, ".long 0x7f0038fa, 0xff010101", "0=0x6503e7"}, // v_mov_b16_dpp v0.h, v1.l row_shl:1

    // Reversed instructions.
    {"gfx1200", 32, "v_subrev_nc_u32_dpp v0, v2, v1 row_shl:3", "0=103"},
    {"gfx1030", 32, "v_lshlrev_b32_dpp v0, v2, v1 row_shl:1", "0=101 1=204"},
    {"gfx1100", 32, "v_lshlrev_b32_dpp v0, v2, v1 row_shl:1", "0=200"},
    {"gfx1030", 32, "v_cvt_f32_u32 v4, v1; v_subrev_f32_dpp v4, v4, v4 row_shr:4; v_cvt_u32_f32 v0, v4", "4=4"},

    // Junk goes where its lane's value does.
    {"gfx1030", 32, "v_writelane_b32 v3, 7, 4; v_add_nc_u32_dpp v0, v3, v2 row_shr:1", "0=999 4=? 5=12"},
    {"gfx900", 64,
     "s_mov_b64 exec, 2; v_mov_b32 v3, 7; s_or_saveexec_b64 s[0:1], -1; v_cndmask_b32 v0, 0, v3, s[0:1]; "
     "v_add_u32_dpp v0, v0, v0 row_shr:1",
     "0=0 1=7 2=7 3=0"},
    {"gfx900", 64, "v_writelane_b32 v3, 8, 1; ds_bpermute_b32 v0, v3, v1", "0=? 1=102"},

    // Permutes of rows and halves.
    {"gfx1030", 64, "s_mov_b32 s0, 0x53; v_permlane16_b32 v0, v1, s0, 9", "0=103 1=105 8=109 9=100 48=151"},
    {"gfx1030", 64, "v_permlanex16_b32 v0, v1, -1, 2", "0=131 8=118 16=115 32=163"},
    {"gfx1030", 32, "s_mov_b32 exec_lo, 1; v_permlanex16_b32 v0, v1, 0, 0", "0=999"},
    {"gfx1030", 32, "s_mov_b32 exec_lo, 1; v_permlanex16_b32 v0, v1, 0, 0 op_sel:[1,0]", "0=116 16=999"},
    {"gfx1100", 32, "s_mov_b32 exec_lo, 1; v_permlanex16_b32 v0, v1, 0, 0 op_sel:[0,1]", "0=0"},
    {"gfx1200", 32, "v_permlane16_var_b32 v0, v1, v1", "0=104 31=119"},
    {"gfx1200", 32, "v_permlanex16_var_b32 v0, v1, v1", "0=120 31=103"},
    {"gfx1100", 64, "s_mov_b32 exec_hi, 2; v_permlane64_b32 v0, v1", "0=132 32=999 33=101"},
    {"gfx1100", 32, "v_permlane64_b32 v0, v1", "0=999"},
    {"gfx950", 64, "v_permlane16_swap_b32 v0, v1", "0=999 16=100 32=999 49=133"},
    {"gfx950", 64, "v_permlane32_swap_b32 v2, v1; v_mov_b32 v0, v1", "0=32 31=63 32=132"},

    // Permutes and swizzles through LDS.
    {"gfx900", 64, "v_lshlrev_b32 v4, 2, v2; ds_bpermute_b32 v0, v4, v1 offset:8", "0=102 30=132 63=101"},
    {"gfx1030", 64, "v_lshlrev_b32 v4, 2, v2; ds_bpermute_b32 v0, v4, v1 offset:8", "30=100 63=133"},
    {"gfx1100", 64, "v_lshlrev_b32 v4, 2, v2; ds_bpermute_b32 v0, v4, v1 offset:8", "30=100 63=133"},
    {"gfx1200", 64, "v_lshlrev_b32 v4, 2, v2; ds_bpermute_b32 v0, v4, v1 offset:8", "30=132 63=101"},
    {"gfx1200", 32, "s_mov_b32 exec_lo, 1; ds_bpermute_b32 v0, v1, v1", "0=0 1=999"},
    {"gfx1200", 32, "s_mov_b32 exec_lo, 1; ds_bpermute_fi_b32 v0, v1, v1", "0=125"},
    {"gfx900", 64, "ds_permute_b32 v0, v2, v1", "0=103 15=163 16=0"},
    {"gfx900", 64, "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)", "0=116 48=132"},
    {"gfx1030", 32, "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,3)", "0=103 15=111"},
    {"gfx1030", 32, "ds_swizzle_b32 v0, v1 offset:0x41e", "0=101 1=101 2=103"}, // Printed as if it set the bit by OR.
    {"gfx1100", 32, "s_mov_b32 exec_lo, 7; ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,2,3,0,1)", "0=102 1=0 3=999"},
    {"gfx1200", 64, "ds_swizzle_b32 v0, v1 offset:0xc078", "0=103 7=102 39=134"},
};

TEST(CrossLane, DoesWhatTheReferenceSays) {
  for (const Example& example : examples) {
    SCOPED_TRACE(example.code);
    Rig rig({find_chip(example.chip), example.lanes});
    for (uint32_t lane = 0; lane < example.lanes; ++lane) {
      rig.set(Rig::operand("v0"), lane, 999);
      rig.set(Rig::operand("v1"), lane, 100 + lane);
      rig.set(Rig::operand("v2"), lane, lane);
    }
    const auto code = rig.decode(join(split(example.code, ';'), "\n"));
    EXPECT_FALSE(code.empty());
    for (const Instruction* instruction : code) {
      ASSERT_TRUE(instruction->execute) << instruction->text;
      instruction->execute(rig.wave, *instruction);
    }
    for (const std::string& expected : split(example.after, ' ')) {
      const std::vector<std::string> sides = split(expected, '=');
      const Shadowed word = rig.wave.vectors[0].get(parse_unsigned(sides[0]).value());
      EXPECT_EQ(word.undefined == 0 ? std::optional(word.bits) : std::nullopt, parse_unsigned(sides[1])) << expected;
    }
  }
}

} // namespace
} // namespace ravel::amdgpu

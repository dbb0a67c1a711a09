// The forms in which rows and memory accesses are written, through LLVM's assembler. Each expectation is worked out
// from AMD's description of the form.

#include "oracles/amdgpu/loader/assembler_testing.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace ravel::amdgpu {
namespace {

using testing::Rig;

struct Example {
  std::string_view chip;
  /// `;` ends an instruction.
  std::string_view code;
  /// `NAME=VALUE` with blanks between. A vector register is set in every lane, and read in lane 1.
  std::string_view before;
  std::string_view after;
};

constexpr Example examples[] = {
    // Constants.
    {"gfx900", "s_mov_b32 s0, 1.0; v_mov_b32 v0, -4.0", "", "s0=0x3f800000 v0=0xc0800000"},
    {"gfx900", "s_mov_b32 s0, 0x3e22f983; s_mov_b64 s[2:3], 0.5", "", "s0=0x3e22f983 s[2:3]=0x3fe0000000000000"},
    {"gfx1030", "s_mov_b64 s[0:1], -16; s_mov_b64 s[2:3], 0x80000000", "",
     "s[0:1]=0xfffffffffffffff0 s[2:3]=0x80000000"},
    {"gfx1030", "s_ashr_i64 s[0:1], 0x80000000, 4", "", "s[0:1]=0xfffffffff8000000"},
    {"gfx1030", "v_cndmask_b32 v0, -v1, |v2|, s0", "s0=0 v1=1", "v0=0x80000001"},
    {"gfx1030", "v_cndmask_b32 v0, -v1, |v2|, s0", "s0=2 v2=0x80000005", "v0=5"},

    // EXEC.
    {"gfx1030", "v_mov_b32 v0, 1; v_cmp_eq_u32 s0, v0, v0", "v0=7 exec_lo=5", "v0=7 s0=5"},
    {"gfx1030", "v_add_co_u32 v0, s0, -1, v1", "v1=1 s0=0xff s1=9 exec_lo=6", "v0=0 s0=6 s1=9"},
    {"gfx1030", "s_and_saveexec_b32 s0, s0", "s0=0x33 exec_lo=0x0f", "s0=0x0f exec_lo=3 scc=1"},
    {"gfx900", "s_or_saveexec_b64 s[0:1], s[2:3]", "s[2:3]=0x100000000 exec=1", "s[0:1]=1 exec=0x100000001"},
    {"gfx1100", "s_and_not1_saveexec_b32 s0, s1", "s1=0x0c exec_lo=0x0f", "s0=0x0f exec_lo=0 scc=0"},
    {"gfx1100", "s_xor_saveexec_b32 s0, -1", "exec_lo=0x0f", "s0=0x0f exec_lo=0xfffffff0"},
    {"gfx900", "s_andn2_wrexec_b64 s[0:1], s[0:1]", "s[0:1]=0x10000003f exec=0x0f",
     "s[0:1]=0x100000030 exec=0x100000030 scc=1"},
    {"gfx1030", "s_andn1_wrexec_b32 s0, s1", "s1=0x3c exec_lo=0x0f", "s0=3 exec_lo=3 scc=1"},
    {"gfx1201", "s_and_not1_wrexec_b32 s0, s1", "s1=0x0c exec_lo=0x0f", "s0=0 exec_lo=0 scc=0"},
    {"gfx1100", "s_and_not0_wrexec_b32 s0, s1", "s1=0x0c exec_lo=0x0f", "s0=3 exec_lo=3"},
    {"gfx1100", "s_or_not0_saveexec_b32 s0, s1", "s1=0xffffff0c exec_lo=0x0f", "s0=0x0f exec_lo=0xff"},
    {"gfx1030", "v_cmpx_gt_u32 2, v0", "vcc_lo=9", "exec_lo=3 vcc_lo=9"},
    {"gfx1030", ".long 0xd4d30000, 0x00020082", "s0=9", "exec_lo=0xfffffffc s0=9"}, // LLVM 15's v_cmpx_le_u32 2, v0
    {"gfx900", "v_cmpx_le_u32 vcc, 62, v0", "", "exec=0xc000000000000000 vcc=0xc000000000000000"},
    {"gfx1030", "v_readfirstlane_b32 s0, v0; v_readlane_b32 s1, v0, 37", "exec_lo=0x18", "s0=3 s1=5"},
    {"gfx900", "v_writelane_b32 v0, s1, 1; v_readlane_b32 s0, v0, 37", "exec=0 s1=99", "v0=99 s0=37"},

    // Truth tables. With these three sources, the result repeats the table.
    {"gfx950", "v_bitop3_b32 v0, v1, v2, s0 bitop3:0x1b", "v1=0xf0f0f0f0 v2=0xcccccccc s0=0xaaaaaaaa", "v0=0x1b1b1b1b"},
    {"gfx950", "v_bitop3_b32 v0, v1, v1, v1", "v0=1 v1=5", "v0=0"},
    {"gfx950", "v_bitop3_b16 v0, v1, v2, v3 bitop3:0xe4 op_sel:[1,0,0,0]",
     "v0=0x77770000 v1=0xf0f00000 v2=0xcccc v3=0xaaaa", "v0=0x7777e4e4"},

    // Halves and bytes.
    {"gfx1200", ".long 0x7f003901", "v0=0x77777777 v1=0x1234", "v0=0x12347777"}, // LLVM 23's v_mov_b16 v0.h, v1.l
    {"gfx1030", ".long 0xd5690000, 0x02011901", "v1=2", "v0=24"},                // LLVM 23's v_mul_lo_u32 v0, v1, 12
    {"gfx900", "v_add_u16 v0, v1, v1", "v0=0x77777777 v1=0x1ffff", "v0=0xfffe"},
    {"gfx900", "v_mad_u16 v0, v1, v1, 1", "v0=0x77777777 v1=3", "v0=0x7777000a"},
    {"gfx900", "v_mad_legacy_u16 v0, v1, v1, 1", "v0=0x77777777 v1=3", "v0=0xa"},
    {"gfx1030", "v_add_nc_u16 v0, v1, v1", "v0=0x77777777 v1=0x1ffff", "v0=0x7777fffe"},
    {"gfx1030", "v_sub_nc_u16 v0, v1, v1 op_sel:[1,0,1]", "v0=0x77777777 v1=0x90002", "v0=0x00077777"},
    {"gfx1100", "v_mov_b16 v0.h, v1.l; v_and_b16 v0.l, v1.h, 6", "v1=0x31234", "v0=0x12340002"},
    {"gfx900", "v_add_u32_sdwa v0, sext(v1), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_1",
     "v1=0x8000ff00", "v0=0x7fff"},
    {"gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3",
     "v0=0x11111111 v1=0xab000000", "v0=0x11ab1111"},
    {"gfx1030", "v_not_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD src0_sel:DWORD", "v0=1 v1=1", "v0=0xfe00"},
    {"gfx1030", "v_cmp_eq_u32_sdwa s0, v0, s1 src0_sel:BYTE_0 src1_sel:BYTE_2", "s1=0x11041111", "s0=16"},

    // Two results at once.
    {"gfx1030", "v_pk_sub_u16 v0, v0, v1", "v0=0x50000 v1=0x10001", "v0=0x4ffff"},
    {"gfx1030", "v_pk_add_u16 v0, v0, 1 op_sel:[1,0] op_sel_hi:[0,0]", "v0=0x50002", "v0=0x30006"},
    {"gfx90a", "v_pk_mov_b32 v[0:1], v[0:1], s[2:3] op_sel:[1,0]", "v1=4 s2=5 s3=6", "v0=4 v1=5"},
    {"gfx90a", "v_pk_mov_b32 v[0:1], s[2:3], s[2:3] op_sel:[0,1]", "s2=5 s3=6", "v0=5 v1=6"},
    {"gfx1030", "v_swap_b32 v0, v1", "v0=4 v1=5", "v0=5 v1=4"},
    {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_add_nc_u32 v1, v0, v2", "v0=4 v1=5 v2=10", "v0=5 v1=14"},
    {"gfx1200", "v_dual_cndmask_b32 v0, 7, v2 :: v_dual_lshlrev_b32 v1, 1, v3", "v2=8 v3=3 vcc_lo=2", "v0=8 v1=6"},

    {"gfx1200", ".long 0xca200101, 0x00000501", "v1=5 v2=10", "v0=5 v1=15"}, // LLVM 23 reads v1 in both halves.

    // Floats: modifiers and constants.
    {"gfx1030", "v_add_f64 v[0:1], -|v[2:3]|, 0x40080000", "v[2:3]=0x3ff0000000000000", "v[0:1]=0x4000000000000000"},
    {"gfx1030", "v_add_f32 v0, v1, 0.5 clamp; v_mul_f32 v2, v3, v3 clamp", "v1=0x3f800000 v3=0x7fc00000",
     "v0=0x3f800000 v2=0"},
    {"gfx1030", "s_denorm_mode 12; v_add_f32 v0, v1, v1 mul:4; v_add_f32 v2, v1, v1 div:2", "v1=0x3f800000",
     "v0=0x41000000 v2=0x3f800000"},
    {"gfx900", "v_add_f16_sdwa v0, -v1, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_0",
     "v0=1 v1=0x3c004200", "v0=0x40000000"},
    {"gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD", "v0=1 v1=0x180",
     "v0=0xffff8000"},
    {"gfx900", "v_cvt_f16_f32 v0, 1.0; v_fma_f16 v1, 1.0, 1.0, 1.0", "v0=0x77777777 v1=0x77777777",
     "v0=0x3c00 v1=0x77774000"},
    {"gfx1030", "v_cmpx_nlt_f64 v[2:3], 1.0", "v[2:3]=0", "exec_lo=0"},
    // ACO's v_med3_i16 v0, 0x7f0005, v1, 0x7f0005 op_sel:[0,0,1,0], whose literal holds both bounds.
    {"gfx1030", ".long 0xd7582000, 0x03fe02ff, 0x007f0005", "v0=0 v1=0x100", "v0=0x7f"},

    // Floats: forms that share a row.
    {"gfx900", "v_mac_f32 v0, v1, v1; v_madak_f32 v2, v1, v1, 0x41000000; v_madmk_f32 v3, v1, 0x41000000, v1",
     "v0=0x3f800000 v1=0x40000000", "v0=0x40a00000 v2=0x41400000 v3=0x41900000"},
    {"gfx1100", "v_fmac_f16_e64 v0.h, v1.l, v1.h", "v0=0x3c001111 v1=0x40004200", "v0=0x47001111"},
    {"gfx1200", "v_dual_fmac_f32 v0, v1, v2 :: v_dual_max_num_f32 v1, v0, v3",
     "v0=0x3f800000 v1=0x40000000 v2=0x40000000 v3=0", "v0=0x40a00000 v1=0x3f800000"},
    {"gfx1030", "v_dot4c_i32_i8 v0, v1, v1", "v0=1 v1=0xff02", "v0=6"},
    {"gfx1200", "s_fmac_f32 s0, s1, 2.0; s_cvt_hi_f32_f16 s2, s3; s_cmp_nge_f16 s3, 1.0",
     "s0=0x3f800000 s1=0x40000000 s3=0xc0000000", "s0=0x40a00000 s2=0xc0000000 scc=1"},
    {"gfx1200", "v_s_rcp_f32 s0, -s1; s_min_num_f16 s2, s3, 2.0", "s1=0x40000000 s3=0x77773c00",
     "s0=0xbf000000 s2=0x3c00"},
    {"gfx1030", "v_pk_add_f16 v0, v1, 1.0 op_sel_hi:[1,0] neg_hi:[1,0]", "v1=0x42004200", "v0=0xc0004400"},
    {"gfx1030", ".long 0xcc0f0000, 0x18020301", "v1=0x40003c00", "v0=0x44004000"}, // ACO's v_pk_add_f16 v0, v1, v1
    {"gfx90a", "v_pk_mul_f32 v[0:1], v[0:1], 2.0 op_sel:[1,0] op_sel_hi:[0,0] neg_lo:[0,1]",
     "v0=0x3f800000 v1=0x40400000", "v0=0xc0c00000 v1=0x40000000"},
    {"gfx1030", "v_fma_mix_f32 v0, -v1, v2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,1]", "v1=0x40000000 v2=0x40400000",
     "v0=0xc0a00000"},
    {"gfx900", "v_mad_mixhi_f16 v0, v1, v1, v2 op_sel_hi:[1,1,0]", "v0=0x1111 v1=0x4000 v2=0x3f800000",
     "v0=0x45001111"},
    {"gfx950", "v_cvt_pk_f16_f32 v0, -2.0, 4.0 clamp", "", "v0=0x3c000000"},
    {"gfx1100", ".long 0x780002f4", "v0=0 v1=0x40003c00", "v0=0x44004000"}, // ACO's v_pk_fmac_f16 v0, 2.0, v1

    // Floats: modes.
    {"gfx1030", "v_mul_f32 v0, v1, 2.0; s_denorm_mode 12; v_mul_f32 v2, v1, 2.0; v_mul_f16 v3, v1, 2.0", "v1=1 v3=0",
     "v0=2 v2=0 v3=2"},
    {"gfx900",
     "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 1; v_mul_f32 v0, v1, 0.5; v_cmp_lt_f32 vcc, 0, v2; s_getreg_b32 s0, "
     "hwreg(HW_REG_MODE, 4, 4)",
     "v1=0x00800000 v2=1 exec=3", "v0=0 vcc=3 s0=13"},
    {"gfx900", "v_max_f32 v0, v1, 1.0; s_setreg_b32 hwreg(HW_REG_MODE, 9, 1), s0; v_max_f32 v2, v1, 1.0",
     "s0=1 v1=0x7f800001", "v0=0x3f800000 v2=0x7fc00001"},

    // Other registers.
    {"gfx90a", "v_accvgpr_write_b32 a1, v1; v_accvgpr_mov_b32 a2, a1; v_accvgpr_read_b32 v2, a2", "v1=9", "v2=9 a1=9"},
    {"gfx1030", "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s0; s_getreg_b32 s1, hwreg(HW_REG_FLAT_SCR_HI)", "s0=8",
     "s1=8"},
    {"gfx1030", "v_movrels_b32 v0, v2; v_movreld_b32 v4, v0", "m0=3 v5=77", "v0=77 v7=77"},
    {"gfx1030", "s_movrels_b32 s0, s2; s_movreld_b32 s4, s0", "m0=3 s5=77", "s0=77 s7=77"},
    {"gfx900", "s_set_gpr_idx_on s0, gpr_idx(SRC0); v_mov_b32 v0, v2; s_set_gpr_idx_off; v_mov_b32 v1, v2",
     "s0=3 v2=1 v5=77", "v0=77 v1=1"},
    {"gfx900", "s_set_gpr_idx_on s0, gpr_idx(DST); v_mov_b32 v4, v2", "s0=3 v2=1 v4=8", "v7=1 v4=8"},

    // Memory. The buffer is at 0x1000.
    {"gfx900", "global_store_dwordx2 v[2:3], v[4:5], off offset:-8; global_load_sbyte v0, v1, s[0:1] offset:7",
     "v[2:3]=0x1008 v[4:5]=0x8000000000000000 v1=0 s[0:1]=0x1000", "v0=0xffffff80"},
    {"gfx1100", "global_store_d16_hi_b16 v1, v4, s[0:1]; global_load_d16_hi_u8 v0, v1, s[0:1] offset:1",
     "v0=0x11111111 v1=0 v4=0xabcd0000 s[0:1]=0x1000", "v0=0x00ab1111"},
    {"gfx1200", "flat_store_b32 v[2:3], v4 offset:4; s_load_b32 s2, s[0:1], s4 offset:0x3; s_load_i8 s3, s[0:1], 0x4",
     "v[2:3]=0x1000 v4=0x180 s[0:1]=0x1000 s4=2", "s2=0x180 s3=0xffffff80"},
    {"gfx1100", "scratch_store_b64 v1, v[4:5], s0 offset:4; scratch_load_u16 v0, off, off offset:19",
     "v1=4 s0=8 v[4:5]=0x1122334455667788", "v0=0x4455"},
    {"gfx942",
     "s_mov_b64 s[0:1], src_private_base; v_mov_b32 v3, s1; flat_store_dword v[2:3], v0; scratch_load_dword a0, v2, "
     "off",
     "v2=12", "a0=1"},
    {"gfx900",
     "ds_write2_b32 v1, v2, v3 offset0:1 offset1:64; ds_read2st64_b32 v[4:5], v1 offset0:1; ds_read_b32 v5, v1 "
     "offset:4",
     "v1=8 v2=20 v3=30", "v4=30 v5=20"},
    {"gfx1100", "ds_store_b64 v1, v[2:3] offset:16; ds_load_2addr_b32 v[4:5], v1 offset0:5 offset1:4",
     "v1=0 v2=20 v3=30", "v4=30 v5=20"},

    // Atomics that `compiled_test.cpp` does not reach. Lane 0 goes before lane 1.
    {"gfx900", "ds_write_b32 v1, v2; ds_rsub_rtn_u32 v0, v1, v3", "v1=8 v2=20 v3=50", "v0=30"},
    {"gfx1200", "ds_store_b32 v1, v2; ds_sub_clamp_rtn_u32 v0, v1, v3", "v1=8 v2=20 v3=50", "v0=0"},
    {"gfx1200", "ds_store_b32 v1, v2; ds_cond_sub_u32 v1, v3; ds_load_b32 v0, v1", "v1=8 v2=20 v3=6", "v0=2"},
    {"gfx1030", "ds_write_b32 v1, v2; ds_append v0 offset:8; ds_consume v3 offset:8; ds_read_b32 v4, v1",
     "v1=8 v2=20 exec_lo=7", "v0=20 v3=23 v4=20"},
    {"gfx1030", "ds_write_b32 v1, v2; ds_add_rtn_f32 v0, v1, v2; ds_min_f32 v1, v3; ds_read_b32 v4, v1",
     "v1=8 v2=0x3f800000 v3=0xc0000000", "v0=0x40000000 v4=0xc0000000"},
    {"gfx1030", "global_atomic_fmax_x2 v[4:5], v1, v[2:3], s[0:1] glc", "s[0:1]=0x1000 v1=8 v[2:3]=0x4000000000000000",
     "v[4:5]=0x4000000000000000"},
    {"gfx900", "buffer_atomic_add v2, off, s[0:3], 4 glc; buffer_atomic_smin v3, off, s[0:3], 0 offset:64 glc",
     "s[0:1]=0x1000 s[2:3]=64 v2=7 v3=0xffffffff", "v2=7 v3=0"},
    {"gfx1200", "buffer_atomic_cmpswap_b64 v[4:7], v1, s[0:3], null offen th:TH_ATOMIC_RETURN",
     "s[0:1]=0x1000 s[2:3]=64 v1=8 v[4:5]=0x500000006 v[6:7]=0", "v[4:5]=0x500000006 v[6:7]=0"},
};

void for_assignments(std::string_view text, const std::function<void(const std::string&, uint64_t)>& body) {
  for (const std::string& assignment : split(text, ' ')) {
    const std::vector<std::string> sides = split(assignment, '=');
    body(sides[0], parse_unsigned(sides[1]).value());
  }
}

TEST(Forms, DoWhatTheReferenceSays) {
  for (const Example& example : examples) {
    SCOPED_TRACE(example.code);
    const Chip* chip = find_chip(example.chip);
    Rig rig({chip, chip->has_wave32() ? 32U : 64U});
    for_assignments(example.before, [&](const std::string& name, uint64_t value) {
      for (uint32_t lane = 0; lane < rig.wave.lanes; ++lane)
        rig.set(Rig::operand(name), lane, value);
    });
    const auto code = rig.decode(join(split(example.code, ';'), "\n"));
    EXPECT_FALSE(code.empty());
    for (const Instruction* instruction : code) {
      ASSERT_TRUE(instruction->execute) << instruction->text;
      instruction->execute(rig.wave, *instruction);
    }
    EXPECT_TRUE(rig.wave.running);
    for_assignments(example.after, [&](const std::string& name, uint64_t value) {
      EXPECT_EQ(rig.wave.read(Rig::operand(name), 1).bits, value) << name;
    });
  }
}

TEST(Loader, RefusesARelocationInAnEmptyImage) {
  const Target target{find_chip("gfx900"), 64};
  const auto object = testing::assemble(target, ".text\nk:\n.reloc 64, R_AMDGPU_ABS32, k");
  const auto kernel = load_kernel(object.value(), "k", *target.chip);
  ASSERT_FALSE(kernel);
  EXPECT_EQ(kernel.error().message, "the code object is malformed: a relocation is out of range");
}

TEST(Disassembler, ReadsAWaitForTheAluWhicheverChipCameFirst) {
  static constexpr Chip oldest{.name = "gfx1010", .generation = 10};
  EXPECT_TRUE(make_disassembler({&oldest, 32})({"\x03\xff\xa3\xbf", 4}).value().faithful);
  EXPECT_TRUE(make_disassembler({find_chip("gfx1200"), 32})({"\x9e\xff\x88\xbf", 4}).value().faithful);
}

TEST(Disassembler, RefusesALiteralWhereTheChipHasNone) {
  const Disassembler disassemble = make_disassembler({find_chip("gfx900"), 64});
  EXPECT_TRUE(disassemble({"\x00\x00\x35\xd1\x00\x01\x01\x00", 8}));
  EXPECT_FALSE(disassemble({"\x00\x00\x35\xd1\x00\xff\x01\x00", 8}));
  EXPECT_FALSE(disassemble({"\xff\x00\xca\xd0\x81\x06\x02\x00\x00\x00\x00\x00", 12}));
  // s_mov_b32 with a literal, whole and cut short.
  EXPECT_TRUE(disassemble({"\xff\x00\x80\xbe\x11\x22\x33\x44", 8}));
  EXPECT_FALSE(disassemble({"\xff\x00\x80\xbe", 4}));
}

TEST(Disassembler, ReadsAChoiceOfSignExtendedHalves) {
  const auto printed = make_disassembler({find_chip("gfx1030"), 32})({"\xf9\x02\x0d\x02\x06\x06\x0d\x86", 8});
  ASSERT_TRUE(printed && printed->faithful);
  EXPECT_THAT(printed->text, ::testing::StartsWith("v_cndmask_b32_sdwa v6, sext(v6), 1, vcc_lo "));
}

TEST(Disassembler, DoesNotReadWhatLlvmCrashesOn) {
  const auto is_read = [](std::string_view chip, std::array<uint32_t, 2> words) {
    return make_disassembler({find_chip(chip), 64})({reinterpret_cast<const char*>(words.data()), sizeof words})
        .value()
        .faithful;
  };
  // Each crashing encoding stands beside the nearest one that is sound: SDWA, a constant half, a split barrier and a
  // matrix product.
  EXPECT_FALSE(is_read("gfx1030", {0x106048f9, 0x06060719}));
  EXPECT_TRUE(is_read("gfx1030", {0x106048f9, 0x06060619}));
  EXPECT_FALSE(is_read("gfx900", {0x48000101, 0xff}));
  EXPECT_FALSE(is_read("gfx1100", {0x6e080100, 0xff}));
  EXPECT_TRUE(is_read("gfx1100", {0x6e080100, 0x3c01}));
  EXPECT_FALSE(is_read("gfx1201", {0xbe804eff, 1}));
  EXPECT_TRUE(is_read("gfx1201", {0xbe804ec1, 1}));
  EXPECT_FALSE(is_read("gfx950", {0xd3ae8302, 0xa631e536}));
}

TEST(Loader, ReadsTheDescriptorThatTheAssemblerWrites) {
  const Target target{find_chip("gfx90a"), 64};
  const auto object = testing::assemble(target, R"(
      .text
      s_nop 0
      .p2align 8
      k: s_endpgm
      .rodata
      .amdhsa_kernel k
      .amdhsa_next_free_vgpr 21
      .amdhsa_accum_offset 12
      .amdhsa_next_free_sgpr 11
      .amdhsa_reserve_vcc 0
      .amdhsa_private_segment_fixed_size 48
      .amdhsa_group_segment_fixed_size 64
      .amdhsa_user_sgpr_dispatch_ptr 1
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_system_sgpr_workgroup_id_z 1
      .amdhsa_system_vgpr_workitem_id 1
      .amdhsa_uses_dynamic_stack 1
      .amdhsa_float_denorm_mode_32 1
      .amdhsa_float_round_mode_16_64 3
      .amdhsa_dx10_clamp 0
      .end_amdhsa_kernel)");
  const Kernel kernel = load_kernel(object.value(), "k", *target.chip).value();
  const KernelDescriptor& d = dynamic_cast<const HsaLauncher&>(*kernel.launcher).descriptor;
  const Allocation& a = kernel.allocation;
  EXPECT_EQ(kernel.entry, 256);
  EXPECT_EQ((std::array{a.vgprs, a.agprs, a.sgprs, a.scratch_bytes, a.local_bytes, d.user_sgprs, d.user_data,
                        d.lane_id_dimensions, a.wave_lanes}),
            (std::array<uint32_t, 9>{12, 12, 24, 48, 64, 4, 0b1010, 2, 64}));
  EXPECT_EQ(d.group_id, (std::array{true, false, true}));
  EXPECT_TRUE(a.dynamic_stack);
  EXPECT_EQ(a.mode.bits, FloatMode::ieee | FloatMode::keep_other_denormals | 0x10 | FloatMode::truncate_others);
  EXPECT_EQ(a.sgprs_with_special, 24);
  EXPECT_TRUE(kernel.sram_ecc);

  EXPECT_EQ(load_kernel(*object, "other", *target.chip).error().message,
            "the code object has no descriptor for the kernel");
  EXPECT_FALSE(load_kernel(object->substr(0, object->size() / 2), "k", *target.chip));
  EXPECT_EQ(load_kernel(testing::assemble(target, ".text\n s_add_u32 s0, s0, f@rel32@lo+4").value(), "k", *target.chip)
                .error()
                .message,
            "the code object uses a symbol that it does not define");
}

} // namespace
} // namespace ravel::amdgpu

// Each hazard rule at its limit, on instructions that have been through LLVM's assembler and disassembler.

#include "oracles/amdgpu/loader/assembler_testing.h"
#include "oracles/amdgpu/loader/machine.h"
#include "oracles/emulator/hazards.h"

#include <gmock/gmock.h>
#include <llvm/Config/llvm-config.h>

namespace ravel::amdgpu {
namespace {

using ::testing::HasSubstr;

constexpr Chip gfx1010{.name = "gfx1010", .generation = 10, .elf_number = 0x33};
constexpr Chip gfx1150{.name = "gfx1150", .generation = 11, .elf_number = 0x43};

std::string times(size_t count, std::string_view line) {
  return join(std::vector<std::string>(count, std::string(line)), ";");
}

/// Walks straight through instructions, which have `;` between them.
class Checker {
public:
  Checker(const Chip& chip, uint32_t lanes) : target_{&chip, lanes}, rig_(target_) {}
  Checker(std::string_view chip, uint32_t lanes) : Checker(*find_chip(chip), lanes) {}

  /// The first hazard's message, or `ok`.
  std::string ending(std::string_view code, SgprReadHazards sgpr_reads = SgprReadHazards::Checked) {
    std::vector<std::string> lines = split(code, ';');
    std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
    std::vector<HazardFacts> path;
    for (const Instruction* instruction : rig_.decode(join(lines, "\n")))
      path.push_back(hazard_facts(instruction->text, target_, sgpr_reads));
    Hazards hazards;
    for (const HazardFacts& facts : path)
      if (const Hazard* hazard = hazards.step(facts, target_.lanes))
        return std::string(hazard->message);
    return path.empty() ? "not assembled" : "ok";
  }

  void allows(std::string_view code) { EXPECT_EQ(ending(code), "ok") << code; }

  /// `before` and `after` make the hazard with nothing between them, or with one of `too_little`, but not with one of
  /// `enough`.
  void expect(std::string_view message, std::string_view before, std::string_view after,
              const std::vector<std::string>& enough, std::vector<std::string> too_little = {}) {
    too_little.emplace_back();
    for (const std::string& between : too_little) {
      const std::string code = fmt::format("{};{};{}", before, between, after);
      EXPECT_THAT(ending(code), HasSubstr(message)) << code;
    }
    for (const std::string& between : enough)
      allows(fmt::format("{};{};{}", before, between, after));
  }

  void needs(size_t wait_states, std::string_view message, std::string_view first, std::string_view second) {
    expect(message, first, second, {fmt::format("s_nop {}", wait_states - 1), times(wait_states, "s_mov_b32 s20, 0")},
           {times(wait_states - 1, "v_nop"), wait_states > 1 ? fmt::format("s_nop {}", wait_states - 2) : ""});
  }

private:
  Target target_;
  testing::Rig rig_;
};

TEST(Hazards, EveryGfx9ChipNeedsWaitStates) {
  for (const char* name : {"gfx900", "gfx90a", "gfx942"}) {
    SCOPED_TRACE(name);
    Checker chip(name, 64);
    chip.needs(5, "memory access reads", "v_readfirstlane_b32 s5, v0", "global_load_dword v1, v2, s[4:5]");
    chip.needs(5, "memory access reads", "v_readlane_b32 s8, v0, 1", "buffer_store_dword v1, off, s[0:3], s8");
    chip.needs(4, "lane is selected", "v_readfirstlane_b32 s4, v0", "v_readlane_b32 s5, v1, s4");
    chip.needs(4, "lane is selected", "v_add_co_u32 v0, vcc, v0, v0", "v_writelane_b32 v1, 0, vcc_hi");
    chip.needs(4, "v_div_fmas", "v_div_scale_f32 v0, vcc, v1, v2, v1", "v_div_fmas_f32 v3, v4, v5, v6");
    chip.needs(5, "DPP follows", "v_cmpx_eq_u32 vcc, v0, v1", "v_mov_b32_dpp v2, v3 row_shr:1");
    chip.needs(2, "DPP reads", "v_lshlrev_b64 v[2:3], 1, v[0:1]", "v_add_co_u32_dpp v4, vcc, v3, v5 row_shr:1");
    chip.needs(1, "M0", "s_mov_b32 m0, 1", "s_movrels_b32 s4, s8");
    chip.needs(1, "M0", "s_add_u32 m0, s4, 1", "ds_write_addtid_b32 v0");
    chip.needs(2, "MODE", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "s_getreg_b32 s4, hwreg(HW_REG_MODE)");
    const size_t store = name == std::string_view("gfx942") ? 2 : 1;
    chip.needs(store, "wide store", "global_store_dwordx3 v[0:1], v[2:4], off", "v_mov_b32 v4, 0");
    chip.needs(store, "wide store", "buffer_store_dwordx4 v[2:5], off, s[0:3], 0", "v_mov_b32 v2, 0");

    chip.allows("v_readfirstlane_b32 s6, v0; global_load_dword v1, v2, s[4:5]");
    chip.allows("s_mov_b32 s5, 0; global_load_dword v1, v2, s[4:5]");
    chip.allows("v_readfirstlane_b32 s5, v0; s_load_dword s0, s[4:5], 0");
    chip.allows("v_mov_b32 v5, 0; v_add_u32_dpp v4, v3, v5 row_shr:1");
    chip.allows("s_mov_b64 exec, -1; v_mov_b32_dpp v2, v3 row_shr:1");
    chip.allows("global_store_dwordx2 v[0:1], v[2:3], off; v_mov_b32 v2, 0");
    chip.allows("global_store_dwordx4 v[0:1], v[2:5], off; v_mov_b32 v0, 0");
    chip.allows("buffer_store_dwordx4 v[2:5], off, s[0:3], s4; v_mov_b32 v2, 0");
  }
}

TEST(Hazards, ACallOrAnotherWriteEndsAWindow) {
  Checker("gfx900", 64)
      .expect("memory access reads", "v_readfirstlane_b32 s5, v0", "global_load_dword v1, v2, s[4:5]",
              {"s_setpc_b64 s[30:31]", "s_add_u32 s5, s5, 1"}, {"s_branch 0", "v_readfirstlane_b32 s6, v0"});
}

TEST(Hazards, LaterGfx9ChipsNeedMore) {
  struct Pair {
    size_t wait_states;
    std::string_view message, first, second;
  };
  Checker older("gfx90a", 64);
  Checker newer("gfx942", 64);
  for (const Pair& pair : std::initializer_list<Pair>{
           {1, "transcendental", "v_rcp_f32 v1, v0", "v_fmac_f32 v1, v2, v2"},
           {1, "part of its register", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", "v_not_b32 v2, v1"},
           {1, "part of its register", "v_mad_u16 v1, v0, v0, v0 op_sel:[0,0,0,1]", "v_not_b32 v2, v1"},
           {2, "VALU reads an SGPR", "v_readfirstlane_b32 s4, v0", "v_mov_b32 v1, s4"},
           {4, "write of EXEC", "v_cmpx_eq_u32 vcc, v0, v1", "v_readfirstlane_b32 s4, v2"},
           {1, "lane is read from", "v_mov_b32 v1, 0", "v_readlane_b32 s4, v1, 3"}}) {
    newer.needs(pair.wait_states, pair.message, pair.first, pair.second);
    older.allows(fmt::format("{};{}", pair.first, pair.second));
  }
  for (Checker* chip : {&older, &newer}) {
    chip->needs(3, "dot product", "v_dot4_u32_u8 v0, v1, v2, v0", "v_not_b32 v3, v0");
    chip->allows("v_dot4_u32_u8 v0, v1, v2, v0; v_dot4_u32_u8 v0, v1, v2, v0");
  }
  newer.allows("v_rcp_f32 v1, v0; v_sqrt_f32 v2, v1");
  newer.allows("v_mad_u16 v1, v0, v0, v0 op_sel:[0,0,1,0]; v_not_b32 v2, v1");
  newer.allows("v_pk_add_u16 v1, v0, v0 op_sel:[0,1]; v_not_b32 v2, v1");
  newer.allows("v_add_co_u32 v0, vcc, v0, v2; v_addc_co_u32 v1, vcc, v1, v3, vcc");
}

TEST(Hazards, Gfx950SwapsLanesLate) {
  if (LLVM_VERSION_MAJOR < 20)
    GTEST_SKIP() << "the linked LLVM lacks gfx950";
  Checker chip("gfx950", 64);
  chip.needs(2, "permlane reads", "v_mov_b32 v0, 0", "v_permlane32_swap_b32 v0, v1");
  chip.needs(4, "permlane follows", "v_cmpx_eq_u32 vcc, v2, v3", "v_permlane16_swap_b32 v0, v1");
}

TEST(Hazards, APermlaneMayNotFollowCmpx) {
  const auto expect = [](Checker chip, const std::vector<std::string>& enough, std::vector<std::string> too_little) {
    chip.expect("permlane follows", "v_cmpx_eq_u32 v0, v1", "v_permlanex16_b32 v2, v3, s4, s5", enough,
                std::move(too_little));
  };
  expect({gfx1010, 32}, {"v_mov_b32 v3, v3"}, {"v_nop", "s_nop 7"});
  expect({"gfx1100", 32}, {"v_nop"}, {"s_nop 7", "s_mov_b32 exec_lo, -1"});
  expect({"gfx1200", 64}, {"v_nop"}, {"s_nop 7"});
  Checker("gfx1030", 32).allows("v_cmpx_eq_u32 v0, v1; v_permlanex16_b32 v2, v3, s4, s5");
}

TEST(Hazards, Gfx1010OverwritesWhatIsYetToBeRead) {
  Checker chip(gfx1010, 32);
  chip.expect("memory access reads", "global_load_dword v1, v2, s[4:5]", "s_mov_b32 s5, 0",
              {"v_nop", "s_waitcnt_depctr 0xffe3", "s_waitcnt vmcnt(0)"},
              {"s_nop 7", "s_waitcnt_depctr 0xfffe", "s_waitcnt vmcnt(1) lgkmcnt(0)"});
  chip.expect("memory access reads", "ds_write_b32 v0, v1", "s_mov_b32 exec_lo, 0", {"s_waitcnt lgkmcnt(0)"},
              {"s_waitcnt vmcnt(0)"});
  chip.expect("scalar load reads", "s_load_dword s0, s[4:5], 0", "v_readfirstlane_b32 s4, v0",
              {"s_mov_b32 null, 0", "s_waitcnt lgkmcnt(0)"}, {"s_nop 7", "v_nop", "s_waitcnt lgkmcnt(1)"});
  chip.expect("overwrites the EXEC", "s_mov_b32 s4, exec_lo", "v_cmpx_eq_u32 v0, v1",
              {"s_waitcnt_depctr 0xfffe", "v_cmp_eq_u32 vcc_lo, v0, v1"}, {"v_mov_b32 v2, 0", "s_cbranch_scc0 0"});
  chip.expect("branch stands", "ds_write_b32 v0, v1; s_cbranch_execz 0", "global_load_dword v1, v[2:3], off",
              {"s_waitcnt_vscnt null, 0", "ds_write_b32 v0, v1"}, {"s_waitcnt 0", "s_waitcnt_vscnt null, 1"});
  chip.expect("branch stands", "buffer_load_dword v1, off, s[0:3], 0; s_branch 0", "ds_write_b32 v0, v2",
              {"s_waitcnt_vscnt null, 0"});
  chip.allows("global_load_dword v1, v2, s[4:5]; s_mov_b32 s6, 0");
  chip.allows("s_branch 0; ds_write_b32 v0, v1; global_load_dword v1, v[2:3], off");
  Checker("gfx1030", 32).allows("global_load_dword v1, v2, s[4:5]; s_mov_b32 s5, 0");
}

TEST(Hazards, Gfx1100ReadsATranscendentalLate) {
  Checker chip("gfx1100", 32);
  const std::string other = "v_sqrt_f32 v8, v9";
  chip.expect("transcendental", "v_rcp_f32 v1, v0", "v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v1",
              {"s_waitcnt_depctr 0xfff", times(6, "v_nop"), times(2, other), "ds_store_b32 v0, v0"},
              {times(5, "v_nop"), other, "s_nop 7", "s_waitcnt_depctr 0x1fff", "v_mov_b32 v5, 0;" + other});
  chip.allows("v_rcp_f32 v1, v0; v_not_b32 v1, v0");
  Checker(gfx1150, 32).allows("v_rcp_f32 v1, v0; v_not_b32 v2, v1");
}

TEST(Hazards, Gfx11ForwardsHalfAWave) {
  const std::string_view reader = "v_add_f32 v2, v0, v1";
  Checker chip(gfx1150, 64);
  chip.expect("both sides", "v_mov_b32 v0, 0; s_mov_b64 exec, s[4:5]; v_mov_b32 v1, 0", reader,
              {"s_waitcnt_depctr 0xfff", times(5, "v_nop")}, {times(4, "v_nop"), "s_nop 7"});
  chip.expect("both sides", "v_mov_b32 v0, 0", fmt::format("s_or_saveexec_b64 s[4:5], -1; v_mov_b32 v1, 0;{}", reader),
              {times(3, "v_nop")}, {times(2, "v_nop")});
  chip.allows("v_mov_b32 v0, 0; v_mov_b32 v1, 0; s_mov_b64 exec, s[4:5]; v_add_f32 v2, v0, v1");
  chip.allows("v_mov_b32 v0, 0; s_mov_b64 exec, s[4:5]; v_mov_b32 v0, 0; v_add_f32 v2, v0, v1");
  Checker("gfx1100", 32).allows("v_mov_b32 v0, 0; s_mov_b32 exec_lo, s4; v_mov_b32 v1, 0; v_add_f32 v2, v0, v1");
}

TEST(Hazards, Gfx11OverwritesALaneMask) {
  Checker chip("gfx1100", 64);
  const std::string_view mask = "v_cndmask_b32 v0, v1, v2, s[4:5]";
  chip.expect("lane mask", fmt::format("{}; s_mov_b32 s5, 0", mask), "s_mov_b64 s[6:7], s[4:5]",
              {"s_waitcnt_depctr 0xfffe", times(10, "s_mov_b32 s20, 0"), "s_cbranch_scc0 0"},
              {"s_nop 7", times(9, "s_mov_b32 s20, 0"), "v_mov_b32 v3, s8"});
  chip.expect("lane mask", mask, "s_mov_b32 s4, 0; v_mov_b32 v3, s4",
              {"v_mov_b32 v3, s8", "v_mov_b32 v3, 0x1234", "s_waitcnt_depctr 0xfffe"},
              {"v_mov_b32 v3, 1", "v_mov_b32 v3, exec_lo"});
  chip.expect("lane mask", "v_div_fmas_f32 v0, v1, v2, v3; s_mov_b64 vcc, 0", "s_mov_b32 s4, vcc_hi",
              {"s_waitcnt_depctr 0xfffe"});
  chip.allows("v_mov_b32 v0, s4; s_mov_b32 s4, 0; s_mov_b32 s5, s4");
  Checker("gfx1100", 32).allows("v_cndmask_b32 v0, v1, v2, s4; s_mov_b32 s4, 0; s_mov_b32 s5, s4");
}

TEST(Hazards, Gfx12RemembersEveryReadOfAPair) {
  Checker chip("gfx1200", 32);
  const std::string scalar = "s_mov_b32 s20, 0";
  const std::string_view written = "v_mov_b32 v0, s4; s_wait_alu 0; s_mov_b32 s5, 0";
  chip.expect("an SALU wrote", written, "s_mov_b32 s6, s5",
              {"s_wait_alu 0xfffe", "s_wait_alu 0xff9e", times(10, scalar), "s_load_b32 s8, s[0:1], 0",
               "v_cmp_eq_u32 s8, v0, v1", "s_setpc_b64 s[30:31]"},
              {times(9, scalar), "s_nop 15", "s_wait_alu 0xf1fd", "s_cbranch_execz 0"});
  chip.expect("an SALU wrote", written, "v_mov_b32 v0, s5", {times(11, scalar)}, {times(10, scalar)});
  chip.expect("a VALU wrote", "v_mov_b32 v0, s4; v_readfirstlane_b32 s4, v1", "v_mov_b32 v0, s4",
              {"s_wait_alu 0xf1ff", scalar, "global_load_b32 v1, v[2:3], off"},
              {"s_wait_alu 0xfffc", "s_mov_b32 vcc_lo, 0"});
  chip.expect("a VALU wrote", "v_add_co_ci_u32 v0, vcc_lo, v0, v1, vcc_lo",
              "v_dual_cndmask_b32 v2, v0, v1 :: v_dual_mov_b32 v3, 0", {"s_wait_alu 0xfffd", "s_mov_b32 s4, vcc_lo"},
              {"s_wait_alu 0xf1fe", scalar});
  chip.allows("v_mov_b32 v0, s3; s_mov_b32 s4, 0; s_mov_b32 s6, s4");
  chip.allows("s_mov_b32 s4, 0; v_mov_b32 v0, s4; v_mov_b32 v1, s4");
  chip.allows("v_mov_b32 v0, s4; v_readfirstlane_b32 s4, v1; s_mov_b32 s5, s4");
}

TEST(Hazards, OldReleasesAreExcusedTheirSgprReads) {
  using oracles::Release;
  const std::string_view code = "v_cndmask_b32 v0, v1, v2, vcc; s_mov_b64 vcc, 0; v_cndmask_b32 v0, v1, v2, vcc";
  for (const char* name : {"gfx1100", "gfx1200"}) {
    Checker chip(name, 64);
    for (const Release& release : {Release{"LLVM", "19.1.7"}, Release{"RADV", "22.3.6"}})
      EXPECT_EQ(chip.ending(code, sgpr_read_hazards(release)), "ok") << release.number;
    for (const Release& release : {Release{"LLVM", "22.1.8"}, Release{"RADV", "26.2.6-1"}, Release{"LLVM", ""}})
      EXPECT_THAT(chip.ending(code, sgpr_read_hazards(release)), HasSubstr("an SALU")) << release.number;
  }
}

} // namespace
} // namespace ravel::amdgpu

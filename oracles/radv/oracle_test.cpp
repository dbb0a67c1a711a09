#include "oracles/radv/chips.h"
#include "oracles/radv/cures.h"
#include "oracles/radv/listing.h"
#include "oracles/radv/oracle.h"
#include "oracles/spirv/tools/spirv_testing.h"
#include "support/text.h"

#include <gmock/gmock.h>

#include <regex>

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;
using testing::must;

const OracleInfo info = radv_oracle();

/// The parameter is the folder of optional targets. Without one, the system's driver is used.
class Radv : public ::testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    auto opened = info.open({.optional_targets = GetParam()});
    if ((!opened && !opened.error().broken) || (!GetParam().empty() && !std::filesystem::exists(".targets/radv")))
      GTEST_SKIP() << "needs RADV";
    oracle_ = must(std::move(opened));
  }

  static Request loop(Settings settings = {}) {
    return testing::request(info, ir::testing::parse(spirv::testing::counting_loop), std::move(settings));
  }

  /// Puts `s_nop` in the place of each instruction of one word that fits a pattern.
  Outcome without(const std::string& pattern, const Settings& settings = {}) const {
    return testing::check_with_fault(*oracle_, loop(settings), "radv", [&](ArtifactPtr listing) {
      const std::string text =
          std::regex_replace(listing->bytes(), std::regex("\t" + pattern + " +; \\w{8}\n"), "\ts_nop 0 ; bf800000\n");
      EXPECT_NE(text, listing->bytes()) << pattern;
      return make_artifact(Format::Other, text);
    });
  }

  Oracle& oracle() const { return *oracle_; }

private:
  std::unique_ptr<Oracle> oracle_;
};

TEST_P(Radv, PassesALoopOnEachChipInEachWaveSize) {
  size_t chips = 0;
  for (const radv::Family& family : radv::families) {
    if (!oracle().offers("chip", std::string(family.chip.name)))
      continue;
    ++chips;
    for (const char* wave : {"32", "64"}) {
      const Outcome outcome =
          check(oracle(), loop({{"chip", std::string(family.chip.name)}, {"wave", wave}, {"validation", "on"}}));
      EXPECT_TRUE(outcome.passed()) << family.chip.name << ' ' << wave << ": " << outcome;
    }
  }
  EXPECT_GE(chips, 4);
}

TEST_P(Radv, GivesTheSameCodeOnceItsProgramIsPaused) {
  std::map<std::string, std::string> first;
  for (int round = 0; round < 5; ++round)
    for (const char* hints : {"none", "keep"}) {
      const Request request = loop({{"hints", hints}});
      const std::string listing = must(run_until(must(make_plan(oracle(), request)), request.input, "radv"))->bytes();
      const std::string code(radv::section(listing, radv::assembly_section));
      EXPECT_THAT(code, HasSubstr("s_endpgm"));
      EXPECT_EQ(first.try_emplace(hints, code).first->second, code);
    }
}

TEST_P(Radv, CatchesAMaskThatIsNotRestored) {
  const Outcome outcome = without(R"(s_mov_b64 exec, s\S+)");
  EXPECT_TRUE(outcome.failed() && outcome.blame == "radv") << outcome;
}

TEST_P(Radv, CatchesAMissingWait) {
  EXPECT_EQ(without(R"(s_waitcnt vmcnt\(0\))").message, "a loaded value is used before a sufficient wait");
}

TEST_P(Radv, CatchesAMissingHalfOfTheSetsAddress) { EXPECT_TRUE(without(R"(s_movk_i32 s\d+, 0x8000)").failed()); }

TEST_P(Radv, ReportsWrongCodeWithTheDriversListings) {
  const Request request = loop({{"wave", "32"}});
  const Reproducer made = must(must(make_plan(oracle(), request)).reproducer({fail(Kind::WrongResult, "")}));
  EXPECT_THAT(made.text, HasSubstr("REQUIRED_SIZE 32"));
  ASSERT_EQ(made.exhibits.size(), 3);
  EXPECT_THAT(made.exhibits[0].listing, HasSubstr("s_endpgm"));
  EXPECT_THAT(made.exhibits[1].listing, HasSubstr("MESA_SHADER_COMPUTE"));
  EXPECT_THAT(made.exhibits[2].listing, HasSubstr("p_startpgm"));
}

INSTANTIATE_TEST_SUITE_P(, Radv, ::testing::Values("", ".targets"),
                         [](const auto& tested) { return tested.param.empty() ? "System" : "Newest"; });

TEST(RadvDriver, AnotherDriverIsAbsentButADamagedOneIsBroken) {
  const TemporaryFolder folder = must(TemporaryFolder::create());
  const auto open = [&](std::string_view manifest) {
    EXPECT_TRUE(write_file(folder.path() / "icd.json", manifest));
    return info.open({.paths = {{"icd", folder.path() / "icd.json"}}}).error();
  };
  EXPECT_FALSE(open(R"({"ICD": {"library_path": "libvulkan_lvp.so"}})").broken);
  EXPECT_TRUE(open(R"({"ICD": {"library_path": "./libvulkan_radeon.so"}})").broken);
  EXPECT_THAT(open("[1").message, HasSubstr("no manifest"));
}

TEST(RadvListing, GivesTheCodeWithItsRepeatsAndItsConstants) {
  const std::string output =
      "@ statistics\nSubgroup size: 32\nSGPRs: 108\nVGPRs: 8\nCode size: 24\nLDS size: 0\nScratch size: 128\n"
      "@ ACO IR\n s2: %1:s[0-1],  s1: (kill)%2:s[2],  v3: %3:v[0-2] = p_startpgm\n"
      "@ Assembly\nBB0:\n\ts_getpc_b64 s[4:5] ; be841f00\n\ts_nop 0 ; bf800000\n\t(then repeated 2 times)\n"
      "\ts_add_u32 s4, s4, 0x1c ; 8004ff04 0000001c\n\n/* constant data */\n[000000] 00000007\n";
  const radv::Shader shader = must(radv::read_shader(output, radv::families[0].chip));
  EXPECT_EQ(shader.kernel.image.substr(0, 36),
            spirv::bytes_of(
                std::array<uint32_t, 9>{0xbe841f00, 0xbf800000, 0xbf800000, 0xbf800000, 0x8004ff04, 0x1c, 0, 0, 7}));
  EXPECT_EQ(std::pair(shader.input_sgprs, shader.has_scratch_base), std::pair(3U, true));
  EXPECT_EQ(shader.kernel.allocation.scratch_bytes, 4);
  EXPECT_THAT(radv::read_shader(std::regex_replace(output, std::regex("size: 24"), "size: 28"), radv::families[0].chip)
                  .error()
                  .message,
              HasSubstr("size that it states"));
}

/// A listing of code in waves of 64. Each block is given as its instructions, which have one word each.
std::string listing_of(const std::vector<std::vector<std::string>>& blocks) {
  std::string assembly;
  size_t words = 0;
  for (size_t n = 0; n < blocks.size(); ++n) {
    assembly += fmt::format("BB{}:\n\tcode ; {}\n", n, join(blocks[n], " "));
    words += blocks[n].size();
  }
  return fmt::format("@ statistics\nSubgroup size: 64\nSGPRs: 108\nVGPRs: 8\nCode size: {}\nLDS size: 0\n"
                     "Scratch size: 0\n@ ACO IR\n p_startpgm\n@ Assembly\n{}",
                     4 * words, assembly);
}

TEST(RadvCures, OnlyAnSgprHazardThatNeedsTwoBackEdgesIsForgiven) {
  const auto is_forgiven = [](const std::vector<std::string>& first_arm, const std::vector<std::string>& second_arm) {
    // A loop whose header reads s4 and picks one of two arms, each of two instructions and a branch back.
    const std::string listing = listing_of({{"bf008804", "bfa10003"},
                                            {first_arm[0], first_arm[1], "bfa0fffb"},
                                            {second_arm[0], second_arm[1], "bfa0fff8"}});
    return cures::has_only_hazards_across_back_edges(listing, radv::family_of("gfx1201").chip);
  };
  const std::string vector_read = "7e020204";
  const std::string write = "be840080";
  const std::string wait = "bf88fffe";
  const std::string nothing = "bf800000";
  EXPECT_TRUE(is_forgiven({vector_read, nothing}, {write, nothing}));
  EXPECT_FALSE(is_forgiven({vector_read, nothing}, {write, wait}));
  EXPECT_FALSE(is_forgiven({vector_read, write}, {write, nothing}));
}

TEST(RadvCures, OnlyAHazardThatSpansARoundOfALoopIsForgiven) {
  const auto is_forgiven = [](const std::vector<std::string>& words) {
    return cures::has_only_hazards_round_loops(listing_of({words}), radv::family_of("gfx1100").chip);
  };
  const std::string write_v1 = "7e020281";
  const std::string write_v3 = "7e060281";
  const std::string write_exec = "befe0106";
  const std::string xor_v1_into_v3 = "3a060303";
  const std::string repeat_last = "bfa2fffe";
  const std::string wait = "bf880fff";
  const std::string end = "bfb00000";
  EXPECT_TRUE(is_forgiven({write_v1, write_exec, xor_v1_into_v3, repeat_last, end}));
  EXPECT_FALSE(is_forgiven({write_v1, write_exec, wait, xor_v1_into_v3, repeat_last, end}));
  EXPECT_FALSE(is_forgiven({write_v1, write_exec, write_v3, xor_v1_into_v3, repeat_last, end}));
  // A hazard in straight code counts, even beside one that goes round a loop.
  EXPECT_FALSE(is_forgiven(
      {write_v1, write_exec, xor_v1_into_v3, repeat_last, wait, write_v1, write_exec, write_v3, xor_v1_into_v3, end}));
}

} // namespace
} // namespace ravel::oracles

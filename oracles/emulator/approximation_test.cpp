#include "oracles/emulator/approximation.h"
#include "oracles/emulator/emulator_testing.h"

#include <gmock/gmock.h>

namespace ravel::amdgpu {
namespace {

using namespace amdgpu::testing;
using ::testing::ElementsAre;

/// The float that is nearest to 1/3.
constexpr uint32_t third = 0x3eaa'aaab;

/// Each of two lanes computes 1/3 in v1, runs `rest`, and should store its own one of the words.
TextKernel expecting(std::array<uint32_t, 2> words, const std::string& rest = "") {
  TextKernel text = storing_v1("v_rcp_f32 v1, 0x40400000\n s_waitcnt_depctr 0xfff\n" + rest);
  text.dispatch.launch.group_size[0] = 2;
  text.dispatch.corrected = [words](std::vector<Buffer> buffers) {
    std::memcpy(buffers[0].bytes.data(), words.data(), sizeof words);
    return buffers;
  };
  return text;
}

TEST(Approximation, TheExactlyRoundedResultPasses) {
  EXPECT_THAT(results(expecting({third, third}), 2), ElementsAre(third, third));
}

TEST(Approximation, WhatANeighbourExplainsIsUndecided) {
  EXPECT_EQ(ending(expecting({third + 1, third + 1})), depends_on_approximation);
  EXPECT_EQ(ending(expecting({third + 1, third - 1})), depends_on_approximation);
  EXPECT_EQ(expecting({third, third - 1}).run().stop->reason, Stop::Reason::Unsupported);
}

TEST(Approximation, OnlyAWordThatIsAlwaysWrongIsLeftWrong) {
  EXPECT_THAT(results(expecting({third + 1, third + 2}), 2), ElementsAre(third + 1, third));
}

TEST(Approximation, ADoubleMayBeFarOff) {
  const std::string high_word = "v_rcp_f64 v[2:3], 2.0\n s_waitcnt_depctr 0xfff\n v_mov_b32 v1, v3";
  EXPECT_EQ(ending(expecting({0x3fdf'ffff, 0x3fdf'ffff}, high_word)), depends_on_approximation);
}

TEST(Approximation, AFaultMustRecur) {
  EXPECT_EQ(ending(expecting({}, "s_trap 2")), "a trap");
  EXPECT_EQ(ending(expecting({}, "v_cmp_eq_u32 vcc_lo, 0x3eaaaaab, v1\n s_cbranch_vccz 1\n s_trap 2")),
            depends_on_approximation);
  EXPECT_EQ(ending(expecting({}, "v_cmp_eq_u32 vcc_lo, 0x3eaaaaab, v1\n s_cbranch_vccnz 65535")),
            depends_on_approximation);
}

TEST(Approximation, ExactCodeIsNeverRepeated) {
  TextKernel text = storing_v1("v_add_f32 v1, 1.0, 1.0");
  text.dispatch.corrected = [](std::vector<Buffer> buffers) {
    ADD_FAILURE() << "the result was judged";
    return buffers;
  };
  EXPECT_THAT(results(text, 1), ElementsAre(0x4000'0000));
}

} // namespace
} // namespace ravel::amdgpu

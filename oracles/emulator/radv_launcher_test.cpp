// RADV's launcher, with the buffers and the instructions that only RADV's code uses.

#include "oracles/emulator/emulator_testing.h"
#include "oracles/emulator/radv_launcher.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace ravel::amdgpu {
namespace {

using ::testing::ElementsAre;

/// Four lanes run the lines, with the descriptor of a buffer that holds 10, 11 and 12 in s[8:11], and four times their
/// ids in v15.
testing::TextKernel shader(std::string_view lines) {
  testing::TextKernel text("gfx1030", 64,
                           fmt::format(R"(s_mov_b32 s6, s0
    s_movk_i32 s7, 0x8000
    s_load_dwordx8 s[8:15], s[6:7], null
    v_lshlrev_b32 v15, 2, v0
    s_waitcnt lgkmcnt(0)
    {}
    s_waitcnt vmcnt(0) lgkmcnt(0)
    buffer_store_dword v1, v15, s[12:15], 0 offen
    s_endpgm)",
                                       lines));
  text.kernel.allocation.local_bytes = 64;
  text.kernel.launcher = std::make_shared<RadvLauncher>(ShaderInputs{.sets = 1,
                                                                     .group_count = ShaderInputs::GroupCount::ByValue,
                                                                     .group_id = {false, true, false},
                                                                     .group_info = true});
  constexpr std::array<uint32_t, 3> input{10, 11, 12};
  text.dispatch.buffers = {{binding_address(0), {reinterpret_cast<const char*>(input.data()), sizeof input}},
                           {binding_address(1), std::string(16, '\0')}};
  return text;
}

std::array<uint32_t, 4> outputs(const testing::TextKernel& text) {
  const Completion completion = text.run();
  EXPECT_FALSE(completion.stop) << completion.stop->message << '\n' << completion.stop->detail;
  std::array<uint32_t, 4> words{};
  std::memcpy(words.data(), completion.buffers[1].bytes.data(), sizeof words);
  return words;
}

TEST(RadvLauncher, GivesTheInputsInTheirOrder) {
  testing::TextKernel text = shader("s_and_b32 s5, s5, 0xfff\n v_add3_u32 v1, s2, s4, s5");
  text.dispatch.launch.group_count = {1, 3, 1};
  // The last group stores last: three groups in y, its own id of 2, and one wave.
  EXPECT_THAT(outputs(text), ElementsAre(6, 6, 6, 6));
}

TEST(RawBuffer, AWordOutsideItReadsAsZeroAndIsNotWritten) {
  EXPECT_THAT(outputs(shader("buffer_load_dword v1, v15, s[8:11], 0 offen")), ElementsAre(10, 11, 12, 0));
  EXPECT_THAT(outputs(shader("buffer_load_dwordx2 v[0:1], v15, s[8:11], 0 offen")), ElementsAre(11, 12, 0, 0));
  EXPECT_THAT(
      outputs(shader("s_buffer_load_dwordx4 s[0:3], s[8:11], 4\n s_waitcnt lgkmcnt(0)\n v_add3_u32 v1, s1, s2, s3")),
      ElementsAre(12, 12, 12, 12));
  EXPECT_THAT(outputs(shader("v_mov_b32 v1, 7\n s_mov_b32 s14, 8")), ElementsAre(7, 7, 0, 0));
}

TEST(RawBuffer, ADamagedDescriptorIsAFault) {
  EXPECT_EQ(shader("s_bitset1_b32 s13, 20").run().stop->message, "a buffer access with a damaged descriptor");
  EXPECT_EQ(shader("v_mov_b32 v1, 0\n s_add_u32 s12, s12, 0x100").run().stop->message,
            "a store outside the writable buffers");
}

TEST(AcoInstructions, ComputeWhatTheIsaSays) {
  EXPECT_THAT(outputs(shader("v_mbcnt_lo_u32_b32 v1, 5, 20")), ElementsAre(20, 21, 21, 22));
  EXPECT_THAT(outputs(shader("v_mbcnt_hi_u32_b32 v1, -1, 20")), ElementsAre(20, 20, 20, 20));
  EXPECT_THAT(outputs(shader("s_mov_b32 m0, 8\n ds_write_addtid_b32 v15 offset:4\n ds_read_b32 v1, v15 offset:12")),
              ElementsAre(0, 4, 8, 12));
  EXPECT_THAT(outputs(shader("s_bitreplicate_b64_b32 s[0:1], 5\n v_mov_b32 v1, s0")),
              ElementsAre(0x33, 0x33, 0x33, 0x33));
  // A signalling NaN is class 0, and a quiet one class 1.
  EXPECT_THAT(outputs(shader("v_cmp_class_f16 s[0:1], 0x7c01, v0\n v_cndmask_b32 v1, 0, 1, s[0:1]")),
              ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(outputs(shader("v_cmp_class_f32 s[0:1], 0x7fc00000, v0\n v_cndmask_b32 v1, 0, 1, s[0:1]")),
              ElementsAre(0, 0, 1, 1));
}

} // namespace
} // namespace ravel::amdgpu

#include "oracles/emulator/emulator_testing.h"

#include <benchmark/benchmark.h>

namespace ravel::amdgpu {
namespace {

/// A loop that lanes leave one by one, as LLVM writes it: ten vector instructions, and three that steer. Every check
/// is on, since none can be turned off.
void vector_loop(benchmark::State& state) {
  const auto lanes = static_cast<uint32_t>(state.range(0));
  const std::string steering = lanes == 32 ? R"(
      v_cmp_eq_u32_e32 vcc_lo, 0, v1
      v_cndmask_b32_e32 v2, v2, v3, vcc_lo
      s_or_b32 s4, vcc_lo, s4
      s_andn2_b32 exec_lo, exec_lo, s4)"
                                           : R"(
      v_cmp_eq_u32_e32 vcc, 0, v1
      v_cndmask_b32_e32 v2, v2, v3, vcc
      s_or_b64 s[4:5], vcc, s[4:5]
      s_andn2_b64 exec, exec, s[4:5])";
  testing::TextKernel text("gfx1030", lanes, R"(
      s_mov_b64 s[4:5], 0
      v_add_nc_u32_e32 v1, 0x10000, v0
      v_mov_b32_e32 v2, v0
      v_mul_lo_u32 v3, v2, 0x9e3779b1
      v_lshrrev_b32_e32 v4, 15, v3
      v_xor_b32_e32 v3, v3, v4
      v_add3_u32 v2, v2, v3, v1
      v_and_b32_e32 v4, 0xff, v2
      v_max_u32_e32 v3, v3, v4
      v_lshl_add_u32 v2, v4, 3, v2
      v_add_nc_u32_e32 v1, -1, v1)" + steering + R"(
      s_cbranch_execnz 65523
      s_endpgm)");
  text.dispatch.launch.group_size[0] = lanes;
  text.dispatch.steps.assign(lanes, 0x10000);
  for ([[maybe_unused]] const auto iteration : state) {
    const Completion completion = text.run();
    if (completion.stop)
      state.SkipWithError(completion.stop->message.c_str());
    state.SetItemsProcessed(state.items_processed() + static_cast<int64_t>(completion.instructions));
  }
}
BENCHMARK(vector_loop)->ArgName("lanes")->Arg(32)->Arg(64)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace ravel::amdgpu

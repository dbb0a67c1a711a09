#include "fuzzers/generators/generate.h"
#include "oracles/activity.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/oracle_testing.h"

#include <benchmark/benchmark.h>

namespace ravel::oracles {
namespace {

using testing::must;

/// Checks generated cases at O2, on every chip, with no machine verifier. The decoders start empty. Checking time runs
/// from the reference interpreter to the comparison of traces.
void default_cases(benchmark::State& state) {
  const OracleInfo info = amdgpu_oracle();
  const auto oracle = must(info.open({}));
  double seconds = 0;
  double llvm_seconds = 0;
  uint64_t seed = 0;
  while (state.KeepRunning()) {
    Choices choices(seed++);
    const Settings settings = with_fallbacks(oracle->draw(choices, {}), info.settings);
    ir::Case subject = fuzzers::generate_case(choices, {.limits = oracle->limits(settings)});
    const double start = cpu_seconds();
    const double llvm_start = target_cpu_seconds();
    // A failure's time goes to finding its blame, which is triage.
    if (!check(*oracle, testing::request(info, std::move(subject), settings)).passed())
      continue;
    seconds += cpu_seconds() - start;
    llvm_seconds += target_cpu_seconds() - llvm_start;
  }
  state.counters["percent_in_llvm"] = 100 * llvm_seconds / seconds;
}
BENCHMARK(default_cases)->Iterations(300)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace ravel::oracles

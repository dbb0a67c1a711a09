#include "oracles/activity.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/oracle_testing.h"
#include "support/files.h"

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <set>

namespace ravel::oracles {
namespace {

using testing::must;

constexpr int compilations = 8;

/// Times a check against compiling alone. Both use the linked library, so neither pays to start a program. Compiling is
/// from text to an object file.
void check_against_compiling(benchmark::State& state, const Path& file) {
  const OracleInfo info = amdgpu_oracle();
  const auto oracle = must(info.open({}));
  const Request request{Input::from_bytes(Format::LlvmText, must(read_file(file)), file.string()),
                        with_fallbacks({{"cpu", "gfx1030"}}, info.settings)};
  const Outcome outcome = check(*oracle, request);
  if (!outcome.passed())
    return state.SkipWithError(outcome.message.c_str());
  const Plan plan = must(make_plan(*oracle, request));

  double checking = 0;
  double compiling = 0;
  while (state.KeepRunning()) {
    const double start = cpu_seconds();
    RAVEL_ASSERT(oracle->admit(request) && check(*oracle, request).passed());
    const double middle = cpu_seconds();
    for (int n = 0; n < compilations; ++n)
      RAVEL_ASSERT(run_until(plan, request.input, plan.stages.back().name));
    checking += middle - start;
    compiling += cpu_seconds() - middle;
  }
  const auto rounds = static_cast<double>(state.iterations());
  state.counters["check_ms"] = 1000 * checking / rounds;
  state.counters["compile_8_ms"] = 1000 * compiling / rounds;
  state.counters["ratio"] = checking / compiling;
  state.counters["percent_run"] = 100.0 * outcome.facts.coverage->blocks_run / outcome.facts.coverage->blocks;
}

/// Registers a benchmark for each file of the folder `RAVEL_KERNELS`, which `bench/check-time` makes.
[[maybe_unused]] const bool is_registered = [] {
  const char* folder = std::getenv("RAVEL_KERNELS");
  std::error_code ignored;
  const std::filesystem::directory_iterator entries(folder ? folder : "", ignored);
  for (const Path& file : std::set<Path>(begin(entries), end(entries)))
    benchmark::RegisterBenchmark(file.stem().c_str(), check_against_compiling, file)
        ->Iterations(3)
        ->Unit(benchmark::kMillisecond);
  return true;
}();

} // namespace
} // namespace ravel::oracles

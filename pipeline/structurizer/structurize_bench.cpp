#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/graphs_testing.h"
#include "pipeline/structurizer/structurize.h"
#include "support/assert.h"
#include "support/process.h"

#include <benchmark/benchmark.h>

namespace ravel::structurizer {
namespace {

/// CPU seconds for each.
struct Times {
  double structurizer = 0;
  double validator = 0;

  void add_run(ir::Program input) {
    const double start = cpu_seconds();
    const ir::Program output = structurize(std::move(input)).value();
    const double structured = cpu_seconds();
    RAVEL_ASSERT(!spirv::validate(output));
    validator += cpu_seconds() - structured;
    structurizer += structured - start;
  }
};

/// How many times as long 100,000 blocks take as 10,000.
void scaling(benchmark::State& state, const testing::Successors& piece) {
  const ir::Program small_chain = testing::case_on(testing::chain(piece, 10'000)).program;
  const ir::Program large_chain = testing::case_on(testing::chain(piece, 100'000)).program;
  // Both sizes get about the same time, and so the same share of the machine's noise.
  constexpr int small_runs = 10;
  Times small;
  Times large;
  for ([[maybe_unused]] auto _ : state) {
    for (int run = 0; run < small_runs; ++run)
      small.add_run(small_chain);
    large.add_run(large_chain);
  }
  state.counters["structurizer_ratio"] = small_runs * large.structurizer / small.structurizer;
  state.counters["validator_ratio"] = small_runs * large.validator / small.validator;
  state.counters["structurizer_ms"] = {1000 * large.structurizer, benchmark::Counter::kAvgIterations};
  state.counters["validator_ms"] = {1000 * large.validator, benchmark::Counter::kAvgIterations};
}

BENCHMARK_CAPTURE(scaling, diamonds, testing::diamond)->Iterations(3)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(scaling, loops, testing::loop)->Iterations(3)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(scaling, irreducible, testing::irreducible_cycle)->Iterations(3)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace ravel::structurizer

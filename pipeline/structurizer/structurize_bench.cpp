#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/graphs_testing.h"
#include "pipeline/structurizer/structurize.h"
#include "support/assert.h"
#include "support/process.h"

#include <benchmark/benchmark.h>

#include <cmath>

namespace ravel::structurizer {
namespace {

/// The least CPU seconds seen for each.
struct Times {
  double structurizer = HUGE_VAL;
  double validator = HUGE_VAL;

  void measure(const ir::Program& input, size_t copies) {
    std::vector<ir::Program> programs(copies, input);
    const double start = cpu_seconds();
    for (ir::Program& program : programs)
      program = structurize(std::move(program)).value();
    const double structured = cpu_seconds();
    for (const ir::Program& program : programs)
      RAVEL_ASSERT(!spirv::validate(program));
    validator = std::min(validator, (cpu_seconds() - structured) / static_cast<double>(copies));
    structurizer = std::min(structurizer, (structured - start) / static_cast<double>(copies));
  }
};

/// How many times as long 100,000 blocks take as 10,000. Ten small programs are made together, so that neither size
/// finds its input in the cache.
void scaling(benchmark::State& state, const testing::Successors& piece) {
  const ir::Program small_chain = testing::case_on(testing::chain(piece, 10'000)).program;
  const ir::Program large_chain = testing::case_on(testing::chain(piece, 100'000)).program;
  Times small;
  Times large;
  for ([[maybe_unused]] auto _ : state) {
    small.measure(small_chain, 10);
    large.measure(large_chain, 1);
  }
  state.counters["structurizer_ratio"] = large.structurizer / small.structurizer;
  state.counters["validator_ratio"] = large.validator / small.validator;
  state.counters["structurizer_ms"] = 1000 * large.structurizer;
  state.counters["validator_ms"] = 1000 * large.validator;
}

BENCHMARK_CAPTURE(scaling, diamonds, testing::diamond)->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(scaling, loops, testing::loop)->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(scaling, irreducible, testing::irreducible_cycle)->Iterations(5)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace ravel::structurizer

#include "oracles/spirv/tools/toolchain.h"
#include "pipeline/spirv/emitter/emit.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/graphs_testing.h"
#include "pipeline/structurizer/structurize.h"
#include "support/assert.h"

#include <benchmark/benchmark.h>

namespace ravel::spirv {
namespace {

namespace graphs = structurizer::testing;

/// Both validators get the bytes of one module: a structured chain of 10,000 blocks.
void against_spirv_val(benchmark::State& state, const graphs::Successors& piece) {
  ir::Case subject = graphs::case_on(graphs::chain(piece, 10'000));
  subject.program = structurizer::structurize(subject.program).value();
  const std::string bytes = bytes_of(emit(subject).value());
  double in_tree = 0;
  double linked = 0;
  for ([[maybe_unused]] auto _ : state) {
    const double start = cpu_seconds();
    RAVEL_ASSERT(read_and_validate(bytes).has_value());
    const double between = cpu_seconds();
    RAVEL_ASSERT(!Toolchain().validate(bytes, "spv1.3").value());
    linked += cpu_seconds() - between;
    in_tree += between - start;
  }
  state.counters["in_tree_ms"] = {1000 * in_tree, benchmark::Counter::kAvgIterations};
  state.counters["times_as_fast"] = linked / in_tree;
}

BENCHMARK_CAPTURE(against_spirv_val, diamonds, graphs::diamond)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(against_spirv_val, loops, graphs::loop)->Iterations(1)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace ravel::spirv

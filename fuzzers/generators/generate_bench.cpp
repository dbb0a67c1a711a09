#include "fuzzers/generators/exhaustive.h"
#include "fuzzers/generators/generate.h"
#include "ir/interpreter.h"

#include <benchmark/benchmark.h>

namespace ravel::fuzzers {
namespace {

GeneratorOptions sized(const benchmark::State& state) {
  return {.blocks = static_cast<uint32_t>(state.range(0)), .lanes = 32};
}

/// Times `work` on cases that were made beforehand.
template <class Work>
void on_cases(benchmark::State& state, Work work) {
  std::vector<ir::Case> cases;
  for (uint64_t seed = 0; seed < 3000 / static_cast<uint64_t>(state.range(0)) + 8; ++seed) {
    Choices choices(seed);
    cases.push_back(generate_case(choices, sized(state)));
  }
  for (size_t i = 0; state.KeepRunning(); ++i)
    benchmark::DoNotOptimize(work(cases[i % cases.size()]));
  state.SetItemsProcessed(state.iterations());
}

void generate_and_run(benchmark::State& state) {
  for (uint64_t seed = 0; state.KeepRunning(); ++seed) {
    Choices choices(seed);
    benchmark::DoNotOptimize(ir::run(generate_case(choices, sized(state))));
  }
  state.SetItemsProcessed(state.iterations());
}

/// The yardstick for the others.
void run_only(benchmark::State& state) {
  on_cases(state, [](const ir::Case& subject) { return ir::run(subject); });
}

void find_shapes(benchmark::State& state) { on_cases(state, ir::shapes_of); }

void list_graphs(benchmark::State& state) {
  while (state.KeepRunning())
    state.counters["graphs"] = static_cast<double>(ExhaustiveGraphs(static_cast<uint32_t>(state.range(0))).size());
}

BENCHMARK(generate_and_run)->ArgName("blocks")->Arg(30)->Arg(3000);
BENCHMARK(run_only)->ArgName("blocks")->Arg(30)->Arg(3000);
BENCHMARK(find_shapes)->ArgName("blocks")->Arg(30)->Arg(3000);
BENCHMARK(list_graphs)->ArgName("blocks")->Arg(ExhaustiveGraphs::max_blocks);

} // namespace
} // namespace ravel::fuzzers

// Ravel's VM against IREE's, on the same cases. `speedup` is IREE's CPU time over Ravel's.
//
// IREE's time is that of iree-run-module, less its time for one round of the same loop. Yields suspend and
// resume on both sides, and neither records the yielded values. The two take turns, and each one's best run counts.

#include "ir/case_testing.h"
#include "oracles/iree/emit.h"
#include "oracles/iree/iree_testing.h"
#include "oracles/iree/toolchain.h"
#include "pipeline/vm/compile.h"
#include "pipeline/vm/fiber.h"

#include <benchmark/benchmark.h>

#include <cmath>

namespace ravel {
namespace {

constexpr uint32_t rounds = 5'000'000;

/// A counted loop round a body, which makes `%mixed` and goes to `^latch`.
ir::Case loop_of(uint32_t count, std::string_view body) {
  return ir::testing::parse(fmt::format(R"(input {}
func @main -> i32 {{
^entry:
  %n: i32 = input 0
  %one: i32 = const 1
  %factor: i32 = const 31
  br ^loop(%n, %one)
^loop(%i: i32, %sum: i32):
  {}
^latch:
  %next: i32 = sub %i, %one
  %more: i1 = ult %one, %i
  cond_br %more, ^loop(%next, %mixed), ^done
^done:
  return %mixed
}}
func @mix -> i32 {{
^entry(%a: i32, %b: i32, %c: i32):
  %product: i32 = mul %a, %b
  %total: i32 = add %product, %c
  return %total
}})",
                                        count, body));
}

struct Timed {
  double seconds;
  uint64_t result;
};

Timed run_ravel(const ir::Case& subject) {
  const vm::Executable executable = vm::Executable::create(vm::compile(subject).value()).value();
  const double start = cpu_seconds();
  vm::Heap heap;
  vm::Fiber fiber(executable, heap, 0, {.steps = INT64_MAX, .trace_entries = UINT64_MAX});
  ir::Trace trace;
  vm::Event event = fiber.await(trace);
  while (event.state == vm::State::Suspended)
    event = fiber.await(trace);
  return {cpu_seconds() - start, event.value};
}

Timed run_iree(iree::Toolchain& tools, const ir::Case& subject) {
  const iree::Member member{&subject, {}};
  std::string mlir = iree::emit_module({&member, 1});
  if (const size_t yield = mlir.find("vm.yield"); yield != std::string::npos) {
    const size_t record = mlir.rfind("vm.call @record", yield);
    mlir.erase(record, yield - record);
  }
  const std::string module = tools.compile(mlir).value();
  const double start = cpu_seconds();
  const std::string function = iree::export_name(0);
  const uint64_t result =
      (mlir.contains("vm.yield") ? tools.run_resuming(module, function, 60) : tools.run(module, function, 60))
          .value()
          .list.back();
  return {cpu_seconds() - start, result};
}

void against_iree(benchmark::State& state, std::string_view body) {
  auto tools = iree::Toolchain::open(iree::testing::installed_tools());
  if (!tools)
    return state.SkipWithError(tools.error().message.c_str());
  const ir::Case subject = loop_of(rounds, body);
  // The first run also builds the resumer.
  run_iree(*tools, loop_of(1, body));
  double our_best = INFINITY;
  double their_best = INFINITY;
  double their_start_up = INFINITY;
  while (state.KeepRunning()) {
    const Timed ours = run_ravel(subject);
    const Timed theirs = run_iree(*tools, subject);
    if (ours.result != theirs.result)
      return state.SkipWithError("the two VMs disagree");
    our_best = std::min(our_best, ours.seconds);
    their_best = std::min(their_best, theirs.seconds);
    their_start_up = std::min(their_start_up, run_iree(*tools, loop_of(1, body)).seconds);
  }
  state.counters["ravel_ns"] = 1e9 * our_best / rounds;
  state.counters["iree_ns"] = 1e9 * (their_best - their_start_up) / rounds;
  state.counters["speedup"] = (their_best - their_start_up) / our_best;
}

constexpr std::string_view loop = "%product: i32 = mul %sum, %factor\n%mixed: i32 = add %product, %i\nbr ^latch";
constexpr std::string_view call = "%mixed: i32 = call @mix(%sum, %factor, %i)\nbr ^latch";
constexpr std::string_view yield = "%mixed: i32 = add %sum, %i\nyield %mixed, ^latch";

BENCHMARK_CAPTURE(against_iree, loop, loop)->Iterations(9);
BENCHMARK_CAPTURE(against_iree, call, call)->Iterations(9);
BENCHMARK_CAPTURE(against_iree, yield, yield)->Iterations(9);

} // namespace
} // namespace ravel

#include "fuzzers/generators/generate.h"
#include "oracles/activity.h"
#include "oracles/llvm/cfg/oracle.h"
#include "oracles/oracle_testing.h"
#include "support/files.h"
#include "support/text.h"

#include <benchmark/benchmark.h>

namespace ravel::oracles {
namespace {

using testing::must;

/// The same cases through the linked oracle, and through a script that starts `opt` and `lli` for each. The script's
/// files are written beforehand, and it checks no promise and no poison. Rates are for CPU time, children included.
/// The cases have a campaign's sizes: on thousands of blocks both sides only wait for the same passes.
void linked_against_script(benchmark::State& state) {
  const OracleInfo info = llvm_cfg_oracle();
  const auto linked = must(info.open({}));
  const auto tools = must(info.open({.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}));
  const TemporaryFolder folder = must(TemporaryFolder::create());
  const fuzzers::GeneratorOptions sizes{.limits = linked->limits(with_fallbacks({{"yields", "no"}}, info.settings)),
                                        .most_drawn_blocks = info.most_drawn_blocks};
  std::vector<Request> requests;
  std::string script = "PATH=" RAVEL_LLVM_TOOLS ":$PATH\n";
  for (uint64_t seed = 0; requests.size() < 100; ++seed) {
    Choices choices(seed);
    Request request = testing::request(info, fuzzers::generate_case(choices, sizes));
    // Wrong code could hang the script.
    if (!check(*linked, request).passed())
      continue;
    const Reproducer reproducer = must(must(make_plan(*tools, request)).reproducer({}));
    const Path place = folder.path() / std::to_string(seed);
    RAVEL_ASSERT(make_folders(place) && write_file(place / reproducer.file_name, reproducer.text));
    script += fmt::format("cd {} && {} || exit 1\n", shell_quote(place.string()), reproducer.command);
    requests.push_back(std::move(request));
  }

  double linked_seconds = 0;
  double script_seconds = 0;
  const double target_before = target_cpu_seconds();
  while (state.KeepRunning()) {
    const double start = cpu_seconds();
    for (const Request& request : requests)
      RAVEL_ASSERT(check(*linked, request).passed());
    const double middle = cpu_seconds();
    RAVEL_ASSERT(must(run_command({{"sh", "-c", script}})).succeeded());
    linked_seconds += middle - start;
    script_seconds += cpu_seconds() - middle;
  }
  const double cases = static_cast<double>(requests.size()) * static_cast<double>(state.iterations());
  state.counters["linked_cases_per_second"] = cases / linked_seconds;
  state.counters["script_cases_per_second"] = cases / script_seconds;
  state.counters["ratio"] = script_seconds / linked_seconds;
  state.counters["percent_in_passes"] = 100 * (target_cpu_seconds() - target_before) / linked_seconds;
}
BENCHMARK(linked_against_script)->Iterations(1)->Unit(benchmark::kSecond);

} // namespace
} // namespace ravel::oracles

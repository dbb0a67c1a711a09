// `ravel-planted FAULT ARGS...` is `ravel ARGS...` with that fault in its target. With no argument it lists the faults.

#include "bench/planted/plant.h"
#include "harness/commands/command_line.h"

#include <algorithm>

int main(int argc, char** argv) {
  using namespace ravel;
  const std::vector<planted::Fault> faults = planted::all_faults();
  if (argc < 2) {
    for (const planted::Fault& fault : faults)
      fmt::print("{} {} {}\n", fault.name, fault.oracle, name(fault.theme));
    return 0;
  }
  const auto fault = std::ranges::find(faults, std::string_view(argv[1]), &planted::Fault::name);
  if (fault == faults.end()) {
    fmt::print(stderr, "No fault is called '{}'. With no argument, this program lists them.\n", argv[1]);
    return 2;
  }
  std::vector<std::string> words(argv + 1, argv + argc);
  words[0] = "ravel";
  return static_cast<int>(harness::run_command_line(words, oracles_with(*fault)));
}

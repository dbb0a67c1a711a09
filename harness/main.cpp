#include "harness/commands/command_line.h"
#include "oracles/registry/registry.h"

int main(int argc, char** argv) {
  return static_cast<int>(ravel::harness::run_command_line({argv, argv + argc}, ravel::oracles::registered_oracles()));
}

#include "harness/workers/interrupt.h"

#include <csignal>

namespace ravel::harness {
namespace {

volatile std::sig_atomic_t received = 0;

extern "C" void on_interrupt(int /*number*/) { received = 1; }

} // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return received != 0; }

} // namespace ravel::harness

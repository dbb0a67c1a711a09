#include "harness/workers/interrupt.h"

#include "support/process.h"

#include <atomic>
#include <csignal>

namespace ravel::harness {
namespace {

/// A second signal this soon does not count, since `timeout` and some CI runners send one signal twice: to the process,
/// and to its group.
constexpr double echo_seconds = 0.2;

std::atomic<double> received_at = 0;

extern "C" void on_interrupt(int number) {
  if (received_at == 0) {
    received_at = wall_seconds();
  } else if (wall_seconds() > received_at + echo_seconds) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

} // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return received_at != 0; }

} // namespace ravel::harness

#include "support/process.h"

#include "support/child.h"
#include "support/usage.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <ctime>

namespace ravel {

Result<Finished> run_command(const Command& command, std::span<const std::string> environment) {
  const Streams streams;
  RAVEL_TRY(streams.prepare(command));
  RAVEL_LET(child, start_child(command.words, streams, {command.cpu_seconds, environment}));
  const Waited waited = wait_to_read(Descriptor(static_cast<int>(syscall(SYS_pidfd_open, child, 0))), child, command);
  return finished_as(end_child(child), waited, command, streams);
}

double cpu_seconds() {
  timespec own{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  return static_cast<double>(own.tv_sec) + (1e-9 * static_cast<double>(own.tv_nsec)) + seconds_of(children) +
         added_cpu_seconds();
}

double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace ravel

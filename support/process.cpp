#include "support/process.h"

#include "support/assert.h"
#include "support/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <ctime>

namespace ravel {
namespace {

/// A tool that prints more than this is stopped by SIGXFSZ, before it fills the memory or the disk.
constexpr rlim_t max_output_bytes = rlim_t{1} << 30;

struct Streams {
  Descriptor input = Descriptor::in_memory();
  Descriptor output = Descriptor::in_memory();
  Descriptor errors = Descriptor::in_memory();
};

/// Runs after `vfork`, on the parent's memory: system calls only. Returns only if the program did not start.
int become(char* const* words, const Streams& streams, uint32_t seconds) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit cpu{seconds, rlim_t{seconds} + 1};
  const rlimit output{max_output_bytes, max_output_bytes};
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CPU, &cpu);
  setrlimit(RLIMIT_FSIZE, &output);
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(streams.input.get(), STDIN_FILENO);
  dup2(streams.output.get(), STDOUT_FILENO);
  dup2(streams.errors.get(), STDERR_FILENO);
  execvp(words[0], words);
  return errno;
}

bool ends_within(pid_t child, double seconds, bool (*cancelled)()) {
  const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  pollfd waiting{handle.get(), POLLIN, 0};
  const double deadline = wall_seconds() + seconds;
  while (wall_seconds() < deadline && (cancelled == nullptr || !cancelled()))
    if (poll(&waiting, 1, 1000) > 0)
      return true;
  return false;
}

double seconds_of(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec));
}

} // namespace

Result<Finished> run_command(const Command& command) {
  RAVEL_ASSERT(!command.words.empty());
  std::vector<char*> words;
  words.reserve(command.words.size() + 1);
  for (const std::string& word : command.words)
    words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const Streams streams;
  if (!streams.input.write(command.input) || lseek(streams.input.get(), 0, SEEK_SET) != 0)
    return error("cannot pass input to {}: {}", command.words[0], std::strerror(errno));

  // posix_spawn cannot set limits, and fork would copy the page tables of a process that holds LLVM.
  volatile int start_error = 0;
  const pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (child == 0) {
    start_error = become(words.data(), streams, command.cpu_seconds);
    _exit(127);
  }
  if (child < 0)
    return error("cannot start {}: {}", command.words[0], std::strerror(errno));

  const bool ended =
      ends_within(child, static_cast<double>(command.cpu_seconds) * wall_clock_factor, command.cancelled);
  kill(-child, SIGKILL); // With whatever it started.
  int status = 0;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  if (start_error != 0)
    return error("cannot run {}: {}", command.words[0], std::strerror(start_error));

  Finished finished{.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                    .output = streams.output.contents(),
                    .errors = streams.errors.contents()};
  if (WIFSIGNALED(status))
    finished.end = Finished::End::Signalled;
  const bool out_of_time = (WIFSIGNALED(status) && finished.code == SIGXCPU) ||
                           (!finished.succeeded() && seconds_of(usage) >= command.cpu_seconds - 0.1);
  if (!ended || out_of_time)
    finished.end = Finished::End::TimedOut;
  return finished;
}

double cpu_seconds() {
  timespec own{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  return static_cast<double>(own.tv_sec) + (1e-9 * static_cast<double>(own.tv_nsec)) + seconds_of(children);
}

double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace ravel

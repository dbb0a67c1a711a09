#include "support/child.h"

#include "support/assert.h"
#include "support/usage.h"
#include "support/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace ravel {
namespace {

/// A tool that prints more than this is stopped by SIGXFSZ, before it fills the memory or the disk.
constexpr rlim_t max_output_bytes = rlim_t{1} << 30;

double added_seconds = 0;

constexpr double share_after_stall = 0.1;

std::optional<double> waiting_limit;
bool has_stalled = false;
std::atomic<bool> own_waiting_flag;
std::atomic<bool>* waiting_flag = &own_waiting_flag;

std::vector<char*> pointers_to(std::span<const std::string> strings) {
  std::vector<char*> pointers;
  for (const std::string& string : strings)
    pointers.push_back(const_cast<char*>(string.c_str()));
  return pointers;
}

std::vector<char*> environment_with(std::span<const std::string> own) {
  std::vector<char*> variables = pointers_to(own);
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view name(*inherited, std::strcspn(*inherited, "=") + 1);
    if (std::ranges::none_of(own, [&](const std::string& variable) { return variable.starts_with(name); }))
      variables.push_back(*inherited);
  }
  variables.push_back(nullptr);
  return variables;
}

/// Turns the child into the program. It runs after `vfork`, in the parent's memory, so it may only make system calls.
/// It returns only if the program did not start.
int become(char* const* words, char* const* environment, std::span<int> descriptors, std::optional<uint32_t> seconds) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit cpu{seconds.value_or(0), rlim_t{seconds.value_or(0)} + 1};
  // A program that needs a large sparse file may lift this limit.
  rlimit output{};
  getrlimit(RLIMIT_FSIZE, &output);
  output.rlim_cur = std::min<rlim_t>(output.rlim_cur, max_output_bytes);
  const rlimit no_core{0, 0};
  if (seconds)
    setrlimit(RLIMIT_CPU, &cpu);
  setrlimit(RLIMIT_FSIZE, &output);
  setrlimit(RLIMIT_CORE, &no_core);
  // The descriptors are first moved out of the way, since one may have the number that another is to get.
  const auto count = static_cast<int>(descriptors.size());
  for (int& descriptor : descriptors)
    descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, count);
  for (int number = 0; number < count; ++number)
    dup2(descriptors[number], number);
  execvpe(words[0], words, environment);
  return errno;
}

} // namespace

Result<> Streams::prepare(const Command& command) const {
  if (!input.replace(command.input) || !output.replace({}) || !errors.replace({}))
    return error("cannot pass input to {}: {}", command.words[0], std::strerror(errno));
  return {};
}

Result<pid_t> start_child(std::span<const std::string> words, const Streams& streams, const ChildOptions& options) {
  RAVEL_ASSERT(!words.empty());
  std::vector<char*> arguments = pointers_to(words);
  arguments.push_back(nullptr);
  const std::vector<char*> environment = environment_with(options.environment);
  std::vector<int> descriptors{streams.input.get(), streams.output.get(), streams.errors.get()};
  descriptors.insert(descriptors.end(), options.descriptors.begin(), options.descriptors.end());

  // posix_spawn cannot set limits, and fork would copy the page tables of a process that holds LLVM.
  volatile int start_error = 0;
  const pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (child == 0) {
    start_error = become(arguments.data(), environment.data(), descriptors, options.cpu_seconds);
    _exit(127);
  }
  if (child < 0)
    return error("cannot start {}: {}", words[0], std::strerror(errno));
  if (start_error == 0)
    return child;
  end_child(child);
  return error("cannot run {}: {}", words[0], std::strerror(start_error));
}

Ending end_child(pid_t child) {
  kill(-child, SIGKILL);
  Ending ending;
  rusage usage{};
  while (wait4(child, &ending.status, 0, &usage) < 0 && errno == EINTR) {
  }
  ending.cpu_seconds = seconds_of(usage);
  return ending;
}

void limit_waiting(double seconds) {
  waiting_limit = seconds;
  has_stalled = false;
}

void publish_waiting_to(std::atomic<bool>* flag) { waiting_flag = flag; }

Waited wait_to_read(const Descriptor& descriptor, pid_t child, const Command& command) {
  const double limit = std::max(waiting_limit.value_or(command.cpu_seconds) * (has_stalled ? share_after_stall : 1),
                                least_waiting_limit);
  pollfd readable{descriptor.get(), POLLIN, 0};
  Watch watch(child);
  bool ready = false;
  *waiting_flag = true;
  // The kernel limits each process alone, and a wrapper may start any number of them.
  while (!ready && watch.waiting_seconds() < limit && watch.cpu_seconds() < command.cpu_seconds + 1.0 &&
         (command.cancelled == nullptr || !command.cancelled())) {
    ready = poll(&readable, 1, static_cast<int>(watch_interval * 1000)) > 0;
    if (!ready)
      watch.sample();
  }
  *waiting_flag = false;
  if (watch.waiting_seconds() < limit)
    return ready ? Waited::Ready : Waited::OutOfTime;
  has_stalled = waiting_limit.has_value();
  return Waited::Stalled;
}

Finished finished_as(const Ending& ending, Waited waited, const Command& command, const Streams& streams) {
  const bool signalled = WIFSIGNALED(ending.status);
  Finished finished{.end = signalled ? Finished::End::Signalled : Finished::End::Exited,
                    .code = signalled ? WTERMSIG(ending.status) : WEXITSTATUS(ending.status),
                    .output = streams.output.contents(),
                    .errors = streams.errors.contents(),
                    .stalled = waited == Waited::Stalled};
  if (waited != Waited::Ready || (signalled && finished.code == SIGXCPU) ||
      (!finished.succeeded() && ending.cpu_seconds >= command.cpu_seconds - 0.1))
    finished.end = Finished::End::TimedOut;
  return finished;
}

void add_cpu_seconds(double seconds) { added_seconds += seconds; }
double added_cpu_seconds() { return added_seconds; }

} // namespace ravel

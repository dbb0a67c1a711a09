#include "harness/workers/worker.h"

#include "harness/workers/backtrace.h"
#include "support/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>

namespace ravel::harness {
namespace {

/// A process that is stuck in a GPU's driver cannot even be killed, and is left behind after this long.
constexpr int dying_milliseconds = 5000;

/// Cuts a new child off from its parent's terminal and files. Returns its socket.
Descriptor detach(pid_t parent, int socket, int errors, const Path& scratch) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(0);
  setpgid(0, 0);
  for (int number : {SIGINT, SIGTERM, SIGPROF})
    std::signal(number, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // The parent removes this folder, so a worker that is killed leaves no files behind.
  setenv("TMPDIR", scratch.c_str(), 1);

  constexpr int own_socket = 3;
  fcntl(errors, F_SETFL, O_APPEND);
  dup2(errors, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  dup2(socket, own_socket);
  fcntl(own_socket, F_SETFD, FD_CLOEXEC);
  closefrom(own_socket + 1);
  print_stack_on_crash();
  return Descriptor(own_socket);
}

size_t megabytes_of(pid_t process) {
  size_t total_pages = 0;
  size_t resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> total_pages >> resident_pages;
  return (resident_pages * getpagesize()) >> 20;
}

} // namespace

Worker::Worker(const Service& service, TemporaryFolder scratch)
    : scratch_(std::move(scratch)), shared_(static_cast<Shared*>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                                                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_.emplace(ends[0]);
  const Descriptor childs_end(ends[1]);
  const pid_t parent = getpid();
  std::fflush(nullptr); // Or the child would print the parent's pending output again.
  process_ = fork();
  RAVEL_ASSERT(process_ >= 0 && shared_ != MAP_FAILED);
  if (process_ != 0)
    return;
  // An exception must not unwind into the parent's code.
  [&]() noexcept {
    const Descriptor own_end = detach(parent, childs_end.get(), errors_.get(), scratch_.path());
    oracles::publish_activity_to(&shared_->activity);
    publish_waiting_to(&shared_->waits_for_tool);
    serve(own_end, service);
    _exit(0);
  }();
}

Worker::~Worker() {
  end();
  munmap(shared_, sizeof(Shared));
}

int Worker::end() {
  int status = SIGKILL;
  if (process_ == 0)
    return status;
  const Descriptor ended(static_cast<int>(syscall(SYS_pidfd_open, process_, 0)));
  // The signal does not change the status of a process that is already on its way out.
  for (const pid_t process : process_tree(process_))
    kill(process, SIGKILL);
  pollfd readable{ended.get(), POLLIN, 0};
  while (poll(&readable, 1, dying_milliseconds) < 0 && errno == EINTR) {
  }
  waitpid(std::exchange(process_, 0), &status, WNOHANG);
  return status;
}

size_t Worker::resident_megabytes() const { return megabytes_of(process_); }

size_t Worker::largest_megabytes() const {
  size_t largest = 0;
  for (const pid_t process : process_tree(process_))
    largest = std::max(largest, megabytes_of(process));
  return largest;
}

Reply Worker::autopsy(Cause cause) {
  const int status = end();
  const std::string errors = errors_.contents();
  const bool signalled = WIFSIGNALED(status);
  Finished finished{.end = signalled ? Finished::End::Signalled : Finished::End::Exited,
                    .code = signalled ? WTERMSIG(status) : WEXITSTATUS(status),
                    .errors = errors,
                    .stalled = cause == Cause::Stalled};
  if (cause == Cause::OutOfTime || finished.stalled || (signalled && finished.code == SIGPROF))
    finished.end = Finished::End::TimedOut;
  Reply reply{.outcome = oracles::tool_failure(finished)};
  oracles::Outcome& outcome = reply.outcome;
  if (cause == Cause::OutOfMemory)
    outcome = oracles::fail(oracles::Kind::Crash, "out of memory", errors);
  else if (!outcome.failed())
    return reply;
  else if (const std::string function = crashed_function(errors);
           !function.empty() && oracles::crash_message(errors).empty())
    outcome.facts.frame = function;
  if (!outcome.facts.frame.empty())
    outcome.message += " in " + outcome.facts.frame;
  // This place moves whenever Ravel is built, so it stays out of the message, and so out of the signature.
  else if (outcome.kind == oracles::Kind::Crash && oracles::crash_message(errors).empty())
    outcome.facts.frame = crashed_program_function(errors);
  outcome.blame = shared_->activity.name[0] != 0 ? shared_->activity.name.data() : "harness";
  if (shared_->activity.owner == oracles::Owner::Ravel)
    outcome.verdict = oracles::Verdict::Internal;
  return reply;
}

} // namespace ravel::harness

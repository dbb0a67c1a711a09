// The library that a `Launcher` preloads into a tool. It pauses the tool once it has started up, and from then on runs
// the rest of it once for each request.
//
// Each run is a process of its own, with its own limits, signals and exit status. It is made with `vfork`, so it works
// in the paused tool's memory, which is put back afterwards from a snapshot. `fork` would be simpler, but its child
// faults in every page of code again, and for LLVM that takes longer than compiling a small module.

#include "support/preload/protocol.h"
#include "support/preload/snapshot.h"
#include "support/usage.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

namespace ravel::preload {
namespace {

/// The heap is given this much room before the snapshot, so that most runs ask the kernel for no memory.
constexpr int spare_heap_bytes = 24 << 20;

/// The state that must outlive a run. It lies in a shared mapping, which a snapshot leaves alone.
struct Server {
  std::array<char, 64 << 10> stack;
  ucontext_t tool;
  ucontext_t own;
  Snapshot snapshot;
  Request request;
  /// The run's `argv`: pointers into the request, with a null at the end.
  std::array<char*, max_word_bytes + 1> words;
  int word_count;
  /// What the run has written to its standard error, and has not yet been passed on.
  std::array<char, 16 << 10> errors;
  size_t error_bytes;
  /// Whether the last bytes written there ended a line, and whether the current line is indented or empty.
  bool at_line_start;
  bool in_minor_line;
};

using Main = int (*)(int, char**, char**);
Main tool_main = nullptr;
bool waits_for_input = false;
/// This is null until the tool has paused.
Server* server = nullptr;

void flush_errors() {
  if (server->error_bytes != 0)
    syscall(SYS_write, STDERR_FILENO, server->errors.data(), std::exchange(server->error_bytes, 0));
}

/// LLVM prints IR to its standard error a word at a time, which takes longer than the passes do. So the words are
/// gathered up to the end of a line that is not indented, which keeps messages in order with what the C library prints
/// there itself. Returns false if the caller must write the bytes.
bool gather_errors(std::string_view bytes) {
  static std::atomic_flag in_use;
  if (bytes.empty() || in_use.test_and_set(std::memory_order_acquire))
    return false;
  if (bytes.size() > server->errors.size() - server->error_bytes)
    flush_errors();
  const bool fits = bytes.size() <= server->errors.size();
  if (fits) {
    std::memcpy(server->errors.data() + server->error_bytes, bytes.data(), bytes.size());
    server->error_bytes += bytes.size();
  }
  if (std::exchange(server->at_line_start, bytes.ends_with('\n')))
    server->in_minor_line = bytes.starts_with(' ') || bytes == "\n";
  if (server->at_line_start && !server->in_minor_line)
    flush_errors();
  in_use.clear(std::memory_order_release);
  return fits;
}

bool receive_request() {
  const ssize_t size = recv(socket_number, &server->request, sizeof server->request, 0);
  const char* const end = reinterpret_cast<char*>(&server->request) + std::max<ssize_t>(size, 0);
  server->word_count = 0;
  for (char* word = server->request.words; word < end; word += std::strlen(word) + 1)
    server->words[server->word_count++] = word;
  server->words[server->word_count] = nullptr;
  return size > 0;
}

[[noreturn]] void resume_tool() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit cpu{server->request.cpu_seconds, rlim_t{server->request.cpu_seconds} + 1};
  setrlimit(RLIMIT_CPU, &cpu);
  close(socket_number);
  setcontext(&server->tool);
  _exit(127);
}

/// Answers the launcher's requests. It runs on the server's own stack, and never returns.
void serve() {
  Reply reply{.goes_on = server->snapshot.take()};
  while (send(socket_number, &reply, sizeof reply, MSG_NOSIGNAL) > 0 && reply.goes_on && receive_request()) {
    server->at_line_start = true;
    const pid_t run = vfork(); // NOLINT(bugprone-unsafe-functions)
    if (run == 0)
      resume_tool();
    rusage usage{};
    if (run < 0 || wait4(run, &reply.status, 0, &usage) != run)
      break;
    flush_errors();
    reply.cpu_seconds = seconds_of(usage);
    reply.goes_on = server->snapshot.restore();
  }
  _exit(0);
}

bool has_other_threads() {
  // The folder has a link for each thread, besides the usual two.
  struct stat threads{};
  return stat("/proc/self/task", &threads) != 0 || threads.st_nlink != 3;
}

void reserve_heap() {
  void* volatile const spare = std::malloc(spare_heap_bytes);
  std::free(spare);
}

/// Pauses the tool here. Each run then starts by returning from this function. If the tool cannot be paused it ends,
/// and the launcher starts it in the usual way.
void pause_tool() {
  void* const memory = mmap(nullptr, sizeof(Server), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || has_other_threads())
    _exit(0);
  server = static_cast<Server*>(memory);
  reserve_heap();

  getcontext(&server->own);
  server->own.uc_stack = {.ss_sp = server->stack.data(), .ss_size = server->stack.size()};
  makecontext(&server->own, serve, 0);
  swapcontext(&server->tool, &server->own);
}

/// Takes this library out of `LD_PRELOAD`, where the launcher put it first, so that programs which the tool starts do
/// not load it.
void leave_environment() {
  const char* const others = std::strchr(std::getenv("LD_PRELOAD"), ':');
  if (others != nullptr)
    setenv("LD_PRELOAD", others + 1, 1);
  else
    unsetenv("LD_PRELOAD");
  unsetenv(pause_variable);
}

int main_after_pause(int count, char** words, char** /*environment*/) {
  waits_for_input = std::string_view(std::getenv(pause_variable)) == pause_at_input;
  leave_environment();
  close(library_number);
  // A block that has a mapping of its own is unmapped when it is freed, and a snapshot cannot undo that.
  mallopt(M_MMAP_THRESHOLD, spare_heap_bytes + (1 << 20));
  mallopt(M_TRIM_THRESHOLD, -1);
  if (waits_for_input)
    return tool_main(count, words, environ);
  pause_tool();
  return tool_main(server->word_count, server->words.data(), environ);
}

FILE* open_after_pause(const char* function, const char* path, const char* mode) {
  if (waits_for_input && path != nullptr && std::string_view(path) == "/dev/stdin") {
    waits_for_input = false;
    pause_tool();
  }
  return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, function))(path, mode);
}

} // namespace
} // namespace ravel::preload

// These functions take the place of the C library's.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

extern "C" int __libc_start_main(ravel::preload::Main main, int count, char** words, void* initializer, void* finalizer,
                                 void* loader_finalizer, void* stack_end) {
  ravel::preload::tool_main = main;
  const auto start = reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"));
  return start(ravel::preload::main_after_pause, count, words, initializer, finalizer, loader_finalizer, stack_end);
}

extern "C" ssize_t read(int file, void* bytes, size_t size) {
  if (file == STDIN_FILENO && std::exchange(ravel::preload::waits_for_input, false))
    ravel::preload::pause_tool();
  return syscall(SYS_read, file, bytes, size);
}

extern "C" FILE* fopen(const char* path, const char* mode) {
  return ravel::preload::open_after_pause("fopen", path, mode);
}

extern "C" FILE* fopen64(const char* path, const char* mode) {
  return ravel::preload::open_after_pause("fopen64", path, mode);
}

extern "C" ssize_t write(int file, const void* bytes, size_t size) {
  if (file == STDERR_FILENO && ravel::preload::server != nullptr &&
      ravel::preload::gather_errors({static_cast<const char*>(bytes), size}))
    return static_cast<ssize_t>(size);
  return syscall(SYS_write, file, bytes, size);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

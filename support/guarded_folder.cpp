#include "support/guarded_folder.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace ravel {
namespace {

[[noreturn]] void guard(int lifeline, const Path& folder) {
  // A signal that stops the parent, from the terminal or from a CI runner, must not stop the guard.
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    std::signal(number, SIG_IGN);
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
  }
  // The parent's tools are dying too, and may write a last file meanwhile.
  constexpr int tries = 20;
  constexpr useconds_t pause = 50'000;
  std::error_code status;
  for (int n = 0; n < tries && std::filesystem::remove_all(folder, status) != 0; ++n)
    usleep(pause);
  _exit(0);
}

} // namespace

Result<GuardedFolder> GuardedFolder::create() {
  RAVEL_LET(folder, TemporaryFolder::create());
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return error("cannot make a pipe: {}", std::strerror(errno));
  const Descriptor reading_end(ends[0]);
  Descriptor writing_end(ends[1]);
  const pid_t child = fork();
  if (child < 0)
    return error("cannot start a process: {}", std::strerror(errno));
  if (child == 0)
    guard(reading_end.get(), folder.path());
  return GuardedFolder(std::move(folder), std::move(writing_end), child);
}

GuardedFolder::~GuardedFolder() {
  if (guard_ == 0)
    return;
  kill(guard_, SIGKILL);
  while (waitpid(guard_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

} // namespace ravel

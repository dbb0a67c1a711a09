#include "oracles/llvm/toolchain/forked.h"

#include "support/assert.h"
#include "support/descriptor.h"

#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <expected>

namespace ravel::llvm_ir {

namespace {

/// The error is the copy's status, as `waitpid` gives it.
std::expected<std::vector<std::string>, int> run_in_copy(const std::function<std::vector<std::string>()>& work,
                                                         const itimerval& timer) {
  const Descriptor answer = Descriptor::in_memory();
  // LLVM's fatal errors call `exit`, which would print what is buffered a second time.
  std::fflush(nullptr);
  const pid_t child = fork();
  RAVEL_ASSERT(child >= 0);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setitimer(ITIMER_PROF, &timer, nullptr);
    for (const std::string& part : work())
      RAVEL_ASSERT(answer.write(std::to_string(part.size()) + ' ' + part));
    _exit(0);
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0)
    return std::unexpected(status);

  std::vector<std::string> parts;
  const std::string bytes = answer.contents();
  for (size_t at = 0; at < bytes.size(); at += parts.back().size()) {
    const size_t space = bytes.find(' ', at);
    parts.push_back(bytes.substr(space + 1, std::stoul(bytes.substr(at, space - at))));
    at = space + 1;
  }
  return parts;
}

} // namespace

std::vector<std::string> run_forked(const std::function<std::vector<std::string>()>& work) {
  itimerval timer{};
  getitimer(ITIMER_PROF, &timer);
  auto parts = run_in_copy(work, timer);
  if (parts)
    return *std::move(parts);
  const int status = parts.error();
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

std::optional<std::vector<std::string>> try_forked(const std::function<std::vector<std::string>()>& work,
                                                   uint32_t seconds) {
  auto parts = run_in_copy(work, {.it_value = {.tv_sec = seconds}});
  return parts ? std::optional(*std::move(parts)) : std::nullopt;
}

} // namespace ravel::llvm_ir

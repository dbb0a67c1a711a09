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

namespace ravel::llvm_ir {

std::vector<std::string> run_forked(const std::function<std::vector<std::string>()>& work) {
  const Descriptor answer = Descriptor::in_memory();
  itimerval timer{};
  getitimer(ITIMER_PROF, &timer);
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
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  if (status != 0)
    _exit(WEXITSTATUS(status));

  std::vector<std::string> parts;
  const std::string bytes = answer.contents();
  for (size_t at = 0; at < bytes.size(); at += parts.back().size()) {
    const size_t space = bytes.find(' ', at);
    parts.push_back(bytes.substr(space + 1, std::stoul(bytes.substr(at, space - at))));
    at = space + 1;
  }
  return parts;
}

} // namespace ravel::llvm_ir

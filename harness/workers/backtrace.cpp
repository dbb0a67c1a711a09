#include "harness/workers/backtrace.h"

#include "support/code_address.h"
#include "support/text.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

namespace ravel::harness {
namespace {

constexpr std::string_view heading = "\nStack:\n";

extern "C" void on_fatal_signal(int number) {
  std::array<void*, 40> frames;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, heading.data(), heading.size());
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
  std::raise(number);
}

} // namespace

void print_stack_on_crash() {
  // The first backtrace loads a library, which a signal handler must not do, so one is taken now.
  void* frame = nullptr;
  backtrace(&frame, 1);

  // The handler gets a stack of its own, since the crash may be an overflow.
  static std::array<char, 1 << 16> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(number, &action, nullptr);
}

std::string crashed_function(std::string_view errors) {
  const size_t start = errors.rfind(heading);
  if (start == std::string_view::npos)
    return {};
  // Each line reads `library(symbol+offset)[address]`. Only C++ symbols count, which leaves out the C library.
  for (const std::string& line : split(errors.substr(start), '\n')) {
    const size_t open = line.find("(_Z");
    if (open == std::string::npos)
      continue;
    const std::string symbol = line.substr(open + 1, line.find('+', open) - open - 1);
    char* demangled = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
    const std::string function = demangled != nullptr ? demangled : symbol;
    std::free(demangled);
    return function.substr(0, function.find_first_of("(<"));
  }
  for (const std::string& line : split(errors.substr(start), '\n')) {
    const size_t open = line.find("(+0x");
    const std::string file = line.substr(line.rfind('/', open) + 1);
    if (open != std::string::npos && file.contains(".so") && !file.starts_with("libc.so"))
      return fmt::format("{}.so{}", file.substr(0, file.find(".so")),
                         line.substr(open + 1, line.find(')', open) - open - 1));
  }
  return {};
}

std::string crashed_program_function(std::string_view errors) {
  const size_t start = errors.rfind(heading);
  // The frames before the C library's first are the handler's.
  const size_t below = start == std::string_view::npos ? start : errors.find("/libc.so", start);
  Dl_info program{};
  if (below == std::string_view::npos || dladdr(heading.data(), &program) == 0)
    return {};
  char* const base = static_cast<char*>(program.dli_fbase);
  for (const std::string& line : split(errors.substr(below), '\n'))
    if (const size_t open = line.find("(+0x"); open != std::string::npos && !line.contains(".so")) {
      const auto offset = function_offset(base + std::strtoull(&line[open + 2], nullptr, 16));
      return offset ? fmt::format("program+{:#x}", *offset) : "";
    }
  return {};
}

} // namespace ravel::harness

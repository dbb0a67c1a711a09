#include "support/paused_tool.h"

#include "support/preload/protocol.h"

#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>

// The program carries the library's file, so that it works wherever it is copied or installed.
asm(".pushsection .rodata\n"
    "ravel_preload_start: .incbin \"" RAVEL_PRELOAD_FILE "\"\n"
    "ravel_preload_end:\n"
    ".popsection");
extern "C" const char ravel_preload_start[];
extern "C" const char ravel_preload_end[];

namespace ravel {
namespace {

/// A program that is paused at `main` is started with this. Should it read its arguments in some other way than from
/// `main`'s parameters, it then fails rather than do the wrong work.
constexpr const char* unknown_flag = "--paused-by-ravel";

bool is_elf_file(const std::string& path) {
  std::array<char, 4> magic{};
  std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
  return std::string_view(magic.data(), magic.size()) == "\177ELF";
}

std::optional<preload::Reply> receive(const Descriptor& socket) {
  preload::Reply reply{};
  return recv(socket.get(), &reply, sizeof reply, 0) == sizeof reply ? std::optional(reply) : std::nullopt;
}

} // namespace

std::unique_ptr<PausedTool> PausedTool::start(const Command& command, Pause pause,
                                              std::vector<std::string> environment) {
  const std::string& program = command.words[0];
  std::array<int, 2> ends{};
  if (!is_elf_file(program) || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return nullptr;
  std::unique_ptr<PausedTool> tool(new PausedTool(ends[0]));

  const char* const others = std::getenv("LD_PRELOAD");
  environment.push_back(
      fmt::format("LD_PRELOAD=/proc/self/fd/{}{}{}", preload::library_number, others ? ":" : "", others ? others : ""));
  environment.push_back(fmt::format("{}={}", preload::pause_variable,
                                    pause == Pause::AtMain ? preload::pause_at_main : preload::pause_at_input));
  {
    // This process must close its copy of the tool's end, or it would not see the tool go.
    const Descriptor tools_end(ends[1]);
    const Descriptor library = Descriptor::in_memory();
    if (!library.write({ravel_preload_start, ravel_preload_end}))
      return nullptr;
    const auto started =
        start_child(pause == Pause::AtMain ? std::vector<std::string>{program, unknown_flag} : command.words,
                    tool->streams_, {std::nullopt, environment, std::array{tools_end.get(), library.get()}});
    if (!started)
      return nullptr;
    tool->process_ = *started;
  }
  const auto greeting =
      wait_to_read(tool->socket_, tool->process_, command) == Waited::Ready ? receive(tool->socket_) : std::nullopt;
  // What a tool prints before it pauses would be missing from every run, so such a tool is not used.
  tool->goes_on_ = greeting && greeting->goes_on && tool->streams_.output.contents().empty() &&
                   tool->streams_.errors.contents().empty();
  return tool->goes_on_ ? std::move(tool) : nullptr;
}

PausedTool::~PausedTool() {
  if (process_ != 0)
    end_child(process_);
  // Now that the tool has been waited for, the kernel counts its runs too.
  add_cpu_seconds(-cpu_seconds_);
}

std::optional<Finished> PausedTool::run(const Command& command) {
  std::string packet(reinterpret_cast<const char*>(&command.cpu_seconds), offsetof(preload::Request, words));
  for (const std::string& word : command.words)
    packet.append(word).push_back('\0');
  if (packet.size() > sizeof(preload::Request) || !streams_.prepare(command))
    return std::nullopt;

  goes_on_ = false;
  if (send(socket_.get(), packet.data(), packet.size(), MSG_NOSIGNAL) < 0)
    return std::nullopt;
  if (const Waited waited = wait_to_read(socket_, process_, command); waited != Waited::Ready)
    return finished_as({.status = SIGKILL}, waited, command, streams_);
  const auto reply = receive(socket_);
  if (!reply)
    return std::nullopt;
  goes_on_ = reply->goes_on;
  cpu_seconds_ += reply->cpu_seconds;
  add_cpu_seconds(reply->cpu_seconds);
  return finished_as({reply->status, reply->cpu_seconds}, Waited::Ready, command, streams_);
}

} // namespace ravel

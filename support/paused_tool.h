#pragma once

#include "support/child.h"

#include <memory>

namespace ravel {

/// A program that has started up and waits, with the library of `support/preload/` inside it.
class PausedTool {
public:
  enum class Pause : uint8_t {
    /// Pauses before `main`. The tool can then run any command line of that program.
    AtMain,
    /// Pauses at the first read of its input. The tool can then run only the same command line again, on any input, but
    /// the work that it does before it reads is saved too.
    AtInput,
  };

  /// Starts the program and pauses it. Returns null if the program cannot be paused there: a script, a static program,
  /// or one under a sanitizer.
  static std::unique_ptr<PausedTool> start(const Command& command, Pause pause, std::vector<std::string> environment);
  ~PausedTool();

  /// Returns nothing if the command could not be run here, which says nothing about the program.
  std::optional<Finished> run(const Command& command);
  /// Whether the tool can run another command.
  bool goes_on() const { return goes_on_; }

private:
  explicit PausedTool(int socket) : socket_(socket) {}

  Streams streams_;
  Descriptor socket_;
  pid_t process_ = 0;
  bool goes_on_ = false;
  /// The CPU time of all its runs so far.
  double cpu_seconds_ = 0;
};

/// Whether a `Launcher::Afresh` lives, so that no paused tool may be used.
bool loads_afresh();

} // namespace ravel

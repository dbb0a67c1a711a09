#pragma once

#include "support/child.h"

#include <memory>

namespace ravel {

/// A program that has started up and waits, with the library of `support/preload/` inside it.
class PausedTool {
public:
  enum class Pause : uint8_t {
    /// It then runs any command of that program.
    AtMain,
    /// It then runs only the same words again, on any input. That also saves what it does before it reads.
    AtInput,
  };

  /// Null if the program cannot be paused there: a script, a static program, or one under a sanitizer.
  static std::unique_ptr<PausedTool> start(const Command& command, Pause pause, std::vector<std::string> environment);
  ~PausedTool();

  /// Nothing if the command could not be run here, which says nothing about the program.
  std::optional<Finished> run(const Command& command);
  /// Whether it can run another command.
  bool goes_on() const { return goes_on_; }

private:
  explicit PausedTool(int socket) : socket_(socket) {}

  Streams streams_;
  Descriptor socket_;
  pid_t process_ = 0;
  bool goes_on_ = false;
  /// Of all its runs so far.
  double cpu_seconds_ = 0;
};

/// Whether a `Launcher::Afresh` lives, so that no paused tool may be used.
bool loads_afresh();

} // namespace ravel

#pragma once

#include "support/process.h"

#include <list>
#include <map>
#include <memory>

namespace ravel {

class PausedTool;

/// Runs the programs of a user's build many times over, and pays for loading each only once.
///
/// The results are those of `run_command`, which it falls back on for a program that cannot be paused, such as a shell
/// wrapper. A program must be named by its path. A launcher must not be used on both sides of a `fork`.
class Launcher {
public:
  /// Each entry is `NAME=VALUE`. The first list is added to the environment of every program, and the second only to
  /// that of a paused one.
  explicit Launcher(std::vector<std::string> environment = {}, std::vector<std::string> when_paused = {});
  ~Launcher();

  Result<Finished> run(const Command& command);

  /// While one of these lives, every launcher loads each program afresh. That is how a failure is confirmed, so that no
  /// finding rests on a paused tool alone.
  class Afresh {
  public:
    Afresh();
    Afresh(const Afresh&) = delete;
    ~Afresh();
  };

private:
  struct Slot {
    std::unique_ptr<PausedTool> tool;
    /// Pausing the program has failed, and will not be tried again.
    bool refused = false;
    /// A command has succeeded in the paused tool, so later failures there are the program's own.
    bool trusted = false;
  };
  /// A command line that was run lately.
  struct Recent {
    std::vector<std::string> words;
    uint32_t runs = 0;
    Slot slot;
  };

  Recent& note(const Command& command);

  std::vector<std::string> environment_;
  std::vector<std::string> paused_environment_;
  /// The tools that are paused at `main`, by the program's path.
  std::map<std::string, Slot> programs_;
  /// The most recent command comes first.
  std::list<Recent> recent_;
};

} // namespace ravel

#pragma once

// The steps of running a program, which `run_command` and `Launcher` share.

#include "support/descriptor.h"
#include "support/process.h"

#include <sys/types.h>

#include <optional>
#include <span>

namespace ravel {

struct Streams {
  Descriptor input = Descriptor::in_memory();
  Descriptor output = Descriptor::in_memory();
  Descriptor errors = Descriptor::in_memory();

  /// Gives them the command's input, and empties the outputs.
  Result<> prepare(const Command& command) const;
};

struct ChildOptions {
  std::optional<uint32_t> cpu_seconds;
  /// Each is `NAME=VALUE`, and takes the place of this process's variable of that name.
  std::span<const std::string> environment;
  /// The child gets these as its descriptors 3, 4 and so on.
  std::span<const int> descriptors;
};

/// The child leads a process group, and dies with this thread.
Result<pid_t> start_child(std::span<const std::string> words, const Streams& streams, const ChildOptions& options);

struct Ending {
  /// As `wait` gives it.
  int status = 0;
  double cpu_seconds = 0;
};
/// Kills what is left of the child's group, and waits for the child. One that has already ended keeps its status.
Ending end_child(pid_t child);

enum class Waited : uint8_t { Ready, Stalled, OutOfTime };
/// Waits until there is something to read. A command that is cancelled is out of time.
Waited wait_to_read(const Descriptor& descriptor, pid_t child, const Command& command);

Finished finished_as(const Ending& ending, Waited waited, const Command& command, const Streams& streams);

/// Corrects `cpu_seconds` for time that the kernel has not yet counted for this process, or has now counted again.
void add_cpu_seconds(double seconds);
double added_cpu_seconds();

} // namespace ravel

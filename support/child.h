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

  /// Puts the command's input in `input`, and empties the two outputs.
  Result<> prepare(const Command& command) const;
};

struct ChildOptions {
  std::optional<uint32_t> cpu_seconds;
  /// Each entry is `NAME=VALUE`, and takes the place of this process's variable of that name.
  std::span<const std::string> environment;
  /// The child gets these as its descriptors 3, 4 and so on.
  std::span<const int> descriptors;
};

/// Starts a program. The child leads a process group of its own, and is killed when this thread ends.
Result<pid_t> start_child(std::span<const std::string> words, const Streams& streams, const ChildOptions& options);

struct Ending {
  /// The status in the form that `wait` gives.
  int status = 0;
  double cpu_seconds = 0;
};
/// Kills what is left of the child's group, and waits for the child. A child that has already ended keeps its status.
Ending end_child(pid_t child);

enum class Waited : uint8_t { Ready, Stalled, OutOfTime };
/// Waits until there is something to read, or the child stalls or runs out of time. A command that is cancelled counts
/// as out of time.
Waited wait_to_read(const Descriptor& descriptor, pid_t child, const Command& command);

Finished finished_as(const Ending& ending, Waited waited, const Command& command, const Streams& streams);

/// Adds to what `cpu_seconds` reports. The kernel counts a child's time only once the child has been waited for, so the
/// runs of a paused tool are added here, and taken off again when the tool ends.
void add_cpu_seconds(double seconds);
double added_cpu_seconds();

} // namespace ravel

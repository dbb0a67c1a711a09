#pragma once

#include "support/result.h"

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ravel {

struct Command {
  /// The program, looked up in PATH unless it has a slash, then its arguments. No shell reads them.
  std::vector<std::string> words;
  std::string input;
  /// The limit is on CPU time, so that a slow machine does not look like a hang. The program may also spend this long
  /// only waiting, unless `limit_waiting` has set another limit.
  uint32_t cpu_seconds = 20;
  /// If given, this function is called at least once a second. Once it returns true, the program is stopped as if it
  /// were out of time.
  bool (*cancelled)() = nullptr;
};

struct Finished {
  enum class End : uint8_t { Exited, Signalled, TimedOut };
  End end = End::Exited;
  /// The exit status or the signal's number.
  int code = 0;
  std::string output;
  std::string errors;
  /// Whether the program timed out while it only waited, and not while it worked.
  bool stalled = false;

  bool succeeded() const { return end == End::Exited && code == 0; }
};

/// Runs a program to its end. It is an error only if the program could not be started. Each entry of
/// `environment` is `NAME=VALUE`, and is added to this process's own.
Result<Finished> run_command(const Command& command, std::span<const std::string> environment = {});

/// Sets how long each program that this process runs from now on may only wait. Once one has stalled, the rest get a
/// tenth of that until the next call, since the search for a blame meets the same stall many times.
void limit_waiting(double seconds);
/// From now on, the flag is true while this process waits for a program, and so keeps watch over it.
void publish_waiting_to(std::atomic<bool>* flag);

/// CPU time used by this process, all its threads, and the programs that it has run.
double cpu_seconds();
/// Seconds on a clock that never goes back.
double wall_seconds();

} // namespace ravel

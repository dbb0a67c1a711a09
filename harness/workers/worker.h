#pragma once

#include "harness/workers/serve.h"
#include "oracles/activity.h"
#include "support/files.h"

#include <sys/types.h>

namespace ravel::harness {

/// One worker process, as its parent sees it. It is a fork of the parent, whose other threads must all be parked. A
/// worker never outlives its parent, and takes no signal from the terminal.
class Worker {
public:
  Worker(const Service& service, TemporaryFolder scratch);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  const Descriptor& socket() const { return *socket_; }
  pid_t process() const { return process_; }
  /// Whether the worker is waiting for a program of its own, whose stall it will report itself.
  bool waits_for_tool() const { return shared_->waits_for_tool; }
  bool runs_target() const { return shared_->activity.owner == oracles::Owner::Target; }
  size_t resident_megabytes() const;
  /// The most memory that any one process holds, of the worker and the programs that it has started. A sum would count
  /// the libraries that they share many times.
  size_t largest_megabytes() const;

  enum class Cause : uint8_t { ItsOwn, OutOfTime, Stalled, OutOfMemory };
  /// Ends the process, and says what that means for the case that it was on.
  Reply autopsy(Cause cause);

private:
  /// This lies in memory that both processes see.
  struct Shared {
    oracles::ActivityRecord activity;
    std::atomic<bool> waits_for_tool;
  };

  /// Ends the worker and the programs that it has started. Returns the wait status.
  int end();

  TemporaryFolder scratch_;
  Descriptor errors_ = Descriptor::in_memory();
  std::optional<Descriptor> socket_;
  Shared* shared_;
  pid_t process_ = 0;
};

} // namespace ravel::harness

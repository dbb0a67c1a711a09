#pragma once

#include "harness/workers/serve.h"
#include "oracles/activity.h"
#include "support/files.h"

#include <sys/types.h>

namespace ravel::harness {

/// One worker process, as its parent sees it. The parent must have a single thread, since the worker is a fork of it.
/// A worker never outlives its parent, and takes no signal from the terminal.
class Worker {
public:
  Worker(const Service& service, TemporaryFolder scratch);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  const Descriptor& socket() const { return *socket_; }
  size_t resident_megabytes() const;

  enum class Cause : uint8_t { ItsOwn, OutOfTime, OutOfMemory };
  /// Ends the process, and says what that means for the case that it was on.
  Reply autopsy(Cause cause);

private:
  /// Returns the wait status.
  int end();

  TemporaryFolder scratch_;
  Descriptor errors_ = Descriptor::in_memory();
  std::optional<Descriptor> socket_;
  oracles::ActivityRecord* activity_;
  pid_t process_ = 0;
};

} // namespace ravel::harness

#pragma once

#include "support/descriptor.h"
#include "support/files.h"

#include <sys/types.h>

namespace ravel {

/// A temporary folder that is removed even if this process is killed. A small process of its own waits for that, and
/// since it is a fork, this process must have a single thread.
class GuardedFolder {
public:
  static Result<GuardedFolder> create();
  GuardedFolder(GuardedFolder&& other) noexcept
      : folder_(std::move(other.folder_)), lifeline_(std::move(other.lifeline_)),
        guard_(std::exchange(other.guard_, 0)) {}
  ~GuardedFolder();

  const Path& path() const { return folder_.path(); }

private:
  GuardedFolder(TemporaryFolder folder, Descriptor lifeline, pid_t guard)
      : folder_(std::move(folder)), lifeline_(std::move(lifeline)), guard_(guard) {}

  TemporaryFolder folder_;
  /// The writing end of a pipe, which the guard sees close when this process ends.
  Descriptor lifeline_;
  pid_t guard_;
};

} // namespace ravel

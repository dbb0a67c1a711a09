#pragma once

#include "harness/campaign/ledger.h"
#include "support/descriptor.h"

namespace ravel::harness {

/// A run's folder, which this process alone writes to for as long as the object lives.
class RunFolder {
public:
  /// Locks the folder, and creates it if need be. Refuses one that is in use, or that holds something other than a run.
  static Result<RunFolder> claim(const Path& path);

  const Path& path() const { return path_; }
  /// The ledger that an earlier command left in the folder, if there is one.
  const std::optional<Ledger>& earlier() const { return earlier_; }

private:
  RunFolder(Path path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  Descriptor lock_;
  std::optional<Ledger> earlier_;
};

} // namespace ravel::harness

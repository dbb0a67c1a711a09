#pragma once

#include "harness/report/report.h"
#include "support/descriptor.h"

namespace ravel::harness::report {

/// A report's folder, which this process alone writes to for as long as the object lives.
class ReportFolder {
public:
  /// Creates the folder if need be. Refuses a folder that is in use, or that holds something other than a report.
  static Result<ReportFolder> claim(const Path& path);

  /// Replaces the earlier report, which the new one may draw on, and leaves any other file alone. A folder that has a
  /// `report.json` has all the rest.
  Result<> write(const Report& report) const;

private:
  ReportFolder(Path path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  Descriptor lock_;
};

} // namespace ravel::harness::report

#include "harness/conformance/out_folder.h"

#include "harness/conformance/results.h"
#include "support/user_files.h"

namespace ravel::harness::conformance {

Result<Descriptor> claim_folder(const Path& folder) {
  RAVEL_LET(lock, lock_folder(folder));
  std::error_code status;
  for (const char* others : {"summary.json", "report.json"})
    if (std::filesystem::exists(folder / others, status))
      return error("{}: the folder holds a campaign or a report; choose another --out", folder.string());
  if (holds_results(folder)) {
    RAVEL_TRY(read(folder));
    RAVEL_TRY(write({}, folder));
    for (const char* part : {"findings", "internal"})
      if (std::filesystem::remove_all(folder / part, status); status)
        return error("{}: cannot remove: {}", (folder / part).string(), status.message());
  } else if (!is_unused_folder(folder, results_file)) {
    return error("{}: the folder is not empty and holds no conformance run; choose another --out", folder.string());
  }
  return std::move(lock);
}

Result<> mark_as_superseded(const Path& folder, const std::string& problem) {
  if (std::error_code status; !holds_results(folder) || std::filesystem::exists(folder / "report.json", status))
    return {};
  const Result<Descriptor> lock = lock_folder(folder);
  if (!lock)
    return std::unexpected(lock.error());
  RAVEL_LET(results, read(folder));
  results.problems.push_back(problem);
  return write(results, folder);
}

} // namespace ravel::harness::conformance

#include "harness/conformance/out_folder.h"

#include "harness/conformance/results.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>

namespace ravel::harness::conformance {

Result<Descriptor> claim_folder(const Path& folder) {
  RAVEL_TRY(make_folders(folder));
  const int opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0)
    return error("{}: cannot open the folder: {}", folder.string(), std::strerror(errno));
  Descriptor lock(opened);
  if (flock(opened, LOCK_EX | LOCK_NB) != 0)
    return error("{}: another ravel is using this folder; wait for it, or choose another --out", folder.string());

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
    return lock;
  }
  // A run that was killed while it wrote its first results has left only a part of them.
  for (const auto& entry : std::filesystem::directory_iterator(folder, status))
    if (const std::string name = entry.path().filename().string();
        !name.starts_with(results_file) || !name.ends_with(".partial"))
      return error("{}: the folder is not empty and holds no conformance run; choose another --out", folder.string());
  return lock;
}

} // namespace ravel::harness::conformance

#include "harness/campaign/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>

namespace ravel::harness {

Result<RunFolder> RunFolder::claim(const Path& path) {
  RAVEL_TRY(make_folders(path));
  const int opened = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0)
    return error("{}: cannot open the folder: {}", path.string(), std::strerror(errno));
  RunFolder folder(path, Descriptor(opened));
  if (flock(opened, LOCK_EX | LOCK_NB) != 0)
    return error("{}: another ravel is using this folder; wait for it, or choose another --out", path.string());

  std::error_code status;
  if (std::filesystem::exists(path / "summary.json", status)) {
    RAVEL_LET(ledger, read_ledger(path));
    folder.earlier_ = std::move(ledger);
    return folder;
  }
  // A run that was killed while it wrote its first summary has left only a partial one.
  for (const auto& entry : std::filesystem::directory_iterator(path, status))
    if (const std::string name = entry.path().filename().string();
        !name.starts_with("summary.json.") || !name.ends_with(".partial"))
      return error("{}: the folder is not empty and holds no run; choose another --out", path.string());
  return folder;
}

Path unused_path(std::string_view stem) {
  Path path = stem;
  std::error_code status;
  for (int number = 2; std::filesystem::exists(path, status); ++number)
    path = fmt::format("{}-{}", stem, number);
  return path;
}

} // namespace ravel::harness

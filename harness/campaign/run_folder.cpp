#include "harness/campaign/run_folder.h"

#include "support/user_files.h"

namespace ravel::harness {

Result<RunFolder> RunFolder::claim(const Path& path) {
  RAVEL_LET(lock, lock_folder(path));
  RunFolder folder(path, std::move(lock));
  if (std::error_code status; std::filesystem::exists(path / "summary.json", status)) {
    RAVEL_LET(ledger, read_ledger(path));
    folder.earlier_ = std::move(ledger);
  } else if (!is_unused_folder(path, "summary.json")) {
    return error("{}: the folder is not empty and holds no run; choose another --out", path.string());
  }
  return folder;
}

} // namespace ravel::harness

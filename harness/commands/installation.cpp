#include "harness/commands/installation.h"

namespace ravel::harness {

Path home_folder() {
  const Path installed = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/ravel";
  std::error_code status;
  // If neither folder exists, the error that follows should name a place on this machine, and not on the one that built
  // it.
  const bool from_checkout = !exists(installed / "corpus", status) && exists(Path(RAVEL_SOURCE_FOLDER), status);
  return from_checkout ? Path(RAVEL_SOURCE_FOLDER) : installed;
}

} // namespace ravel::harness

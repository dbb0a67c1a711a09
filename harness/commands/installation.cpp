#include "harness/commands/installation.h"

namespace ravel::harness {

Path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

Path home_folder() {
  const Path installed = own_program().parent_path().parent_path() / "share/ravel";
  std::error_code status;
  return std::filesystem::exists(installed / "corpus", status) ? installed : Path(RAVEL_SOURCE_FOLDER);
}

} // namespace ravel::harness

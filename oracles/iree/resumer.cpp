#include "oracles/iree/resumer.h"

#include "support/process.h"
#include "support/text.h"

namespace ravel::iree {

std::string_view resumer_source() {
  return
#include <resumer.inc>
      ;
}

std::vector<std::string> resumer_build_command(const Path& library) {
  return {"cc", "-shared", "-fPIC", "-xc", "-", "-o", library};
}

Result<std::string> build_resumer() {
  RAVEL_LET(folder, TemporaryFolder::create());
  const Path library = folder.path() / "resumer.so";
  RAVEL_LET(finished, run_command({resumer_build_command(library), std::string(resumer_source())}));
  if (!finished.succeeded())
    return error("cc failed: {}", first_line(finished.errors));
  return read_file(library);
}

std::vector<std::string> resumer_arguments(const Path& library, std::string_view function) {
  return {fmt::format("--module={}@?export=ravel.{}", library.string(), function), "--function=run"};
}

} // namespace ravel::iree

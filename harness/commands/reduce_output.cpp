#include "harness/commands/reduce_output.h"

#include "harness/findings/finding_json.h"
#include "support/user_files.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace ravel::harness {

Result<> check_destination(const Path& folder) {
  if (std::error_code status; std::filesystem::exists(folder, status) && !is_unused_folder(folder))
    return error("{}: already exists and is not an empty folder; choose another --out", folder.string());
  return {};
}

Result<Destination> claim_destination(const Path& out, std::string_view stem) {
  RAVEL_LET(folder, out.empty() ? make_numbered_folder(stem) : out);
  RAVEL_LET(lock, lock_folder(folder));
  RAVEL_TRY(check_destination(folder));
  if (access(folder.c_str(), W_OK) != 0)
    return error("{}: cannot write: {}", folder.string(), std::strerror(errno));
  return Destination{std::move(folder), std::move(lock)};
}

void print_finding_json(const Finding& finding, const Path& folder) {
  Json result = finding;
  result.update({{"format", results_format_version}, {"path", folder.string()}});
  fmt::print("{}", json_text(result));
}

} // namespace ravel::harness

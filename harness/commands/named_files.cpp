#include "harness/commands/named_files.h"

#include "harness/commands/loaded.h"

#include <set>

namespace ravel::harness {
namespace {

namespace fs = std::filesystem;

bool is_finding(const Path& folder) {
  std::error_code unreadable;
  return exists(folder / "finding.json", unreadable);
}

/// Whether a folder's search takes this file. MLIR is left out, since Ravel can check it only if it is one of Ravel's
/// own reproducers.
bool is_checked(const Path& file) {
  return named_format(file).value_or(oracles::Format::Mlir) != oracles::Format::Mlir;
}

void search(const Path& folder, NamedFiles& found) {
  std::set<Path> files;
  std::error_code status;
  for (fs::recursive_directory_iterator entry(folder, status), end; !status && entry != end; entry.increment(status)) {
    const Path& path = entry->path();
    std::error_code broken_link;
    const bool is_folder = is_directory(entry->symlink_status(broken_link));
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_folder ? is_finding(path) : is_checked(path) && is_regular_file(entry->symlink_status(broken_link))) {
      files.insert(path);
      entry.disable_recursion_pending();
    } else if (!is_folder) {
      ++found.passed_over[lower_extension(path)];
    }
  }
  if (status)
    found.errors.push_back({fmt::format("{}: {}", folder.string(), status.message())});
  else if (files.empty())
    found.errors.push_back(
        {fmt::format("{}: the folder has no finding, and no file that Ravel takes", folder.string())});
  found.files.insert(found.files.end(), files.begin(), files.end());
}

} // namespace

NamedFiles find_named_files(std::span<const std::string> names) {
  NamedFiles found;
  for (const std::string& name : names) {
    if (std::error_code status; fs::is_directory(name, status) && !is_finding(name))
      search(name, found);
    else
      found.files.push_back(name);
  }
  return found;
}

} // namespace ravel::harness

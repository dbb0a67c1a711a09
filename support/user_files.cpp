#include "support/user_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

namespace ravel {
namespace {

namespace fs = std::filesystem;

/// Waits for the lock of the file that the path names, which it creates if need be.
Result<Descriptor> lock_file(const Path& path) {
  for (;;) {
    const int opened = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (opened < 0)
      return error("{}: cannot write: {}", path.string(), std::strerror(errno));
    Descriptor lock(opened);
    struct stat held{};
    if (flock(opened, LOCK_EX) != 0 || fstat(opened, &held) != 0)
      return error("{}: cannot lock: {}", path.string(), std::strerror(errno));
    // Whoever held the lock before has probably put a new file in this one's place.
    if (struct stat named{}; stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino)
      return lock;
  }
}

} // namespace

bool holds_other_bytes(const Path& path, std::string_view bytes) {
  std::error_code absent;
  return !is_stream(path) && fs::is_regular_file(path, absent) && !fs::is_empty(path, absent) &&
         read_file(path) != bytes;
}

Result<> write_output(const Path& path, std::string_view bytes, bool force) {
  if (!force && holds_other_bytes(path, bytes))
    return error("{}: already exists and holds something else; choose another name, or replace it with --force",
                 path.string());
  return write_file(path, bytes);
}

Result<> update_file(const Path& path, const std::function<Result<std::string>(const std::string&)>& change) {
  const Result<Descriptor> lock = lock_file(path);
  if (!lock)
    return std::unexpected(lock.error());
  RAVEL_LET(old_text, read_file(path));
  RAVEL_LET(new_text, change(old_text));
  return new_text == old_text ? Result<>() : write_file(path, new_text);
}

Result<Descriptor> lock_folder(const Path& folder) {
  RAVEL_TRY(make_folders(folder));
  const int opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0)
    return error("{}: cannot open the folder: {}", folder.string(), std::strerror(errno));
  Descriptor lock(opened);
  if (flock(opened, LOCK_EX | LOCK_NB) != 0)
    return error("{}: another ravel is using this folder; wait for it, or choose another --out", folder.string());
  return lock;
}

bool is_unused_folder(const Path& folder, std::string_view own_file) {
  std::error_code status;
  const fs::directory_iterator entries(folder, status);
  return !status && std::all_of(begin(entries), end(entries), [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename().string();
    return name == "lost+found" || (!own_file.empty() && name.starts_with(own_file) && name.ends_with(".partial"));
  });
}

Result<Path> make_numbered_folder(std::string_view stem) {
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? std::string(stem) : fmt::format("{}-{}", stem, number);
    if (mkdir(name.c_str(), ACCESSPERMS) == 0)
      return name;
    if (errno != EEXIST)
      return error("{}: cannot create the folder: {}", name, std::strerror(errno));
  }
}

Result<std::set<Path>> files_ending_in(const Path& folder, std::string_view extension) {
  std::set<Path> files;
  std::error_code status;
  // The folders above the current entry. They are kept because a link may lead back to one of them.
  std::vector<Path> above{fs::canonical(folder, status)};
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, status), end;
       !status && entry != end; entry.increment(status)) {
    std::error_code broken_link;
    if (!entry->is_directory(broken_link)) {
      if (lower_extension(entry->path()) == extension)
        files.insert(entry->path());
      continue;
    }
    above.resize(entry.depth() + 1);
    above.push_back(fs::canonical(entry->path(), broken_link));
    if (std::ranges::count(above, above.back()) > 1)
      entry.disable_recursion_pending();
  }
  if (status)
    return error("{}: {}", folder.string(), status.message());
  if (files.empty())
    return error("{}: the folder has no {} file", folder.string(), extension);
  return files;
}

} // namespace ravel

#include "support/files.h"

#include "support/text.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <tuple>

namespace ravel {
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

std::unexpected<Error> failure(const Path& path, std::string_view action) {
  return error("{}: cannot {}: {}", path.string(), action, std::strerror(errno));
}

std::unexpected<Error> too_large(const Path& path) {
  return error("{}: larger than the limit of {} MiB", path.string(), max_file_bytes >> 20);
}

bool write_bytes(const File& file, std::string_view bytes) {
  return (bytes.empty() || std::fwrite(std::to_address(bytes.begin()), bytes.size(), 1, file.get()) == 1) &&
         std::fflush(file.get()) == 0;
}

bool is_descriptor(const Path& path) {
  return path.native().starts_with("/proc/") || path.native().starts_with("/dev/fd/");
}

/// Follows symbolic links to the path that they end at, which need not exist yet.
Path link_target(Path path) {
  constexpr int most_links = 40;
  std::error_code status;
  for (int n = 0; n < most_links && !is_descriptor(path) && std::filesystem::is_symlink(path, status); ++n)
    path = path.parent_path() / std::filesystem::read_symlink(path, status);
  return path;
}

} // namespace

Result<std::string> read_file(const Path& path) {
  std::error_code no_size;
  if (std::filesystem::file_size(path, no_size) > max_file_bytes && !no_size)
    return too_large(path);
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file)
    return failure(path, "read");
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    bytes.append(buffer.data(), count);
    if (bytes.size() > max_file_bytes)
      return too_large(path);
  }
  if (std::ferror(file.get()) != 0)
    return failure(path, "read");
  return bytes;
}

Result<> write_file(const Path& path, std::string_view bytes) {
  if (is_stream(path)) {
    const File stream(std::fopen(path.c_str(), "abe"));
    return stream && write_bytes(stream, bytes) ? Result<>() : failure(path, "write");
  }
  const Path target = link_target(path);
  struct stat old{};
  const bool replaces = stat(target.c_str(), &old) == 0;
  if (replaces && access(target.c_str(), W_OK) != 0)
    return failure(path, "write");

  const Path partial = fmt::format("{}.{}.partial", target.string(), getpid());
  const File file(std::fopen(partial.c_str(), "wbe"));
  if (!file)
    return failure(path, "write");
  if (replaces) {
    // Only the superuser may give a file away, and some file systems have no modes, so either may fail.
    std::ignore = fchown(fileno(file.get()), old.st_uid, old.st_gid);
    fchmod(fileno(file.get()), old.st_mode & ALLPERMS);
  }
  if (write_bytes(file, bytes) && std::rename(partial.c_str(), target.c_str()) == 0)
    return {};
  auto failed = failure(path, "write");
  std::remove(partial.c_str());
  return failed;
}

bool is_file(const Path& path) {
  std::error_code unreadable;
  return is_regular_file(path, unreadable);
}

bool is_stream(const Path& path) {
  std::error_code absent;
  return std::filesystem::is_other(path, absent) || is_descriptor(link_target(path));
}

std::string lower_extension(const Path& path) { return lower_case(path.extension().string()); }

bool is_nearly_full(const Path& folder) {
  constexpr uint64_t least_bytes = 1 << 20;
  constexpr uint64_t least_files = 16;
  struct statvfs room{};
  // A file system with no fixed size gives totals of zero.
  return statvfs(folder.c_str(), &room) == 0 && ((room.f_blocks > 0 && room.f_bavail * room.f_frsize < least_bytes) ||
                                                 (room.f_files > 0 && room.f_favail < least_files));
}

Result<> make_folders(const Path& path) {
  std::error_code status;
  std::filesystem::create_directories(path, status);
  if (status)
    return error("{}: cannot create the folder: {}", path.string(), status.message());
  return {};
}

Result<TemporaryFolder> TemporaryFolder::create() {
  std::error_code status;
  const Path parent = std::filesystem::temp_directory_path(status);
  if (status)
    return error("no folder for temporary files: {}; set TMPDIR", status.message());
  return create_in(parent);
}

Result<TemporaryFolder> TemporaryFolder::create_in(const Path& parent) {
  std::string name = (parent / "ravel-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr)
    return failure(name, "create a temporary folder");
  return TemporaryFolder(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty())
    std::filesystem::remove_all(path_, ignored);
}

} // namespace ravel

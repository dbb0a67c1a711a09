#include "support/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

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
  const Path partial = fmt::format("{}.{}.partial", path.string(), getpid());
  const File file(std::fopen(partial.c_str(), "wbe"));
  if (!file)
    return failure(path, "write");
  const bool written = bytes.empty() || std::fwrite(std::to_address(bytes.begin()), bytes.size(), 1, file.get()) == 1;
  if (written && std::fflush(file.get()) == 0 && std::rename(partial.c_str(), path.c_str()) == 0)
    return {};
  auto failed = failure(path, "write");
  std::remove(partial.c_str());
  return failed;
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
  std::string name = (std::filesystem::temp_directory_path(status) / "ravel-XXXXXX").string();
  if (status)
    return error("no folder for temporary files: {}; set TMPDIR", status.message());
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

#pragma once

#include "support/result.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace ravel {

using Path = std::filesystem::path;

/// `read_file` refuses a larger file without reading it.
constexpr size_t max_file_bytes = size_t{256} << 20;

Result<std::string> read_file(const Path& path);
/// Leaves the whole new file or the old one, never a part. A symbolic link is followed, and a file that is replaced
/// keeps its mode and owner. A stream is written to in place.
Result<> write_file(const Path& path, std::string_view bytes);
Result<> make_folders(const Path& path);
/// Whether a regular file is there. One that cannot be looked at counts as absent.
bool is_file(const Path& path);

/// Whether the path is a device, a pipe or an open descriptor, as `/dev/stdout` is, and so has no contents to lose.
bool is_stream(const Path& path);
/// The file's extension in lower case, with its dot, as in `.rvl`.
std::string lower_extension(const Path& path);
/// Whether the file system that holds the folder has too little room left for a compiler's files.
bool is_nearly_full(const Path& folder);

/// A new empty folder, removed with its contents on destruction.
class TemporaryFolder {
public:
  static Result<TemporaryFolder> create();
  static Result<TemporaryFolder> create_in(const Path& parent);
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder();

  const Path& path() const { return path_; }

private:
  explicit TemporaryFolder(Path path) : path_(std::move(path)) {}
  Path path_;
};

} // namespace ravel

#pragma once

#include "support/result.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace ravel {

using Path = std::filesystem::path;

/// Larger files are refused unread.
constexpr size_t max_file_bytes = size_t{256} << 20;

Result<std::string> read_file(const Path& path);
/// Leaves the whole new file or the old one, never a part.
Result<> write_file(const Path& path, std::string_view bytes);
Result<> make_folders(const Path& path);

/// A new empty folder, removed with its contents on destruction.
class TemporaryFolder {
public:
  static Result<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder();

  const Path& path() const { return path_; }

private:
  explicit TemporaryFolder(Path path) : path_(std::move(path)) {}
  Path path_;
};

} // namespace ravel

#pragma once

#include "support/files.h"

#include <map>
#include <span>
#include <vector>

namespace ravel::harness {

/// What a command line's files and folders hold to check.
struct NamedFiles {
  /// The files to check. A folder is replaced by its files, in order. A finding's folder counts as one file.
  std::vector<std::string> files;
  /// How many of the folders' other files have each extension.
  std::map<std::string, size_t> passed_over;
  /// An error for each folder that cannot be read, or that has nothing to check.
  std::vector<Error> errors;
};

/// Searches each folder at any depth. It takes no link or special file, and no name that starts with a dot.
NamedFiles find_named_files(std::span<const std::string> names);

} // namespace ravel::harness

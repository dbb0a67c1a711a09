#pragma once

// Writing where a user may already keep something, or where another process may be writing too.

#include "support/descriptor.h"
#include "support/files.h"

#include <functional>
#include <set>

namespace ravel {

/// Whether the file exists and has other contents, which writing these bytes would destroy.
bool holds_other_bytes(const Path& path, std::string_view bytes);

/// Writes a file that the user named. One that holds something else is replaced only with `force`.
Result<> write_output(const Path& path, std::string_view bytes, bool force);

/// Replaces a file's text by what `change` makes of it. A file that does not exist has empty text. Processes that
/// update one file take turns, so that none loses another's change.
Result<> update_file(const Path& path, const std::function<Result<std::string>(const std::string&)>& change);

/// Creates a folder if need be, and keeps other runs of Ravel out of it for as long as the descriptor lives.
Result<Descriptor> lock_folder(const Path& folder);

/// Whether a folder holds nothing but what a new file system has, and what a killed `write_file` of `own_file` left.
bool is_unused_folder(const Path& folder, std::string_view own_file = {});

/// Creates the first of `STEM`, `STEM-2`, `STEM-3` and so on that does not exist.
Result<Path> make_numbered_folder(std::string_view stem);

/// The files at any depth of a folder that have this extension in upper or lower case. It is an error if there is none.
Result<std::set<Path>> files_ending_in(const Path& folder, std::string_view extension);

} // namespace ravel

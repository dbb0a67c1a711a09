#pragma once

// Two builds of a tool often report the same version, so Ravel identifies a build by the contents of its files.

#include "support/files.h"

#include <set>
#include <vector>

namespace ravel {

/// Programs and libraries, by their real paths. The C and C++ runtimes are left out: they are not under test, and
/// differ between machines that have the same tools.
using CodeFiles = std::set<Path>;

/// All the code that a command runs, found by running it once: wrappers, what they start, and the libraries of those.
CodeFiles code_behind(const std::vector<std::string>& words);
/// All the code that a shell command runs. The command is given an empty file as `$1`, and the name of a new one as
/// `$2`.
CodeFiles code_behind_shell(const std::string& command);
/// The programs, libraries and scripts that the words of a shell command or of a list of options name, and those that
/// the scripts name in turn. It runs nothing.
CodeFiles code_named_in(std::string_view text);

/// The libraries that this process has loaded.
CodeFiles loaded_libraries();
/// The loaded libraries whose names start with `prefix`. If there is none, the library is linked statically, and the
/// result is this program's own file.
CodeFiles linked_code(std::string_view prefix);
CodeFiles own_code();

/// A hash of the files' contents, which does not depend on their names or places.
std::string digest_of(const CodeFiles& files);

} // namespace ravel

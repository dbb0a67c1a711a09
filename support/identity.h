#pragma once

// Two builds of a tool often give one version, so a build is known by the contents of its files.

#include "support/files.h"

#include <set>
#include <vector>

namespace ravel {

/// Programs and libraries, by their real paths. The C and C++ runtimes are left out: they are not under test, and
/// differ between machines that have the same tools.
using CodeFiles = std::set<Path>;

/// All the code that a command runs, found by running it once: wrappers, what they start, and the libraries of those.
CodeFiles code_behind(const std::vector<std::string>& words);
/// The same for a shell command. It is given an empty file as `$1`, and the name of a new one as `$2`.
CodeFiles code_behind_shell(const std::string& command);
/// The programs, libraries and scripts that the words of a shell command or of a list of options name, and those that
/// the scripts name in turn. It runs nothing.
CodeFiles code_named_in(std::string_view text);

/// The libraries that this process has loaded.
CodeFiles loaded_libraries();
/// Those whose names start with `prefix`. If there is none, the library is part of this program, so it gives that.
CodeFiles linked_code(std::string_view prefix);
CodeFiles own_code();

/// A hash of their contents, whatever their names and places.
std::string digest_of(const CodeFiles& files);

} // namespace ravel

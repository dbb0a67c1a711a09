#pragma once

#include "support/text.h"

#include <fmt/core.h>

namespace ravel::oracles {

// A reproducer is one file of LLVM IR or SPIR-V. Whatever else its command needs stands in comments that start with a
// mark.

inline std::string in_comments(std::string_view text, std::string_view mark) {
  std::string lines;
  for (const std::string& line : split(text, '\n'))
    lines += fmt::format(";{} {}\n", mark, line);
  return lines;
}

/// The shell command that prints that text again.
inline std::string from_comments(std::string_view file_name, std::string_view mark) {
  return fmt::format("sed -n 's/^;{} //p' {}", mark, file_name);
}

} // namespace ravel::oracles

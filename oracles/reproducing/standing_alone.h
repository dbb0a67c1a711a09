#pragma once

// A finding must stand alone, and a stranger's file must not get this machine's other files quoted in a report. These
// checks read only the text, so that no tool has opened anything by then, and they refuse what is doubtful.

#include "support/result.h"

#include <string>
#include <string_view>

namespace ravel::oracles {

/// OpenCL C or GLSL without the lines that are only a `//` comment. It means what it meant before.
std::string without_line_comments(std::string_view source);

/// Refuses OpenCL C or GLSL that has a directive which reads a file.
Result<> refuse_includes(std::string_view source, std::string_view file_name);

/// Refuses the text of LLVM IR if its assembly could read a file.
Result<> refuse_assembly_includes(std::string_view module, std::string_view file_name);

} // namespace ravel::oracles

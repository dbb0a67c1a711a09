#pragma once

#include "ir/case.h"
#include "support/result.h"

namespace ravel::ir {

/// The newest version of the `.rvl` format.
constexpr uint32_t case_format_version = 1;

/// Parses and verifies a case. An error starts with `file:line:column:`.
Result<Case> parse_case(std::string_view text, std::string_view file = "<case>");
/// Also runs it: a lane that does not finish, or that differs from its `expect` line, is an error with a position.
Result<Case> parse_valid_case(std::string_view text, std::string_view file = "<case>");

} // namespace ravel::ir

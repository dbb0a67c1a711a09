#pragma once

#include "ir/case.h"
#include "support/result.h"

namespace ravel::ir {

/// The text of a case that only returns, for trying whether a target works at all.
constexpr std::string_view simplest_case =
    "ravel 1\nfunc @main -> i32 {\n^entry:\n%zero: i32 = const 0\nreturn %zero\n}\n";

/// The newest version of the `.rvl` format.
constexpr uint32_t case_format_version = 2;
/// Whether a text says that it is a case in a newer format than `case_format_version`.
bool is_newer_case(std::string_view text);

/// Parses and verifies a case. An error starts with `file:line:column:`.
Result<Case> parse_case(std::string_view text, std::string_view file = "<case>");
/// Parses, verifies and also runs a case: a lane that does not finish, or that differs from its `expect` line, is an
/// error with a position.
Result<Case> parse_valid_case(std::string_view text, std::string_view file = "<case>");

} // namespace ravel::ir

#pragma once

#include "ir/case.h"

namespace ravel::harness {

/// The settings of `llvm-cfg` that do what the first `RUN:` line with `opt -passes=` in some LLVM IR does, if it has
/// one.
std::optional<ir::OracleChoice> run_line_choice(std::string_view module);

} // namespace ravel::harness

#pragma once

#include "ir/case.h"
#include "support/result.h"

namespace ravel::ir {

/// Reads `NAME[:KEY=VALUE,...]`. A comma starts a new setting only if a key and `=` follow it, so a value may be a
/// list, as in `passes=sroa,instcombine`.
Result<OracleChoice> parse_oracle_choice(std::string_view text);
std::string to_string(const OracleChoice& choice);

} // namespace ravel::ir

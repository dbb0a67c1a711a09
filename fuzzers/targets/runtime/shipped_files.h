#pragma once

#include "support/files.h"

namespace ravel::fuzzers {

/// Reads the list of known issues in corpus/, or one of its cases. Those files are compiled in, since a target runs far
/// from any checkout.
Result<std::string> read_shipped(const Path& path);

} // namespace ravel::fuzzers

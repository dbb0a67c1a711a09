#pragma once

#include "support/files.h"

namespace ravel::harness {

/// Returns an error if the file's extension belongs to another tool's format. The error names that format, and says
/// what Ravel takes instead. With `any_extension`, it refuses every extension but those of Ravel's own formats.
Result<> refuse_other_format(const Path& path, bool any_extension = false);

} // namespace ravel::harness

#pragma once

#include "support/files.h"

namespace ravel::harness {

/// Names the format of a file that Ravel does not take, with what it does take. Such a file has an extension that
/// belongs to another tool. With `any_extension`, it may have any but those of Ravel's formats.
Result<> refuse_other_format(const Path& path, bool any_extension = false);

} // namespace ravel::harness

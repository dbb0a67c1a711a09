#pragma once

#include "ir/features.h"
#include "support/result.h"

#include <span>

namespace ravel::ir {

/// The features of these names, among which `all` may stand. With no names, the basic ones.
Result<Features> parse_features(std::span<const std::string> names);

} // namespace ravel::ir

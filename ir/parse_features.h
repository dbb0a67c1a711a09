#pragma once

#include "ir/features.h"
#include "support/result.h"

#include <span>

namespace ravel::ir {

/// Reads a list of features' names, in which `all` stands for every feature. An empty list gives the basic features.
Result<Features> parse_features(std::span<const std::string> names);

} // namespace ravel::ir

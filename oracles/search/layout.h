#pragma once

#include "oracles/search/numbers.h"

#include <map>
#include <vector>

namespace ravel::search {

/// A layout for a buffer from which these scalars were read, by offset: the shortest that repeats and fits them all, as
/// that of an array of structs does, or else the commonest scalar.
std::vector<Scalar> guess_layout(const std::map<uint32_t, Scalar>& reads);

} // namespace ravel::search

#pragma once

#include "ir/case.h"

namespace ravel::harness {

/// A Graphviz drawing of a verified case. The edges that `lane` takes are red, with how often it takes each.
std::string to_dot(const ir::Case& subject, uint32_t lane);

} // namespace ravel::harness

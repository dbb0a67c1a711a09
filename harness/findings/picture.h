#pragma once

#include "ir/case.h"
#include "oracles/outcome.h"

namespace ravel::harness {

/// A Graphviz drawing of all of a verified case. The edges and calls that `lane` takes are red, and numbered in order.
std::string to_dot(const ir::Case& subject, uint32_t lane);

/// A drawing of a case that failed. The failing lane's path ends at the first wrong entry of its trace, whose function
/// and block are marked. Of a large case, only the way there is drawn. If no lane went wrong, as when a compiler
/// crashes, there is no path, and a case of more than `max_blocks` has no drawing.
std::optional<std::string> failure_to_dot(const ir::Case& subject, const oracles::Outcome& outcome, size_t max_blocks);

} // namespace ravel::harness

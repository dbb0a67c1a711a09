#pragma once

#include "fuzzers/generators/swarm.h"

namespace ravel::fuzzers {

/// The size of each memory in a case that has pointers.
constexpr uint32_t pointed_words = 16;

/// Adds the features beyond the basic ones, with their types. Nearly half of all cases get none, and most others few.
void draw_rich_types(Swarm& swarm, Choices& choices);

} // namespace ravel::fuzzers

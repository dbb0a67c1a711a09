#pragma once

// Cures for the bugs that Vulkan drivers share. Each has a file of its own, which says what bug it avoids.

#include "oracles/oracle.h"

namespace ravel::cures {

oracles::Cure empty_case_in_switches();
oracles::Cure limit_equals_start();

} // namespace ravel::cures

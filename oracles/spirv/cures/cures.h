#pragma once

// Cures that rewrite the module that one of spirv-opt's passes is given. Each has a file of its own.

#include "oracles/oracle.h"

namespace ravel::cures {

oracles::Cure hoisted_load();
oracles::Cure inlined_unreachable();
oracles::Cure unrolled_last_check();
oracles::Cure unrolled_after_merge();
oracles::Cure unrolled_without_preheader();
oracles::Cure partly_unrolled_phi();

} // namespace ravel::cures

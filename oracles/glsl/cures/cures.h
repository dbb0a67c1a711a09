#pragma once

// Cures that edit the source that Ravel has written. Each has a file of its own, which says what bug it avoids. It has
// the name of the same cure of a module, so that findings of both kinds can be seen to share it.

#include "oracles/oracle.h"

namespace ravel::cures {

/// A break that no lane ever takes, though no compiler can know that.
constexpr std::string_view unused_break = "if (gl_NumWorkGroups.x == 0u) break;";

oracles::Cure endless_source_loop();
oracles::Cure value_from_source_loop();

} // namespace ravel::cures

#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"

namespace ravel::cures {

/// SPIRV-Tools 2023.1 hoists a load out of a loop that writes its variable. This shows each load to the pass as an
/// atomic one, which it does not move.
oracles::Cure hoisted_load() {
  return {.name = "hoisted-load",
          .edit = {"loop-invariant-code-motion", replace_instructions(as_atomic_load),
                   replace_instructions(as_plain_load)}};
}

} // namespace ravel::cures

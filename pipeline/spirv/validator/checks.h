#pragma once

#include "ir/dominators.h"
#include "pipeline/spirv/validator/skeleton.h"

namespace ravel::spirv {

// The validator's parts, in the order in which they run. Each may assume that those before it passed. A part that
// meets a shape which the specification leaves open carries on, and reports it only if nothing else is wrong.

/// The first breach of a rule that the specification leaves open.
using Doubt = std::optional<Breach>;

inline void note(Doubt& doubt, std::unexpected<Breach> breach) {
  if (!doubt) {
    doubt = std::move(breach).error();
    doubt->open = true;
  }
}

/// Checks branch operands and phis.
Check check_instructions(const Module& module, const Function& function, const Skeleton& skeleton,
                         const ir::Dominators& dominators);
/// Checks the rules that hold for every function, and those of the dialect that need no constructs.
Check check_blocks(const Skeleton& skeleton, const ir::Dominators& dominators, const Dialect& dialect);
/// Checks section 2.11.1, and those rules of 2.11.3 that fix the extent of a continue construct.
Check check_declarations(const Skeleton& skeleton, const ir::Graph& structural, const ir::Dominators& dominators,
                         Doubt& doubt);
/// Checks the rest of section 2.11.3, and 2.16.2. As above, `dominators` are those of the structural graph.
Check check_constructs(const Skeleton& skeleton, const ir::Dominators& dominators, Doubt& doubt);

} // namespace ravel::spirv

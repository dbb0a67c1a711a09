#pragma once

#include "fuzzers/generators/swarm.h"

namespace ravel::fuzzers {

/// Makes one try at turning skeletons, which are bare graphs, into a case: it plans the calls, writes the bodies and
/// chooses the inputs. Fails if the lanes do not finish. The first skeleton must be able to return. Recursion adds two
/// blocks to one function.
///
/// If `idle_block` is given, the first skeleton makes all its calls there, and may call functions that cannot return.
std::optional<ir::Case> assemble(std::span<const ir::Function> skeletons, const ir::Launch& launch, const Swarm& swarm,
                                 Choices& choices, std::optional<ir::BlockId> idle_block = std::nullopt);

bool can_return(const ir::Function& skeleton);
bool has_yield(const ir::Function& skeleton);

} // namespace ravel::fuzzers

#pragma once

#include "bench/planted/fault.h"

namespace ravel::planted {

/// A rewriter gives an artifact of the same format, or null if nothing matches or the new text does not assemble.
using Rewriter = std::function<oracles::ArtifactPtr(const oracles::Artifact&, const oracles::Settings&)>;
Rewriter make_rewriter(const Rewrite& rewrite);

} // namespace ravel::planted

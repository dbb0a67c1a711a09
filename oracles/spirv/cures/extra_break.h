#pragma once

#include "oracles/oracle.h"
#include "pipeline/spirv/validator/module.h"

#include <set>

namespace ravel::cures {

/// Chooses a loop, which is given as its header, the labels of all its blocks, and its merge block.
using LoopChoice = bool (*)(const spirv::Function&, const spirv::Block& header, const std::set<spirv::Id>& loop,
                            spirv::Id merge);

/// SPIRV-Tools neither fuses nor splits a loop that has a break. This gives breaks to each loop that `picks` chooses,
/// while one of those passes runs.
oracles::PassEdit with_extra_breaks(std::string pass, LoopChoice picks);

} // namespace ravel::cures

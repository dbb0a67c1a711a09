#pragma once

#include "ir/case.h"
#include "oracles/spirv/evaluator/races.h"

namespace ravel::spirv::evaluator {

/// What a built-in input holds for a lane. The result is empty if the evaluator lacks that built-in.
std::vector<uint32_t> builtin_words(spv::BuiltIn builtin, const ir::Launch& launch, uint32_t lane, const Seat& seat,
                                    uint32_t subgroup_size);

bool tells_of_subgroups(spv::BuiltIn builtin);

} // namespace ravel::spirv::evaluator

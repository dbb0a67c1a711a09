#pragma once

// What the cures for SPIRV-Tools' loop passes share.

#include "oracles/oracle.h"
#include "pipeline/spirv/validator/module.h"

#include <set>

namespace ravel::cures {

/// The labels that `header` leads to without passing `merge`. With `up_to_exit`, a path ends at the first block that
/// can branch to `merge`.
std::set<spirv::Id> blocks_from(const spirv::Function& function, spirv::Id header, spirv::Id merge, bool up_to_exit);

bool has_effect(spv::Op opcode);

/// Whether an instruction declares a loop, and asks only that it be unrolled.
bool asks_to_unroll(const spirv::Instruction& declaration);

/// An edit that, before `pass` runs, removes the request to unroll from each loop that `picks` chooses.
oracles::PassEdit keep_rolled(std::string pass,
                              bool (*picks)(const spirv::Function&, spirv::Id header, spirv::Id merge));

} // namespace ravel::cures

#pragma once

// Cures for spirv-opt's bugs. Most rewrite the module that one of its passes is given. Each has a file of its own.

#include "oracles/oracle.h"

namespace ravel::cures {

oracles::Cure effect_in_both_loops();
oracles::Cure folded_break_from_switch();
oracles::Cure hoisted_load();
oracles::Cure inlined_unreachable();
oracles::Cure loop_without_compare();
oracles::Cure null_struct();
oracles::Cure one_block_preheader();
oracles::Cure private_from_last_call();
oracles::Cure shared_variable_split();
oracles::Cure unrolled_last_check();
oracles::Cure unrolled_after_merge();
oracles::Cure unrolled_body_phi();
oracles::Cure unrolled_merge_phi();
oracles::Cure unrolled_without_preheader();
oracles::Cure partly_unrolled_phi();
oracles::Cure partly_unrolled_twice();

/// The same cure for `loop-unroll-partial`, which shares most of its code with `loop-unroll`. Its name starts
/// `partly-`.
oracles::Cure partly(oracles::Cure for_full_unrolling);

} // namespace ravel::cures

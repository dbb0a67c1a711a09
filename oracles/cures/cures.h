#pragma once

// Cures that rewrite a case, either at the start or once it has SPIR-V's structure. Each has a file of its own, which
// says what bug it avoids.

#include "oracles/oracle.h"

namespace ravel::cures {

oracles::Cure both_edges_alike();
oracles::Cure constant_multiply_add();
oracles::Cure array_in_one_callee();
oracles::Cure constant_reduction();
oracles::Cure signed_atomics();
oracles::Cure signed_conversion();
oracles::Cure continue_from_switches();
oracles::Cure crossed_arms();
oracles::Cure double_round_even();
oracles::Cure endless_loop();
oracles::Cure merge_heads_loop();
oracles::Cure partial_subgroup();
oracles::Cure value_from_loop();
oracles::Cure recursive_argument();
oracles::Cure unsigned_min_max();
oracles::Cure header_in_two_roles();
oracles::Cure break_from_switch();
oracles::Cure default_among_cases();
oracles::Cure fallthrough();
oracles::Cure unreachable_as_return();
oracles::Cure signed_operations();
oracles::Cure dead_blocks();
oracles::Cure undefined_values();
oracles::Cure both_edges_to_merge();
oracles::Cure switch_without_cases();
oracles::Cure merge_before_latch();
oracles::Cure narrow_byte_swap();
oracles::Cure narrow_signed_division();
oracles::Cure narrow_sign_extension();
oracles::Cure narrow_signed_shift();
oracles::Cure aggregate_select();
oracles::Cure bitcast_to_other_width();
oracles::Cure vector_logic();
oracles::Cure null_array();
oracles::Cure callee_not_pure();

/// The cures that a target file may name if its chain takes SPIR-V.
std::vector<oracles::Cure> of_spirv();

} // namespace ravel::cures

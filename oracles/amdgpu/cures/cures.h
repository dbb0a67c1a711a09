#pragma once

// Cures for the bugs of LLVM's AMDGPU backend. Each has a file of its own.

#include "oracles/llvm/cures/cures.h"

namespace ravel::cures {

oracles::Cure array_as_vector();
oracles::Cure byte_product_in_wide_sum();
oracles::Cure callee_before_call();
oracles::Cure copy_of_byte_pair();
oracles::Cure dpp_in_reversed();
oracles::Cure extended_byte();
oracles::Cure half_to_64_bits();
oracles::Cure i1_on_stack();
oracles::Cure lds_in_callee();
oracles::Cure loop_header_as_else();
oracles::Cure mask_before_branch();
oracles::Cure move_after_call();
oracles::Cure narrow_quotient();
oracles::Cure negative_divisor();
oracles::Cure negative_literal();
oracles::Cure or_into_high_half();
oracles::Cure or_with_all_ones();
oracles::Cure overflow_of_16_bit_product();
oracles::Cure packed_conversion();
oracles::Cure permute_across_halves();
oracles::Cure reload_in_whole_wave();
oracles::Cure scalar_phi();
oracles::Cure scc_across_reduction();
oracles::Cure shared_header();
oracles::Cure signed_16_bit_conversion();
oracles::Cure signed_shift_as_bytes();
oracles::Cure spill_register_in_loop();
oracles::Cure spill_with_no_lanes();
oracles::Cure uniform_after_loop();
oracles::Cure uniform_condition();
oracles::Cure vector_stored_back();
oracles::Cure wait_after_join();
oracles::Cure wait_in_loop();
oracles::Cure whole_wave_agpr();
oracles::Cure wide_product_in_sum();

/// All the cures above, after those for the IR passes that the backend runs. A cure that also hides another's bug comes
/// after that one.
inline std::vector<oracles::Cure> of_amdgpu() {
  std::vector<oracles::Cure> all = of_llvm_passes();
  all.insert(all.end(), {wait_after_join(),
                         move_after_call(),
                         vector_stored_back(),
                         copy_of_byte_pair(),
                         dpp_in_reversed(),
                         wait_in_loop(),
                         permute_across_halves(),
                         scc_across_reduction(),
                         lds_in_callee(),
                         loop_header_as_else(),
                         signed_16_bit_conversion(),
                         half_to_64_bits(),
                         overflow_of_16_bit_product(),
                         negative_literal(),
                         packed_conversion(),
                         or_into_high_half(),
                         callee_before_call(),
                         byte_product_in_wide_sum(),
                         reload_in_whole_wave(),
                         array_as_vector(),
                         extended_byte(),
                         narrow_quotient(),
                         negative_divisor(),
                         signed_shift_as_bytes(),
                         wide_product_in_sum(),
                         i1_on_stack(),
                         mask_before_branch(),
                         or_with_all_ones(),
                         spill_register_in_loop(),
                         whole_wave_agpr(),
                         spill_with_no_lanes(),
                         shared_header(),
                         uniform_after_loop(),
                         uniform_condition(),
                         scalar_phi()});
  return all;
}

} // namespace ravel::cures

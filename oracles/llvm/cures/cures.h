#pragma once

// Cures that rewrite the module that one of LLVM's passes is given. Each has a file of its own.

#include "oracles/cures/cures.h"

namespace ravel::cures {

oracles::Cure dead_entry();
oracles::Cure duplicate_edge();
oracles::Cure entry_self_loop();
oracles::Cure hoist_from_arm();
oracles::Cure hoist_from_join();
oracles::Cure latch_to_two_entries();
oracles::Cure shared_compare();

/// A cure that also hides another's bug comes after that one.
inline std::vector<oracles::Cure> of_llvm_passes() {
  return {dead_entry(),     duplicate_edge(),  latch_to_two_entries(), entry_self_loop(),
          hoist_from_arm(), hoist_from_join(), shared_compare(),       constant_reduction()};
}

} // namespace ravel::cures

#include "reducers/pass.h"

namespace ravel::reducers {

std::span<const Pass> passes() {
  static constexpr Pass table[] = {
      {"shrink-launch", shrink_launch, false},    {"fold-branches", fold_branches, true},
      {"drop-calls", drop_calls, true},           {"drop-effects", drop_effects, true},
      {"return-early", return_early, false},      {"drop-dead-blocks", drop_dead_blocks, true},
      {"merge-blocks", merge_blocks, true},       {"bypass-blocks", bypass_blocks, true},
      {"drop-edges", drop_edges, false},          {"simplify-control", simplify_control, true},
      {"inline-calls", inline_calls, false},      {"use-constants", use_constants, true},
      {"use-inputs", use_inputs, true},           {"forward-values", forward_values, false},
      {"drop-signatures", drop_signatures, true}, {"simplify-types", simplify_types, false},
      {"simplify-ops", simplify_ops, true},       {"simplify-interactions", simplify_interactions, false},
      {"shrink-inputs", shrink_inputs, true},     {"shrink-numbers", shrink_numbers, true},
      {"unroll-cycles", unroll_cycles, false},
  };
  return table;
}

} // namespace ravel::reducers

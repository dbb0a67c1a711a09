#include "oracles/cures/cures.h"

namespace ravel::cures {

std::vector<oracles::Cure> of_spirv() {
  return {unsigned_min_max(),    crossed_arms(),           value_from_loop(),       endless_loop(),
          merge_heads_loop(),    partial_subgroup(),       both_edges_alike(),      continue_from_switches(),
          merge_before_latch(),  switch_without_cases(),   both_edges_to_merge(),   undefined_values(),
          dead_blocks(),         signed_operations(),      unreachable_as_return(), fallthrough(),
          default_among_cases(), break_from_switch(),      header_in_two_roles(),   signed_atomics(),
          aggregate_select(),    bitcast_to_other_width(), vector_logic(),          callee_not_pure()};
}

} // namespace ravel::cures

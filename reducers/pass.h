#pragma once

#include "reducers/profile.h"

#include <functional>

namespace ravel::reducers {

/// One way to shrink the case that it was proposed for. It need not keep the behaviour, nor SSA form: `repair` restores
/// that, and a value that loses its definition becomes zero. A candidate that does not finish is dropped.
using Edit = std::function<void(ir::Case&)>;
using Edits = std::vector<Edit>;

struct Pass {
  std::string_view name;
  Edits (*propose)(const ir::Case&, const Profile&);
  /// Whether a run of its edits may be applied to one case, last first. Long runs are then tried before short ones.
  bool combines;
};

/// All the passes, with those that remove the most first.
std::span<const Pass> passes();
/// This many passes, at the start of the list, remove whole parts of the launch or the program.
constexpr size_t cutting_passes = 4;

/// What is swept out of a candidate: nothing, the values that nothing uses, or both those and the blocks that cannot
/// run.
enum class Sweep : uint8_t { Nothing, Values, Blocks };
/// Makes an edited case verify again.
void repair(ir::Case& subject, Sweep sweep);

// The passes, each of which has a file in passes/.
Edits shrink_launch(const ir::Case&, const Profile&);
Edits fold_branches(const ir::Case&, const Profile&);
Edits drop_calls(const ir::Case&, const Profile&);
Edits return_early(const ir::Case&, const Profile&);
Edits drop_effects(const ir::Case&, const Profile&);
Edits bypass_blocks(const ir::Case&, const Profile&);
Edits merge_blocks(const ir::Case&, const Profile&);
Edits drop_dead_blocks(const ir::Case&, const Profile&);
Edits drop_edges(const ir::Case&, const Profile&);
Edits simplify_control(const ir::Case&, const Profile&);
Edits inline_calls(const ir::Case&, const Profile&);
Edits unroll_cycles(const ir::Case&, const Profile&);
Edits use_constants(const ir::Case&, const Profile&);
Edits use_inputs(const ir::Case&, const Profile&);
Edits forward_values(const ir::Case&, const Profile&);
Edits drop_signatures(const ir::Case&, const Profile&);
Edits simplify_types(const ir::Case&, const Profile&);
Edits simplify_ops(const ir::Case&, const Profile&);
Edits simplify_interactions(const ir::Case&, const Profile&);
Edits shrink_inputs(const ir::Case&, const Profile&);
Edits shrink_numbers(const ir::Case&, const Profile&);

} // namespace ravel::reducers

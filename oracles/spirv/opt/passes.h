#pragma once

#include "support/choices.h"

#include <string>
#include <string_view>
#include <vector>

// An item of the `passes` setting is a flag of spirv-opt without its dashes, such as `O` or `merge-return`. An argument
// stands in angle brackets, as in `loop-unroll-partial<2>`, since `=` would start another setting.

namespace ravel::spirv {

std::string pass_flag(std::string_view item);
/// The name that a blame uses for an item or a flag: its name, without dashes or argument. A preset keeps its dash.
std::string pass_name(std::string_view item);
bool is_preset(std::string_view item);

/// Whether each item is a preset or a pass that a campaign draws, with at most a number as its argument. Other flags of
/// spirv-opt read and write files.
bool are_safe_passes(std::string_view list);

/// The items that `draw_passes` draws from.
std::vector<std::string> drawn_passes();
/// A preset, or a sequence of passes in which each has its preconditions met.
std::string draw_passes(Choices& choices);

} // namespace ravel::spirv

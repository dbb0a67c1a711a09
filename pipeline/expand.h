#pragma once

#include "pipeline/expand_waves.h"

#include <functional>

namespace ravel::pipeline {

/// Whether the op's last two operands are the offset and the width of a bit field.
inline bool has_field(ir::Op op) { return op == ir::Op::UField || op == ir::Op::SField || op == ir::Op::SetField; }

/// Whether a target cannot spell an op whose first operand has this type.
using Lacks = std::function<bool(ir::Op op, ir::Type type)>;

/// Writes each op that the target lacks with simpler ones, where expand.cpp has a formula for it. It also makes the
/// operands of the other ops safe for targets that leave some results undefined:
///
/// - A division never divides by 0, nor the least number by -1.
/// - A bit field lies within its word.
/// - The index into a vector is below its length.
///
/// Blocks and the old values keep their numbers. Returns nothing if there is nothing to change.
std::optional<ir::Function> expand(const ir::Function& function, const Lacks& lacks);
/// Runs `expand_waves`, and then the `expand` above.
std::optional<ir::Function> expand(const ir::Function& function, const Lacks& lacks, const ir::Case& subject,
                                   const WaveTarget& target);

} // namespace ravel::pipeline

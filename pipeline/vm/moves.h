#pragma once

#include "pipeline/vm/layout.h"

namespace ravel::vm {

struct Move {
  Register to;
  Register from;
  /// Whether `from` must still hold its value afterwards. This must be the same for all moves from one register.
  bool keep = false;
};

/// Appends copies that do what the moves would do all at once. No two moves have one destination.
///
/// A cycle goes through its bank's scratch register, which no move names. A reference that is not kept is moved by the
/// last copy that reads it, so no copy overwrites a reference that one of the moves reads.
void order_moves(std::span<const Move> moves, const PerBank<uint32_t>& scratch, std::vector<Instruction>& code);

} // namespace ravel::vm

#pragma once

#include "ir/program.h"

namespace ravel::ir {

/// Where the lanes that leave a block together are together again, by the program's rule of reconvergence.
struct BlockJoins {
  /// A post-dominator, or a merge block.
  std::optional<BlockId> outer;
  /// A continue target.
  std::optional<BlockId> inner;
  /// Whether it is a declared loop's header, where the selections that a `continue` has left are over.
  bool heads_loop = false;
  /// Whether the block starts a case of a switch that several selector values, or another case, lead to. Maximal
  /// reconvergence leaves open which lanes are together there.
  bool open = false;
};

using Joins = IndexVector<FunctionId, IndexVector<BlockId, BlockJoins>>;

Joins find_joins(const Program& program);

} // namespace ravel::ir

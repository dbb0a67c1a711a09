#pragma once

#include "ir/program.h"

namespace ravel::ir {

/// Where the lanes that leave a block together are together again, by the program's rule of reconvergence.
struct BlockJoins {
  /// The block's post-dominator or its merge block, depending on the rule.
  std::optional<BlockId> outer;
  /// The continue target, if the block heads a declared loop.
  std::optional<BlockId> inner;
  /// Whether the block is a declared loop's header. Any selection that a `continue` has left is over when a lane gets
  /// back here.
  bool heads_loop = false;
  /// Whether the block starts a case of a switch that several selector values, or another case, lead to. Maximal
  /// reconvergence leaves open which lanes are together there.
  bool open = false;
};

using Joins = IndexVector<FunctionId, IndexVector<BlockId, BlockJoins>>;

Joins find_joins(const Program& program);

} // namespace ravel::ir

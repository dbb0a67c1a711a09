#pragma once

#include "pipeline/spirv/validator/module.h"
#include "pipeline/spirv/validator/rules.h"

#include <array>

namespace ravel::spirv {

using ir::BlockId;

/// Nothing, or the breach that ends a check.
using Check = std::expected<void, Breach>;

/// All that the control-flow rules see of a function, whether it came from a module or from a case.
struct Skeleton {
  enum class Ending : uint8_t { Branch, Conditional, Switch, Exit };
  struct Node {
    Ending ending = Ending::Exit;
    std::optional<BlockId> merge;
    std::optional<BlockId> continue_target;
  };

  /// The function's name, as in `%4` or `@main`.
  std::string name;
  /// The id of each block's label. It is empty if the function came from a case.
  IndexVector<BlockId, Id> labels;
  IndexVector<BlockId, Node> nodes;
  /// The branch edges. They are in the order of the operands, so a switch's default comes first.
  ir::Graph branches{0, {}};

  static Skeleton of(const ir::Function& function);
  /// Fails if a branch or a declaration names no block of the function, or a merge instruction is out of place.
  static std::expected<Skeleton, Breach> of(const Module& module, const Function& function);

  /// The branch, merge and continue edges. The branches come first.
  std::vector<ir::Graph::Arc> structural_arcs() const;
  /// A block's name for messages, as in `%9` or `^b3`.
  std::string label(BlockId block) const;

  /// Makes a breach of a rule. `text` has `{0}`, `{1}` and so on for the blocks, of which there are at most four.
  std::unexpected<Breach> breach(Rule rule, std::string_view text, std::vector<BlockId> blocks) const;
  /// Makes a breach in which the edge from the first block to the second is at fault.
  std::unexpected<Breach> edge_breach(Rule rule, std::string_view text, std::vector<BlockId> blocks) const;
};

} // namespace ravel::spirv

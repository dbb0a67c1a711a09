#pragma once

#include "ir/dominators.h"
#include "pipeline/spirv/validator/skeleton.h"

namespace ravel::spirv {

enum class ConstructId : uint32_t {};
/// Stands for the function itself, which holds every construct.
constexpr ConstructId whole_function{0};

struct Construct {
  enum class Kind : uint8_t { Function, Selection, Switch, Case, Loop, Continue };
  Kind kind = Kind::Function;
  /// Its first block: the header, the case's target or the continue target.
  BlockId head{};
  /// The block that declares it.
  BlockId header{};
  /// The construct that holds this one. A continue construct lies beside its loop construct, not in it.
  ConstructId parent = whole_function;
  /// The innermost loop or continue construct that is or holds this one.
  ConstructId loop = whole_function;
  /// The innermost loop, continue or switch construct that is or holds this one.
  ConstructId breakable = whole_function;
  /// The number of headers round the construct, its own included.
  uint32_t depth = 0;
};

std::string_view name(Construct::Kind kind);

/// The constructs of a function, as a tree.
///
/// The specification defines each as the blocks that one block structurally dominates, less those that another does. A
/// header has an edge to its merge, its continue target and its cases, so if it dominates them it does so immediately.
/// Hence a block's construct follows from its immediate dominator's, and one walk of the dominator tree finds them all.
/// They match the specification's if the declarations are valid; otherwise they are still a tree that can be drawn.
class Constructs {
public:
  Constructs(const Skeleton& skeleton, const ir::Dominators& structural);

  /// Parents come before their children.
  const IndexVector<ConstructId, Construct>& all() const { return constructs_; }
  const Construct& operator[](ConstructId construct) const { return constructs_[construct]; }
  /// The innermost construct that holds a block.
  ConstructId inside(BlockId block) const { return inside_[block]; }
  /// The innermost construct that holds a block, leaving out the one that the block itself declares. That is where an
  /// edge to the block arrives.
  ConstructId around(BlockId block) const { return around_[block]; }

private:
  ConstructId add(Construct::Kind kind, BlockId head, BlockId header, ConstructId parent);

  IndexVector<ConstructId, Construct> constructs_;
  IndexVector<BlockId, ConstructId> inside_;
  IndexVector<BlockId, ConstructId> around_;
};

} // namespace ravel::spirv

#include "pipeline/spirv/validator/constructs.h"

#include <algorithm>

namespace ravel::spirv {

using Kind = Construct::Kind;

std::string_view name(Kind kind) {
  constexpr std::string_view names[] = {"function", "selection", "switch", "case", "loop", "continue"};
  return names[std::to_underlying(kind)];
}

Constructs::Constructs(const Skeleton& skeleton, const ir::Dominators& structural)
    : constructs_(1), inside_(skeleton.nodes.size(), whole_function), around_(inside_) {
  for (const BlockId block : structural.preorder()) {
    if (const auto parent = structural.immediate(block)) {
      const Skeleton::Node& above = skeleton.nodes[*parent];
      const auto sources = skeleton.branches.predecessors(block);
      if (above.merge == block)
        around_[block] = around_[*parent];
      else if (above.continue_target == block)
        around_[block] = add(Kind::Continue, block, *parent, around_[*parent]);
      else if (above.merge && above.ending == Skeleton::Ending::Switch &&
               std::ranges::find(sources, *parent) != sources.end())
        around_[block] = add(Kind::Case, block, *parent, inside_[*parent]);
      else
        around_[block] = inside_[*parent];
    }

    const Skeleton::Node& node = skeleton.nodes[block];
    inside_[block] = around_[block];
    if (node.continue_target) // The one block of a single-block loop is its continue construct.
      inside_[block] = add(node.continue_target == block ? Kind::Continue : Kind::Loop, block, block, around_[block]);
    else if (node.merge)
      inside_[block] =
          add(node.ending == Skeleton::Ending::Switch ? Kind::Switch : Kind::Selection, block, block, around_[block]);
  }
}

ConstructId Constructs::add(Kind kind, BlockId head, BlockId header, ConstructId parent) {
  const auto self = id_at<ConstructId>(constructs_.size());
  const Construct& outer = constructs_[parent];
  const bool loops = kind == Kind::Loop || kind == Kind::Continue;
  return constructs_.add({.kind = kind,
                          .head = head,
                          .header = header,
                          .parent = parent,
                          .loop = loops ? self : outer.loop,
                          .breakable = loops || kind == Kind::Switch ? self : outer.breakable,
                          .depth = outer.depth + (kind == Kind::Case ? 0 : 1)});
}

} // namespace ravel::spirv

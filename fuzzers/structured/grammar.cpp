// A hole is a block that so far only branches on, or returns. Any hole can become the header of a construct, whose
// merge takes over its branch. Merge blocks, continue targets and cases start as holes too, which is how one block
// comes to play several parts. The holes that are left may then leave their constructs by any exit that the rules list.

#include "fuzzers/structured/grammar.h"

#include "fuzzers/generators/skeleton.h"
#include "ir/graph.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::TerminatorKind;

/// Where a branch from a hole may lead, besides its next block.
struct Exits {
  std::optional<BlockId> selection_merge;
  std::optional<BlockId> switch_merge;
  std::optional<BlockId> next_case;
  std::optional<BlockId> loop_merge;
  std::optional<BlockId> continue_target;
  /// Whether a return is allowed, which it is not in a continue construct.
  bool may_return = true;

  std::vector<BlockId> targets() const {
    std::vector<BlockId> all;
    for (const auto& target : {selection_merge, switch_merge, next_case, loop_merge, continue_target})
      if (target)
        all.push_back(*target);
    return all;
  }
};

struct Hole {
  BlockId block;
  Exits exits;
  /// If the hole's branch is a back edge, the merge block of its loop.
  std::optional<BlockId> latch_exit;
};

class Grammar {
public:
  Grammar(bool switches, bool loops, Choices& choices)
      : choices_(choices), growth_{2, draw_weight(choices, 4, 85), switches ? draw_weight(choices, 3) : 0,
                                   loops ? draw_weight(choices, 3, 75) : 0, loops ? draw_weight(choices, 1) : 0},
        endings_{8,
                 draw_weight(choices, 4, 80),
                 draw_weight(choices, 2, 70),
                 draw_weight(choices, 1),
                 draw_weight(choices, 1),
                 draw_weight(choices, 1, 20),
                 draw_weight(choices, 1, 15)},
        nesting_percent_(choices.below(70)), empty_percent_(choices.between(5, 45)) {}

  ir::Function run(uint32_t blocks) && {
    holes_.push_back({add_block(skeleton_)});
    while (skeleton_.blocks.size() < blocks) {
      if (!choices_.percent(nesting_percent_))
        std::swap(holes_[choices_.below(holes_.size())], holes_.back());
      const Hole hole = holes_.back();
      holes_.pop_back();
      grow(hole, blocks - skeleton_.blocks.size());
    }
    const ir::Graph structural = ir::structural_graph(skeleton_);
    for (const Hole& hole : holes_)
      finish(hole, structural);
    return std::move(skeleton_);
  }

private:
  enum class Growth : uint8_t { Sequence, Selection, Switch, Loop, SingleBlockLoop };
  enum class Ending : uint8_t { On, MaybeExit, Exit, EitherExit, Return, Unreachable, SameTargets };

  void branch(BlockId block, std::vector<BlockId> targets) {
    choices_.shuffle(targets);
    set_targets(skeleton_, block, targets);
  }

  /// Makes a new hole that leads to `next`. Sometimes, and always if there is no room, it returns `next` itself.
  BlockId arm(BlockId next, const Exits& exits) {
    if (room_ == 0 || choices_.percent(empty_percent_))
      return next;
    return new_hole(next, exits);
  }

  BlockId new_hole(BlockId next, const Exits& exits, std::optional<BlockId> latch_exit = {}) {
    --room_;
    return holes_.emplace_back(add_block(skeleton_, {next}), exits, latch_exit).block;
  }

  void grow(const Hole& hole, size_t room) {
    const BlockId head = hole.block;
    const BlockId rest = skeleton_.blocks.add({.terminator = skeleton_.blocks[head].terminator});
    holes_.push_back({rest, hole.exits, hole.latch_exit});
    room_ = room - 1;

    const auto growth = static_cast<Growth>(choices_.weighted(growth_));
    const bool may_loop = head != ir::entry_block;
    if (growth == Growth::Selection) {
      add_selection(head, rest, hole.exits);
    } else if (growth == Growth::Switch) {
      add_switch(head, rest, hole.exits);
    } else if (growth == Growth::Loop && may_loop && room_ > 0) {
      add_loop(head, rest, hole.exits);
    } else if (growth == Growth::SingleBlockLoop && may_loop) {
      skeleton_.blocks[head].continue_target = head;
      branch(head, {head, choices_.one_in(16) ? head : rest});
      if (skeleton_.blocks[head].terminator.edges[0] == skeleton_.blocks[head].terminator.edges[1])
        branch(head, {head});
    } else {
      branch(head, {rest});
      holes_.push_back({head, hole.exits});
      return;
    }
    skeleton_.blocks[head].merge = rest;
  }

  void add_selection(BlockId head, BlockId merge, Exits exits) {
    exits.selection_merge = merge;
    exits.next_case.reset();
    const BlockId first = room_ > 0 ? new_hole(merge, exits) : merge;
    // The other side may leave at once, or converge with the first before the merge.
    const BlockId second = choices_.one_in(8)    ? choices_.pick(exits.targets())
                           : choices_.one_in(12) ? arm(first, exits)
                                                 : arm(merge, exits);
    branch(head, {first, second});
  }

  void add_switch(BlockId head, BlockId merge, Exits exits) {
    exits.selection_merge.reset();
    exits.switch_merge = merge;
    // The cases are made from the last to the first. Each may fall into the one after it, always or by a branch of its
    // own.
    std::vector<BlockId> cases;
    for (size_t count = std::min<size_t>(room_, choices_.below(5)); count > 0; --count) {
      exits.next_case = !cases.empty() && choices_.percent(45) ? std::optional(cases.back()) : std::nullopt;
      cases.push_back(new_hole(choices_.percent(70) ? exits.next_case.value_or(merge) : merge, exits));
    }
    std::ranges::reverse(cases);
    const bool merge_is_case = cases.empty() || choices_.percent(35);
    if (merge_is_case)
      cases.insert(choices_.percent(50) ? cases.begin() : cases.end(), merge);

    const BlockId fallback = choices_.percent(30) ? merge : choices_.pick(cases);
    std::vector<ir::Edge> edges{{fallback}};
    for (const BlockId target : cases) {
      const bool only_default = target == fallback && choices_.percent(70);
      edges.insert(edges.end(), only_default ? 0 : choices_.one_in(4) ? choices_.between(2, 3) : 1, {target});
    }
    skeleton_.blocks[head].terminator = {.kind = TerminatorKind::Switch, .edges = std::move(edges)};
  }

  void add_loop(BlockId head, BlockId merge, const Exits& outer) {
    const BlockId target = new_hole(head, {.may_return = false}, merge);
    const BlockId body = arm(target, {.loop_merge = merge, .continue_target = target, .may_return = outer.may_return});
    skeleton_.blocks[head].continue_target = target;
    const uint32_t draw = choices_.below(16);
    if (draw < 7)
      branch(head, {body, merge});
    else if (draw < 10 && body != target)
      branch(head, {body, target});
    else
      branch(head, {draw == 15 && body == target ? merge : body});
  }

  void finish(const Hole& hole, const ir::Graph& structural) {
    const std::vector<ir::Edge>& edges = skeleton_.blocks[hole.block].terminator.edges;
    if (edges.empty())
      return;
    const BlockId next = edges[0].target;
    if (hole.latch_exit) {
      if (choices_.percent(60))
        branch(hole.block, {next, *hole.latch_exit});
      return;
    }

    std::vector<BlockId> exits = hole.exits.targets();
    std::erase(exits, next);
    choices_.shuffle(exits);
    // Cutting off the only way into a block leaves dead code, which should be rare.
    const bool may_cut = structural.predecessors(next).size() > 1 || choices_.one_in(12);
    const auto ending = static_cast<Ending>(choices_.weighted(endings_));
    if (ending == Ending::MaybeExit && !exits.empty())
      branch(hole.block, {next, exits[0]});
    else if (ending == Ending::SameTargets)
      branch(hole.block, {next, next});
    else if (ending == Ending::Exit && may_cut && !exits.empty())
      branch(hole.block, {exits[0]});
    else if (ending == Ending::EitherExit && may_cut && exits.size() > 1)
      branch(hole.block, {exits[0], exits[1]});
    else if (ending == Ending::Return && may_cut && hole.exits.may_return)
      branch(hole.block, {});
    else if (ending == Ending::Unreachable && may_cut && hole.exits.may_return)
      skeleton_.blocks[hole.block].terminator = {};
  }

  Choices& choices_;
  std::array<uint32_t, 5> growth_;
  std::array<uint32_t, 7> endings_;
  /// How often the newest hole grows next, which makes deep nests.
  uint32_t nesting_percent_;
  uint32_t empty_percent_;

  ir::Function skeleton_;
  std::vector<Hole> holes_;
  /// The number of blocks that the current construct may still add.
  size_t room_ = 0;
};

} // namespace

ir::Function declared_skeleton(uint32_t blocks, bool switches, bool loops, Choices& choices) {
  return Grammar(switches, loops, choices).run(blocks);
}

} // namespace ravel::fuzzers

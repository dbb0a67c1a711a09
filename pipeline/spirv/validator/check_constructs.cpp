// With valid declarations the constructs form a tree (see constructs.h), and every construct holds the merge blocks of
// its headers. What is left is a question about each branch alone: it stays in its construct, or it is one of the exits
// that the specification lists. So the check is linear, however deep the nesting.

#include "pipeline/spirv/validator/checks.h"
#include "pipeline/spirv/validator/constructs.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using Ending = Skeleton::Ending;
using Kind = Construct::Kind;

class ConstructChecker {
public:
  ConstructChecker(const Skeleton& skeleton, const ir::Dominators& dominators, Doubt& doubt)
      : skeleton_(skeleton), dominators_(dominators), doubt_(doubt), constructs_(skeleton, dominators),
        facts_(skeleton.nodes.size()) {
    for (const Skeleton::Node& node : skeleton.nodes)
      for (const auto& declared : {node.merge, node.continue_target})
        if (declared)
          facts_[*declared].declared = true;
  }

  Check check() {
    for (const Construct& construct : constructs_.all())
      if (construct.depth > max_nesting_depth)
        return skeleton_.breach(Rule::Limit, fmt::format("{{0}} is nested more than {} deep", max_nesting_depth),
                                {construct.head});
    for (const BlockId block : dominators_.preorder())
      for (const BlockId target : skeleton_.branches.successors(block))
        RAVEL_TRY(is_switch_header(block) ? check_case(block, target) : check_branch(block, target));
    for (const BlockId block : skeleton_.nodes.ids())
      RAVEL_TRY(check_selection_is_declared(block));
    for (const BlockId block : dominators_.preorder())
      if (is_switch_header(block))
        RAVEL_TRY(check_case_order(block));
    // This breach is reported last, since SPIRV-Tools does not check the rule, and it should hide no other
    // disagreement.
    return scattered_;
  }

private:
  struct Facts {
    /// Whether some header names the block as its merge block or continue target.
    bool declared = false;
    /// For the target of a case, the cases that it falls through to and from.
    std::optional<BlockId> falls_to;
    std::optional<BlockId> falls_from;
    /// The block's first and last place among the targets of the switch being checked, from 1. The default has no
    /// place.
    uint32_t first = 0;
    uint32_t last = 0;
  };

  bool is_switch_header(BlockId block) const {
    return skeleton_.nodes[block].ending == Ending::Switch && skeleton_.nodes[block].merge;
  }
  const Skeleton::Node& declaration(const Construct& construct) const { return skeleton_.nodes[construct.header]; }

  Check check_case(BlockId header, BlockId target) const {
    if (dominators_.dominates(header, target))
      return {};
    return skeleton_.edge_breach(Rule::SwitchDominatesCase,
                                 "the switch {0} does not structurally dominate its case {1}", {header, target});
  }

  /// Whether a branch is one of the exits that the specification lists: a break, a continue, or the back edge.
  bool is_listed_exit(BlockId from, BlockId to) const {
    const Construct& here = constructs_[constructs_.inside(from)];
    const Construct& loop = constructs_[here.loop];
    const Construct& breakable = constructs_[here.breakable];
    if (here.kind == Kind::Selection && declaration(here).merge == to)
      return true;
    if (breakable.kind == Kind::Switch && declaration(breakable).merge == to)
      return true;
    if (loop.kind == Kind::Loop)
      return declaration(loop).merge == to || declaration(loop).continue_target == to;
    const auto targets = skeleton_.branches.successors(from);
    const bool is_latch = here.kind == Kind::Continue && std::ranges::find(targets, here.header) != targets.end();
    return is_latch && (to == here.header || declaration(here).merge == to);
  }

  bool starts_case(BlockId block) const {
    const Construct& construct = constructs_[constructs_.around(block)];
    return construct.kind == Kind::Case && construct.head == block;
  }

  Check check_branch(BlockId from, BlockId to) {
    const ConstructId here = constructs_.inside(from);
    const ConstructId there = constructs_.around(to);
    if (here == there || is_listed_exit(from, to))
      return {};

    // The outermost construct that the branch leaves, and the outermost that it enters.
    std::optional<ConstructId> left;
    std::optional<ConstructId> entered;
    std::optional<ConstructId> left_continue;
    for (ConstructId a = here, b = there; a != b;)
      if (a > b) {
        left = std::exchange(a, constructs_[a].parent);
        if (constructs_[*left].kind == Kind::Continue)
          left_continue = left;
      } else {
        entered = std::exchange(b, constructs_[b].parent);
      }

    if (left_continue)
      return skeleton_.edge_breach(Rule::ContinueExit,
                                   "the branch from {0} to {1} leaves the continue construct of {2}, which only its "
                                   "back-edge block may do, to the header or the merge block",
                                   {from, to, constructs_[*left_continue].header});
    if (left && entered == there && starts_case(to) && constructs_[*left].kind == Kind::Case) {
      // The specification's list of exits allows a fallthrough from the case construct, and says nothing of one from a
      // construct nested in it.
      if (left != here)
        note(doubt_, exit_breach(from, to));
      return add_fallthrough(from, constructs_[*left].head, to);
    }
    if (!entered || (left && constructs_[*entered].kind == Kind::Case))
      return exit_breach(from, to);
    const Construct& construct = constructs_[*entered];
    if (construct.kind == Kind::Continue)
      return skeleton_.edge_breach(
          Rule::ContinueEntry,
          "the branch from {0} to {1} enters the continue construct of {2}, and is no continue "
          "of its innermost loop",
          {from, to, construct.header});
    return skeleton_.edge_breach(
        Rule::ConstructEntry,
        fmt::format("the branch from {{0}} to {{1}} enters the {} construct of {{2}} other than at its header",
                    name(construct.kind)),
        {from, to, construct.header});
  }

  std::unexpected<Breach> exit_breach(BlockId from, BlockId to) const {
    const Construct& here = constructs_[constructs_.inside(from)];
    return skeleton_.edge_breach(
        Rule::ConstructExit,
        fmt::format("the branch from {{0}} to {{1}} leaves the {} construct of {{2}} by no structured exit",
                    name(here.kind)),
        {from, to, here.head});
  }

  Check add_fallthrough(BlockId from, BlockId source_case, BlockId target_case) {
    if (const auto other = std::exchange(facts_[source_case].falls_to, target_case); other && other != target_case)
      return skeleton_.edge_breach(Rule::FallthroughFork, "the case {2} branches to two others: {3}, and from {0}, {1}",
                                   {from, target_case, source_case, *other});
    if (const auto other = std::exchange(facts_[target_case].falls_from, source_case); other && other != source_case)
      return skeleton_.edge_breach(Rule::FallthroughJoin, "two cases branch to the case {1}: {3}, and from {0}, {2}",
                                   {from, target_case, source_case, *other});
    return {};
  }

  Check check_case_order(BlockId header) {
    const auto targets = skeleton_.branches.successors(header);
    for (const BlockId target : targets)
      facts_[target].first = facts_[target].last = 0;
    for (uint32_t place = 1; place < targets.size(); ++place) {
      Facts& facts = facts_[targets[place]];
      if (facts.first == 0) {
        facts.first = place;
      } else if (facts.last + 1 != place) {
        scattered_ = skeleton_.edge_breach(Rule::ConsecutiveTargets,
                                           "the targets of the switch {0} that name {1} are not consecutive",
                                           {header, targets[place]});
        return {}; // With scattered targets, the cases have no order to check.
      }
      facts.last = place;
    }
    for (const BlockId target : targets.subspan(1)) {
      std::optional<BlockId> next = facts_[target].falls_to;
      if (next && facts_[*next].first == 0)
        next = facts_[*next].falls_to;
      if (next && facts_[*next].first != facts_[target].last + 1)
        return skeleton_.edge_breach(Rule::FallthroughOrder,
                                     "the case {2} falls through to {1}, but does not come directly before it in the "
                                     "switch {0}",
                                     {header, *next, target});
    }
    return {};
  }

  Check check_selection_is_declared(BlockId block) {
    const Skeleton::Node& node = skeleton_.nodes[block];
    const auto targets = skeleton_.branches.successors(block);
    const bool forks =
        node.ending == Ending::Switch || (node.ending == Ending::Conditional && targets[0] != targets[1]);
    if (!forks || (node.merge && !node.continue_target))
      return {};
    const bool reachable = dominators_.reachable(block);
    // All branches are valid by now, so one that changes construct is a break, a continue or a fallthrough.
    const auto leaves = [&](BlockId target) {
      return reachable ? constructs_.around(target) != constructs_.inside(block) : facts_[target].declared;
    };
    const bool conditional = node.ending == Ending::Conditional;
    if (conditional && std::ranges::any_of(targets, leaves))
      return {};
    auto breach = skeleton_.breach(Rule::UndeclaredSelection,
                                   conditional ? "the conditional branch of {0} has no OpSelectionMerge, and neither "
                                                 "target is a break, a continue or a fallthrough"
                                               : "the switch of {0} has no OpSelectionMerge",
                                   {block});
    // By the letter of the specification, any declared block will do as a target, even a single-block loop or the merge
    // block of an unreachable header. So those are only doubts.
    if (reachable && !(conditional && (facts_[targets[0]].declared || facts_[targets[1]].declared)))
      return breach;
    note(doubt_, std::move(breach));
    return {};
  }

  const Skeleton& skeleton_;
  const ir::Dominators& dominators_;
  Doubt& doubt_;
  const Constructs constructs_;
  IndexVector<BlockId, Facts> facts_;
  Check scattered_;
};

} // namespace

Check check_constructs(const Skeleton& skeleton, const ir::Dominators& dominators, Doubt& doubt) {
  return ConstructChecker(skeleton, dominators, doubt).check();
}

} // namespace ravel::spirv

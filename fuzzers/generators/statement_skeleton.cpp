// The graphs that a front end makes of `if`, `switch` and loops before any pass has run. Each construct has a merge
// block of its own, each loop a continue target, and each `break`, `continue` or `return` ends an arm.

#include "fuzzers/generators/skeleton.h"
#include "ir/edit.h"
#include "ir/graph.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;

class Statements {
public:
  Statements(bool switches, bool loops, Choices& choices)
      : choices_(choices), weights_{2 + draw_weight(choices, 4, 85),
                                    draw_weight(choices, 4, 85),
                                    draw_weight(choices, 2, 50),
                                    draw_weight(choices, 8, 60),
                                    switches ? draw_weight(choices, 2, 70) : 0,
                                    loops ? draw_weight(choices, 6, 85) : 0,
                                    loops ? draw_weight(choices, 3) : 0,
                                    loops ? draw_weight(choices, 2, 50) : 0},
        jump_percent_(draw_weight(choices, 20, 80)), return_percent_(draw_weight(choices, 12)) {}

  ir::Function run(uint32_t blocks) && {
    work_.push_back({.start = add_block(skeleton_), .room = blocks - 1});
    while (!work_.empty()) {
      const List list = work_.back();
      work_.pop_back();
      expand(list);
    }
    cut_dead_code();
    return std::move(skeleton_);
  }

private:
  enum class Kind : uint8_t { If, IfElse, ShortCircuit, BreakOrContinue, Switch, For, DoWhile, Forever };
  static constexpr size_t kinds = 8;
  /// The least number of blocks that each kind of statement adds.
  static constexpr std::array<uint32_t, kinds> costs{2, 3, 4, 3, 3, 4, 4, 7};
  /// The most blocks in a loop's body. A larger loop would run too long.
  static constexpr uint32_t most_in_loop = 60;

  struct Scope {
    std::optional<BlockId> on_break;
    std::optional<BlockId> on_continue;
  };
  /// Statements that are yet to be drawn.
  struct List {
    BlockId start{};
    /// Where the last statement leads, if it does not return.
    std::optional<BlockId> next;
    /// The number of blocks that the statements may add.
    uint32_t room = 0;
    Scope scope;
    /// Whether the statements may end in a jump. One arm of each branch may not, so that lanes have a way on.
    bool may_jump = false;
    /// The kind of the first statement, if there is room for that.
    std::optional<Kind> first;
  };

  void go(BlockId from, std::initializer_list<BlockId> targets) { set_targets(skeleton_, from, targets); }
  /// Takes a drawn part of the room that is left.
  uint32_t share(uint32_t most = UINT32_MAX) {
    const uint32_t part = choices_.one_in(3) ? spare_ : choices_.below(spare_ + 1);
    // One block is too little for any statement.
    const uint32_t taken = part == 1 ? 0 : std::min(part, most);
    spare_ -= taken;
    return taken;
  }
  BlockId arm(BlockId next, const Scope& scope, bool may_jump) {
    const uint32_t room = choices_.one_in(2) ? 0 : share(spare_ * 3 / 4);
    return work_.emplace_back(add_block(skeleton_), next, room, scope, may_jump).start;
  }
  BlockId loop_body(BlockId next, const Scope& scope) {
    work_.push_back({add_block(skeleton_), next, share(most_in_loop), scope});
    if (choices_.one_in(4))
      work_.back().first = Kind::Switch;
    return work_.back().start;
  }

  std::optional<Kind> draw_kind(const List& list) {
    std::array<uint32_t, kinds> weights = weights_;
    for (size_t kind = 0; kind < kinds; ++kind)
      weights[kind] *= costs[kind] <= list.room ? 1 : 0;
    // No statement can follow a `BreakOrContinue`, so it is drawn only when little room is left.
    if (!list.scope.on_continue || list.room > 4)
      weights[std::to_underlying(Kind::BreakOrContinue)] = 0;
    if (list.first && weights[std::to_underlying(*list.first)] != 0)
      return list.first;
    if (std::ranges::max(weights) == 0)
      return std::nullopt;
    return static_cast<Kind>(choices_.weighted(weights));
  }

  void finish(const List& list) {
    std::optional<BlockId> next = list.next;
    if (list.may_jump && list.scope.on_break && choices_.percent(jump_percent_))
      next = list.scope.on_continue && choices_.percent(40) ? list.scope.on_continue : list.scope.on_break;
    else if (list.may_jump && choices_.percent(return_percent_))
      next.reset();
    if (next)
      go(list.start, {*next});
  }

  void expand(List list) {
    const std::optional<Kind> kind = draw_kind(list);
    if (!kind)
      return finish(list);
    spare_ = list.room - costs[std::to_underlying(*kind)];
    const BlockId merge = add_block(skeleton_);
    list.first.reset();
    if (*kind >= Kind::For) {
      add_loop(*kind, list.start, merge);
    } else {
      skeleton_.blocks[list.start].merge = merge;
      if (*kind == Kind::Switch)
        add_switch(list.start, {merge, list.scope.on_continue});
      else
        add_if(*kind, list, merge);
    }
    if (*kind == Kind::ShortCircuit) {
      list.first = choices_.one_in(2) ? Kind::If : Kind::IfElse;
      spare_ += costs[std::to_underlying(Kind::If)];
    }
    list.start = merge;
    list.room = spare_;
    work_.push_back(list);
  }

  void add_if(Kind kind, const List& list, BlockId merge) {
    std::array targets{merge, merge};
    if (kind == Kind::ShortCircuit) {
      targets[0] = add_block(skeleton_, {merge});
    } else if (kind == Kind::BreakOrContinue) {
      targets = {add_block(skeleton_, {*list.scope.on_break}), add_block(skeleton_, {*list.scope.on_continue})};
    } else {
      targets[0] = arm(merge, list.scope, true);
      if (kind == Kind::IfElse)
        targets[1] = arm(merge, list.scope, false);
    }
    if (kind != Kind::If)
      choices_.shuffle(targets);
    set_targets(skeleton_, list.start, targets);
  }

  void add_switch(BlockId head, const Scope& scope) {
    const BlockId merge = *scope.on_break;
    const uint32_t more = choices_.below(std::min(spare_, 3U) + 1);
    spare_ -= more;
    // The cases are made from the last to the first. The default comes last in source, and first among the edges.
    std::vector<BlockId> cases{arm(merge, scope, false)};
    const bool has_default = more != 0 && choices_.percent(60);
    while (cases.size() < 2 + more) {
      const bool falls_through = choices_.one_in(5) && !(has_default && cases.size() == 1);
      cases.push_back(arm(falls_through ? cases.back() : merge, scope, true));
    }
    std::ranges::reverse(cases);
    if (!has_default)
      cases.push_back(merge);
    std::ranges::rotate(cases, cases.end() - 1);
    set_targets(skeleton_, head, cases);
  }

  void add_loop(Kind kind, BlockId before, BlockId merge) {
    const BlockId header = add_block(skeleton_);
    const BlockId latch = add_block(skeleton_, {header});
    const Scope scope{merge, latch};
    go(before, {header});
    skeleton_.blocks[header].merge = merge;
    skeleton_.blocks[header].continue_target = latch;
    if (kind == Kind::For) {
      BlockId test = header;
      if (spare_ != 0 && choices_.percent(60)) {
        --spare_;
        test = add_block(skeleton_);
        go(header, {test});
      }
      go(test, {loop_body(latch, scope), merge});
    } else if (kind == Kind::DoWhile) {
      go(header, {loop_body(latch, scope)});
      go(latch, {header, merge});
    } else {
      const BlockId rest = loop_body(latch, scope);
      const BlockId test = add_block(skeleton_, {add_block(skeleton_, {merge}), rest});
      skeleton_.blocks[test].merge = rest;
      go(header, {loop_body(test, scope)});
    }
  }

  /// Removes the unreachable code after jumps. A block that a declaration names must stay, but is left empty.
  void cut_dead_code() {
    const ir::DepthFirst search = ir::depth_first(ir::control_flow_graph(skeleton_));
    for (const BlockId block : skeleton_.blocks.ids())
      if (!search.reached[block])
        skeleton_.blocks[block] = {};
    for (const BlockId block : search.preorder)
      if (const auto latch = skeleton_.blocks[block].continue_target; latch && !search.reached[*latch])
        go(*latch, {block});
    ir::remove_unreachable_blocks(skeleton_);
  }

  Choices& choices_;
  std::array<uint32_t, kinds> weights_;
  uint32_t jump_percent_;
  uint32_t return_percent_;
  ir::Function skeleton_;
  std::vector<List> work_;
  /// The number of blocks that the current statement, and those after it, may still add.
  uint32_t spare_ = 0;
};

} // namespace

ir::Function statement_skeleton(uint32_t blocks, bool switches, bool loops, Choices& choices) {
  return Statements(switches, loops, choices).run(blocks);
}

} // namespace ravel::fuzzers

#include "fuzzers/generators/skeleton.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Shape;

/// Expands statements from a work list. A statement starts at a block that exists, and always has a path to `next`.
class Grammar {
public:
  Grammar(const Swarm& swarm, Choices& choices) : choices_(choices) {
    Choices style(swarm.graph_style);
    for (size_t i = 0; i < productions.size(); ++i) {
      const Production& production = productions[i];
      weights_[i] = draw_weight(style, production.weight, production.on_percent);
      if (production.shapes.intersects(swarm.avoid) || (production.shapes.contains(Shape::Switch) && !swarm.switches))
        weights_[i] = 0;
    }
    return_percent_ = swarm.allows(Shape::SeveralReturns) ? draw_weight(style, 10, 50) : 0;
    outer_percent_ = swarm.allows(Shape::MultiLevelExit) ? draw_weight(style, 20) : 0;
  }

  ir::Function expand(uint32_t blocks) {
    const BlockId entry = add_block(skeleton_);
    if (blocks > 1)
      work_.push_back({entry, add_block(skeleton_), blocks - 1});
    while (!work_.empty()) {
      const Statement statement = work_.back();
      work_.pop_back();
      std::array<uint32_t, productions.size()> weights = weights_;
      for (size_t i = 0; i < productions.size(); ++i)
        if (const Production& production = productions[i];
            statement.blocks < production.least || statement.blocks > production.most ||
            (production.shapes.contains(Shape::Loop) && statement.start == ir::entry_block))
          weights[i] = 0;
      (this->*productions[choices_.weighted(weights)].expand)(statement);
    }
    return std::move(skeleton_);
  }

private:
  /// An enclosing loop or switch.
  struct Scope {
    BlockId on_break;
    BlockId on_continue;
    std::optional<size_t> outer;
  };
  struct Statement {
    BlockId start;
    BlockId next;
    /// The number of blocks that the statement takes, `start` included.
    uint32_t blocks;
    std::optional<size_t> scope;
  };
  struct Production {
    void (Grammar::*expand)(const Statement&);
    uint32_t weight;
    uint32_t on_percent;
    uint32_t least;
    uint32_t most;
    ir::ShapeSet shapes;
  };

  BlockId nested(BlockId next, uint32_t blocks, std::optional<size_t> scope) {
    work_.push_back({add_block(skeleton_), next, blocks, scope});
    return work_.back().start;
  }
  size_t open_scope(const Statement& statement, BlockId on_continue) {
    scopes_.push_back({statement.next, on_continue, statement.scope});
    return scopes_.size() - 1;
  }
  void go(BlockId from, BlockId to) { set_targets(skeleton_, from, std::array{to}); }
  void fork(BlockId from, BlockId one, BlockId other) {
    go(from, one);
    add_edge(skeleton_, from, other, choices_);
  }
  /// Where a `break` or a `continue` goes, perhaps one of an outer scope.
  BlockId jump_target(size_t scope) {
    while (scopes_[scope].outer && choices_.percent(outer_percent_))
      scope = *scopes_[scope].outer;
    return choices_.percent(60) ? scopes_[scope].on_break : scopes_[scope].on_continue;
  }

  void plain(const Statement& s) { go(s.start, s.next); }
  void sequence(const Statement& s) {
    const uint32_t first = choices_.between(1, s.blocks - 1);
    const BlockId second = nested(s.next, s.blocks - first, s.scope);
    work_.push_back({s.start, second, first, s.scope});
  }
  void if_then(const Statement& s) { fork(s.start, nested(s.next, s.blocks - 1, s.scope), s.next); }
  void if_else(const Statement& s) {
    const uint32_t first = choices_.between(1, s.blocks - 2);
    const BlockId then = nested(s.next, first, s.scope);
    fork(s.start, then, nested(s.next, s.blocks - 1 - first, s.scope));
  }
  void switch_cases(const Statement& s) {
    const size_t scope = open_scope(s, s.scope ? scopes_[*s.scope].on_continue : s.next);
    uint32_t rest = s.blocks - 1;
    std::vector<BlockId> targets;
    for (uint32_t cases = choices_.between(2, std::min(rest, 6U)); cases > 0; --cases) {
      const uint32_t size = cases == 1 ? rest : choices_.between(1, std::min(rest - cases + 1, 2 * rest / cases));
      const bool falls_through = !targets.empty() && choices_.one_in(3);
      targets.push_back(nested(falls_through ? targets.back() : s.next, size, scope));
      rest -= size;
    }
    if (targets.size() == 2 || choices_.one_in(2))
      targets.push_back(s.next);
    choices_.shuffle(targets);
    set_targets(skeleton_, s.start, targets);
  }
  void while_loop(const Statement& s) { fork(s.start, nested(s.start, s.blocks - 1, open_scope(s, s.start)), s.next); }
  /// The body starts at the header, so a loop that is the body's first statement shares that header.
  void do_while(const Statement& s) {
    const BlockId latch = add_block(skeleton_);
    fork(latch, s.start, s.next);
    work_.push_back({s.start, latch, s.blocks - 1, open_scope(s, latch)});
  }
  /// A loop whose only test stands in the middle of its body.
  void loop_and_a_half(const Statement& s) {
    const size_t scope = open_scope(s, s.start);
    const uint32_t first = choices_.between(1, s.blocks - 2);
    const BlockId test = add_block(skeleton_);
    fork(test, nested(s.start, s.blocks - 1 - first, scope), s.next);
    work_.push_back({s.start, test, first, scope});
  }
  void self_loop(const Statement& s) { fork(s.start, s.start, s.next); }
  /// `if (c) break;` and its kin, as one conditional edge.
  void jump(const Statement& s) {
    const BlockId target = s.scope ? jump_target(*s.scope) : s.next;
    if (target == s.next)
      plain(s);
    else
      fork(s.start, target, s.next);
  }
  /// `if (c) { ...; break; }` and its kin, `return` among them.
  void jump_from_arm(const Statement& s) {
    if (choices_.percent(return_percent_))
      fork(s.start, s.blocks == 2 ? add_block(skeleton_) : nested(add_block(skeleton_), s.blocks - 2, s.scope), s.next);
    else
      fork(s.start, nested(s.scope ? jump_target(*s.scope) : s.next, s.blocks - 1, s.scope), s.next);
  }

  static constexpr uint32_t any = ~0U;
  static constexpr std::array<Production, 11> productions{{
      {&Grammar::plain, 6, 100, 1, 1, {}},
      {&Grammar::jump, 3, 75, 1, 1, {}},
      {&Grammar::self_loop, 1, 40, 1, 1, {Shape::Loop, Shape::SelfLoop}},
      {&Grammar::sequence, 6, 100, 2, any, {}},
      {&Grammar::if_then, 3, 80, 2, any, {}},
      {&Grammar::if_else, 4, 80, 3, any, {}},
      {&Grammar::switch_cases, 3, 100, 3, any, {Shape::Switch}},
      {&Grammar::while_loop, 2, 60, 2, 60, {Shape::Loop}},
      {&Grammar::do_while, 2, 60, 2, 60, {Shape::Loop}},
      {&Grammar::loop_and_a_half, 1, 50, 3, 60, {Shape::Loop}},
      {&Grammar::jump_from_arm, 3, 75, 2, 5, {}},
  }};

  Choices& choices_;
  std::array<uint32_t, productions.size()> weights_{};
  uint32_t return_percent_ = 0;
  uint32_t outer_percent_ = 0;
  ir::Function skeleton_;
  std::vector<Scope> scopes_;
  std::vector<Statement> work_;
};

} // namespace

ir::Function structured_skeleton(uint32_t blocks, const Swarm& swarm, Choices& choices) {
  return Grammar(swarm, choices).expand(blocks);
}

} // namespace ravel::fuzzers

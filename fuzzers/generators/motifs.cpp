#include "fuzzers/generators/skeleton.h"
#include "ir/edit.h"
#include "ir/shapes_analysis.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Cycle;
using ir::Shape;

/// Adds motifs to a graph. A motif is a small pattern of blocks and edges, such as a second entry to a cycle. Each
/// motif picks its place in the graph as it was before any was added, and does nothing if there is none. None removes a
/// path, so every block that could return still can.
class Motifs {
public:
  Motifs(ir::Function& skeleton, const Swarm& swarm, Choices& choices)
      : skeleton_(skeleton), swarm_(swarm), choices_(choices), before_(skeleton) {}

  void add(uint32_t count) {
    Choices style(swarm_.graph_style + 1);
    std::array<uint32_t, rows.size()> weights{};
    for (size_t i = 0; i < rows.size(); ++i) {
      weights[i] = draw_weight(style, rows[i].weight, rows[i].on_percent);
      if (!fits_swarm(rows[i].shapes))
        weights[i] = 0;
    }
    for (uint32_t i = 0; i < count; ++i)
      (this->*rows[choices_.weighted(weights)].add)();
  }

  void early_return() { branch(any_block(), add_block(skeleton_)); }

  void dispatch() {
    const Cycle* cycle = any_cycle([](const Cycle&) { return true; });
    const bool in_cycle = cycle != nullptr && choices_.percent(60);
    const BlockId block = any_block();
    if (!in_cycle && edges(block).empty())
      ir::split_block(skeleton_, block, 0);
    const BlockId head = in_cycle ? *end_of_trip(*cycle) : ir::split_edge(skeleton_, block, 0);
    const BlockId next = edges(head)[0].target;
    std::array<BlockId, 3> arms{};
    for (size_t i = 0; i < arms.size(); ++i)
      arms[i] = add_block(skeleton_, {in_cycle || i + 1 == arms.size() ? next : head});
    if (swarm_.switches && (!in_cycle || choices_.percent(75)))
      return set_targets(skeleton_, head, arms);
    set_targets(skeleton_, head, std::array{arms[0], add_block(skeleton_, {arms[1], arms[2]})});
  }

private:
  struct Row {
    void (Motifs::*add)();
    uint32_t weight;
    uint32_t on_percent;
    ir::ShapeSet shapes;
  };

  bool fits_swarm(ir::ShapeSet shapes) const {
    return !shapes.intersects(swarm_.avoid) && (swarm_.switches || !shapes.contains(Shape::Switch)) &&
           (swarm_.family != Family::Acyclic || !shapes.contains(Shape::Loop)) &&
           (swarm_.family == Family::Irreducible || !shapes.contains(Shape::Irreducible));
  }

  const std::vector<ir::Edge>& edges(BlockId block) const { return skeleton_.blocks[block].terminator.edges; }
  BlockId any_block() { return choices_.pick(before_.reachable()); }
  const Cycle* any_cycle(bool (*wanted)(const Cycle&)) {
    const auto& cycles = before_.cycles.all();
    for (size_t tries = 0; tries < 8 && !cycles.empty(); ++tries)
      if (const Cycle& cycle = cycles[id_at<ir::CycleId>(choices_.below(cycles.size()))]; wanted(cycle))
        return &cycle;
    return nullptr;
  }
  const Cycle* irreducible_cycle() {
    return any_cycle([](const Cycle& cycle) { return cycle.irreducible(); });
  }
  /// A block of `cycle` with an edge to `entry`. Every entry has one.
  BlockId latch_of(const Cycle& cycle, BlockId entry) {
    std::vector<BlockId> latches;
    for (BlockId from : before_.graph.predecessors(entry))
      if (std::ranges::count(cycle.blocks, from) != 0)
        latches.push_back(from);
    return choices_.pick(latches);
  }

  /// Adds an edge. Where the terminator has no room, it first moves to a new block.
  void branch(BlockId from, BlockId to) {
    const size_t count = edges(from).size();
    if (count == 0 || (count > 1 && !(swarm_.switches && choices_.one_in(3))))
      ir::split_block(skeleton_, from, 0);
    add_edge(skeleton_, from, to, choices_);
  }
  /// Makes the edge from `from` to `to` one of two in a branch, whose other edge goes to `also`.
  void branch_beside(BlockId from, BlockId to, BlockId also) {
    const auto edge = std::ranges::find(edges(from), to, &ir::Edge::target);
    if (edge == edges(from).end())
      return;
    if (edges(from).size() > 1)
      from = ir::split_edge(skeleton_, from, static_cast<size_t>(edge - edges(from).begin()));
    add_edge(skeleton_, from, also, choices_);
  }

  void split_an_edge() {
    if (const BlockId block = any_block(); !edges(block).empty())
      ir::split_edge(skeleton_, block, choices_.below(edges(block).size()));
  }
  void duplicate_edge() {
    if (const BlockId block = any_block(); !edges(block).empty()) {
      const BlockId target = choices_.pick(edges(block)).target;
      branch_beside(block, target, target);
    }
  }
  void duplicate_cases() {
    const BlockId block = any_block();
    for (uint32_t i = choices_.between(2, 4); i > 0 && !edges(block).empty(); --i)
      add_edge(skeleton_, block, choices_.pick(edges(block)).target, choices_);
  }
  void dead_end() { branch(any_block(), skeleton_.blocks.add({})); }
  void infinite_loop() {
    const BlockId loop = add_block(skeleton_, {id_at<BlockId>(skeleton_.blocks.size())});
    if (choices_.one_in(3))
      add_edge(skeleton_, loop, add_block(skeleton_, {loop}), choices_);
    branch(any_block(), loop);
  }
  void unreachable_block() {
    const BlockId block = add_block(skeleton_);
    for (uint32_t i = choices_.between(1, 2); i > 0; --i) {
      const BlockId target = any_block();
      add_edge(skeleton_, block, target == ir::entry_block ? block : target, choices_);
    }
  }
  void self_loop() {
    if (const BlockId block = any_block(); block != ir::entry_block)
      branch(block, block);
  }
  void shared_header() {
    if (const Cycle* cycle = any_cycle([](const Cycle& candidate) { return !candidate.irreducible(); }))
      branch(choices_.pick(cycle->blocks), cycle->entries[0]);
  }
  void latch_to_two_headers() {
    if (const Cycle* inner = any_cycle([](const Cycle& cycle) { return cycle.parent.has_value(); })) {
      const BlockId latch = latch_of(*inner, inner->entries[0]);
      branch_beside(latch, inner->entries[0], choices_.pick(before_.cycles[*inner->parent].entries));
    }
  }
  void entry_self_loop() {
    if (const Cycle* cycle = irreducible_cycle()) {
      const BlockId entry = choices_.pick(cycle->entries);
      branch(entry, entry);
    }
  }
  void latch_to_two_entries() {
    if (const Cycle* cycle = irreducible_cycle()) {
      std::vector<BlockId> entries = cycle->entries;
      choices_.shuffle(entries);
      branch_beside(latch_of(*cycle, entries[0]), entries[0], entries[1]);
    }
  }
  void another_entry() {
    if (const Cycle* cycle = any_cycle([](const Cycle& candidate) { return candidate.blocks.size() > 1; }))
      branch(*before_.dominators.immediate(cycle->entries[0]), choices_.pick(cycle->blocks));
  }
  /// Adds `a && b` or `a || b`: as two branches, or as a value that is then branched on.
  void short_circuit() {
    const BlockId block = any_block();
    if (edges(block).size() != 2)
      return;
    if (choices_.one_in(2))
      return add_edge(skeleton_, block, add_block(skeleton_, {ir::split_block(skeleton_, block, 0)}), choices_);
    const size_t edge = choices_.below(2);
    const BlockId other = edges(block)[1 - edge].target;
    add_edge(skeleton_, ir::split_edge(skeleton_, block, edge), other, choices_);
  }
  /// Puts a new block on a back edge of the cycle, if that edge is still there.
  std::optional<BlockId> end_of_trip(const Cycle& cycle) {
    const BlockId entry = choices_.pick(cycle.entries);
    const BlockId latch = latch_of(cycle, entry);
    const auto edge = std::ranges::find(edges(latch), entry, &ir::Edge::target);
    if (edge == edges(latch).end())
      return std::nullopt;
    return ir::split_edge(skeleton_, latch, static_cast<size_t>(edge - edges(latch).begin()));
  }
  void break_or_continue() {
    const Cycle* cycle = any_cycle([](const Cycle&) { return true; });
    if (cycle == nullptr)
      return;
    std::vector<BlockId> exits;
    for (const BlockId block : cycle->blocks)
      for (const BlockId target : before_.graph.successors(block))
        if (std::ranges::count(cycle->blocks, target) == 0)
          exits.push_back(target);
    if (const auto test = exits.empty() ? std::nullopt : end_of_trip(*cycle)) {
      ir::split_edge(skeleton_, *test, 0);
      add_edge(skeleton_, *test, add_block(skeleton_, {choices_.pick(exits)}), choices_);
    }
  }
  /// Adds an `if` with one arm, where a variable can be assigned on some trips.
  void arm_in_cycle() {
    const Cycle* cycle = any_cycle([](const Cycle&) { return true; });
    if (const auto test = cycle == nullptr ? std::nullopt : end_of_trip(*cycle))
      add_edge(skeleton_, *test, add_block(skeleton_, {ir::split_edge(skeleton_, *test, 0)}), choices_);
  }

  static constexpr std::array<Row, 16> rows{{
      {&Motifs::split_an_edge, 2, 100, {}},
      {&Motifs::duplicate_edge, 2, 35, {Shape::DuplicateEdge}},
      {&Motifs::duplicate_cases, 2, 50, {Shape::Switch, Shape::DuplicateSwitchTarget}},
      {&Motifs::early_return, 2, 35, {Shape::SeveralReturns}},
      {&Motifs::dead_end, 1, 25, {Shape::DeadEnd}},
      {&Motifs::infinite_loop, 1, 25, {Shape::Loop, Shape::InfiniteLoop}},
      {&Motifs::unreachable_block, 1, 25, {Shape::UnreachableBlock}},
      {&Motifs::self_loop, 2, 35, {Shape::Loop, Shape::SelfLoop}},
      {&Motifs::shared_header, 2, 35, {Shape::Loop, Shape::SharedHeader}},
      {&Motifs::latch_to_two_headers, 3, 40, {Shape::Loop, Shape::LatchToTwoHeaders}},
      {&Motifs::entry_self_loop, 2, 35, {Shape::Irreducible, Shape::SelfLoop, Shape::EntrySelfLoop}},
      {&Motifs::latch_to_two_entries, 2, 35, {Shape::Irreducible, Shape::BranchToTwoEntries, Shape::LatchToTwoEntries}},
      {&Motifs::another_entry, 2, 50, {Shape::Irreducible}},
      {&Motifs::short_circuit, 2, 40, {}},
      {&Motifs::break_or_continue, 2, 40, {Shape::Loop}},
      {&Motifs::arm_in_cycle, 2, 40, {Shape::Loop}},
  }};

  ir::Function& skeleton_;
  const Swarm& swarm_;
  Choices& choices_;
  const ir::ShapeAnalysis before_;
};

} // namespace

void add_motifs(ir::Function& skeleton, uint32_t count, const Swarm& swarm, Choices& choices) {
  if (count != 0)
    Motifs(skeleton, swarm, choices).add(count);
}

void add_dispatch(ir::Function& skeleton, const Swarm& swarm, Choices& choices) {
  Motifs(skeleton, swarm, choices).dispatch();
}

void add_early_return(ir::Function& skeleton, const Swarm& swarm, Choices& choices) {
  Motifs(skeleton, swarm, choices).early_return();
}

} // namespace ravel::fuzzers

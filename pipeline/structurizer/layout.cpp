// The output is a nest of sequences: the function, a loop's body, an arm of a selection. Nodes are placed in the
// preorder of the regions' dominator tree, with siblings in topological order, so every arc leads to a later place.
//
// A child that only its parent's branch leads to becomes an arm of that branch. The other children follow in the
// sequence. A lane whose destination lies further on runs through the merges in between, and each node that it must
// pass gets a guard, `if (route == node)`. Breaks and continues are direct. A lane that leaves several loops at once
// runs on to each latch, which sends it out.
//
// Blocks, against a budget of 4 for each edge: a node costs itself, a guard and one last merge; a loop adds a header,
// a latch and its body's last merge, which its back edge pays for; and `connect` splits an edge at most once.

#include "pipeline/structurizer/layout.h"

#include "pipeline/spirv/validator/rules.h"

#include <algorithm>

namespace ravel::structurizer {
namespace {

using ir::CycleId;
using ir::TerminatorKind;

/// From this depth on, the largest arm of a branch, and whatever follows a guarded node, go behind guards of their own
/// instead of further in. Selections then add only a logarithm to the depth, and drivers have low limits on it.
constexpr size_t flattening_depth = 32;

class Layout {
public:
  Layout(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles)
      : function_(function), flow_(flow), cycles_(cycles), regions_(flow, cycles), children_(dominator_tree()) {}

  Result<std::vector<RouteTest>> run() && {
    frames_.emplace_back();
    tasks_.push_back({Step::Place, ir::entry_block});
    while (!tasks_.empty()) {
      const Task task = tasks_.back();
      tasks_.pop_back();
      perform(task);
      if (frames_.size() - 1 > spirv::max_nesting_depth)
        return nested_too_deeply();
    }
    end_sequence();
    return std::move(tests_);
  }

private:
  /// An edge of the output.
  struct Port {
    BlockId block;
    uint32_t edge;
  };
  /// An open construct.
  struct Frame {
    BlockId header{};
    /// The edges that lead to its merge.
    std::vector<Port> arrivals;
    /// The number of pending arcs that do not run through the construct's current sequence.
    size_t bypassing = 0;
  };
  enum class Step : uint8_t { Place, OpenArm, CloseArm, CloseBody, Close };
  struct Task {
    Step step;
    Node node{};
    uint32_t edge = 0;
  };

  /// Each node's children, in reverse topological order, as they go on the stack of tasks.
  ir::Graph dominator_tree() const {
    std::vector<ir::Graph::Arc> arcs;
    for (const Node node : ir::depth_first(regions_.graph()).postorder)
      if (const auto parent = regions_.dominators().immediate(node))
        arcs.push_back({*parent, node});
    return {regions_.graph().size(), arcs};
  }

  void perform(const Task& task) {
    switch (task.step) {
    case Step::Place:
      place(task.node);
      break;
    case Step::OpenArm:
      loose_ = {{frames_.back().header, task.edge}};
      frames_.back().bypassing = pending_ - 1;
      break;
    case Step::CloseArm:
      end_sequence();
      frames_.back().arrivals.insert(frames_.back().arrivals.end(), loose_.begin(), loose_.end());
      loose_.clear();
      break;
    case Step::CloseBody:
      close_body(*regions_.cycle_of(task.node));
      break;
    case Step::Close:
      loose_ = std::move(frames_.back().arrivals);
      unmerged_ = frames_.back().header;
      frames_.pop_back();
      break;
    }
  }

  ir::Edge& edge_at(Port port) { return function_.blocks[port.block].terminator.edges[port.edge]; }
  size_t arcs_into(Node node) const { return regions_.graph().predecessors(node).size(); }
  bool deep() const { return frames_.size() > flattening_depth; }

  /// Makes `block` the next in the sequence.
  void arrive(BlockId block) {
    for (const Port port : loose_)
      edge_at(port).target = block;
    loose_.clear();
    if (const auto header = std::exchange(unmerged_, std::nullopt))
      function_.blocks[*header].merge = block;
  }

  BlockId add_block(TerminatorKind kind, size_t edges) {
    return function_.blocks.add({.terminator = {.kind = kind, .edges = std::vector<ir::Edge>(edges)}});
  }

  /// Puts a new block, which only branches on, next in the sequence.
  BlockId add_link() {
    const BlockId link = add_block(TerminatorKind::Br, 1);
    arrive(link);
    loose_ = {{link, 0}};
    return link;
  }

  /// No two headers share a merge, so the last construct of a sequence needs a merge block of its own.
  void end_sequence() {
    if (unmerged_ && loose_.empty())
      arrive(add_block(TerminatorKind::Unreachable, 0));
    else if (unmerged_)
      add_link();
  }

  void add_test(BlockId block, Node node) {
    function_.blocks[block].terminator = {.kind = TerminatorKind::CondBr, .edges = std::vector<ir::Edge>(2)};
    const auto cycle = regions_.cycle_of(node);
    tests_.push_back({block, cycle ? cycles_[*cycle].entries : std::vector{node}});
  }

  void place(Node node) {
    const bool guarded = pending_ - frames_.back().bypassing != arcs_into(node);
    const bool flatten = deep();
    pending_ -= arcs_into(node);
    if (guarded) {
      const BlockId guard = add_link();
      add_test(guard, node);
      frames_.push_back({guard, {{guard, 1}}, pending_});
    }

    const auto cycle = regions_.cycle_of(node);
    const std::vector<uint32_t> arms = cycle ? std::vector<uint32_t>{} : choose_arms(node);
    const auto close_guard = [&] { tasks_.insert(tasks_.end(), {{Step::Close}, {Step::CloseArm}}); };
    if (guarded && !flatten)
      close_guard();
    schedule_followers(node, arms);
    if (guarded && flatten)
      close_guard();

    if (cycle)
      open_loop(*cycle);
    else
      place_block(node, arms);
  }

  void schedule_followers(Node node, const std::vector<uint32_t>& arms) {
    std::vector<Node> nested;
    if (const auto cycle = regions_.cycle_of(node))
      nested.push_back(regions_.body_node(*cycle));
    for (const uint32_t edge : arms)
      nested.push_back(regions_.arrival(flow_.successors(node)[edge]));
    std::ranges::sort(nested);
    for (const Node child : children_.successors(node))
      if (!std::ranges::binary_search(nested, child))
        tasks_.push_back({Step::Place, child});
  }

  /// Whether a block needs a merge. A branch with only one way forward does not.
  bool is_selection(BlockId block) const {
    return function_.blocks[block].terminator.kind == TerminatorKind::Switch ||
           regions_.graph().successors(block).size() > 1;
  }

  /// The edges whose targets are nested in the block's selection.
  std::vector<uint32_t> choose_arms(BlockId block) const {
    std::vector<uint32_t> arms;
    if (!is_selection(block))
      return arms;
    const auto targets = flow_.successors(block);
    const auto node = [&](uint32_t edge) { return regions_.arrival(targets[edge]); };
    size_t flowing = 0;
    for (uint32_t edge = 0; edge < targets.size(); ++edge) {
      if (regions_.jump(block, targets[edge]) != Jump::Forward)
        continue;
      const bool sole_way_in = arcs_into(node(edge)) == 1;
      if (sole_way_in)
        arms.push_back(edge);
      flowing += !sole_way_in || regions_.flows_on(node(edge));
    }
    if (arms.empty())
      return arms;

    // One arm may become the merge, so that the code after `if (c) return;` is not nested any deeper.
    auto sequel = std::ranges::max_element(
        arms, {}, [&](uint32_t edge) { return regions_.dominators().dominated(node(edge)).size(); });
    if (flowing > 0 && !deep())
      sequel = flowing > 1 ? arms.end()
                           : std::ranges::find_if(arms, [&](uint32_t edge) { return regions_.flows_on(node(edge)); });
    if (sequel != arms.end())
      arms.erase(sequel);
    return arms;
  }

  void place_block(BlockId block, const std::vector<uint32_t>& arms) {
    arrive(block);
    pending_ += regions_.graph().successors(block).size();
    const auto targets = flow_.successors(block);
    for (uint32_t edge = 0; edge < targets.size(); ++edge) {
      const Jump jump = regions_.jump(block, targets[edge]);
      if (jump == Jump::Continue)
        edge_at({block, edge}).target = *function_.blocks[frames_[loops_.back()].header].continue_target;
      else if (jump == Jump::Break)
        frames_[loops_.back()].arrivals.push_back({block, edge});
      else if (!std::ranges::binary_search(arms, edge))
        loose_.push_back({block, edge});
    }
    if (!is_selection(block))
      return;
    frames_.push_back({block, std::exchange(loose_, {})});
    tasks_.push_back({Step::Close});
    for (const uint32_t edge : arms)
      tasks_.insert(tasks_.end(),
                    {{Step::CloseArm}, {Step::Place, regions_.arrival(targets[edge])}, {Step::OpenArm, {}, edge}});
  }

  void open_loop(CycleId cycle) {
    const std::vector<BlockId>& entries = cycles_[cycle].entries;
    const BlockId header = entries.size() == 1 && !is_selection(entries[0]) ? entries[0] : add_link();
    const BlockId latch = add_block(TerminatorKind::Br, 1);
    function_.blocks[header].continue_target = latch;

    // The arc to the body is not an exit. Exits that jump further count as one, which the outer body's end takes.
    const Node node = regions_.cycle_node(cycle);
    pending_ += regions_.graph().successors(node).size() - 1 + regions_.jumps_further(cycle);
    loops_.push_back(frames_.size());
    frames_.push_back({header, {}, pending_});
    pending_ += entries.size();
    tasks_.insert(tasks_.end(), {{Step::Close}, {Step::CloseBody, node}});
    schedule_followers(regions_.body_node(cycle), {});
  }

  void close_body(CycleId cycle) {
    Frame& frame = frames_.back();
    const BlockId latch = *function_.blocks[frame.header].continue_target;
    end_sequence();
    arrive(latch);
    if (regions_.left_from_within(cycle)) {
      add_test(latch, regions_.cycle_node(cycle));
      frame.arrivals.push_back({latch, 1});
    }
    edge_at({latch, 0}).target = frame.header;
    pending_ = frame.bypassing;
    loops_.pop_back();
  }

  ir::Function& function_;
  const ir::Graph& flow_;
  const ir::Cycles& cycles_;
  const Regions regions_;
  const ir::Graph children_;

  std::vector<Task> tasks_;
  std::vector<Frame> frames_;
  /// The positions in `frames_` of the open constructs that are loops.
  std::vector<size_t> loops_;
  /// The edges that lead to whatever comes next in the sequence, and the header whose merge that will be.
  std::vector<Port> loose_;
  std::optional<BlockId> unmerged_;
  /// The number of arcs whose source has been placed and whose target has not.
  size_t pending_ = 0;
  std::vector<RouteTest> tests_;
};

} // namespace

Result<std::vector<RouteTest>> lay_out(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles) {
  return Layout(function, flow, cycles).run();
}

std::unexpected<Error> nested_too_deeply() {
  return error("the structured form would nest more than {} deep, which is SPIR-V's limit", spirv::max_nesting_depth);
}

} // namespace ravel::structurizer

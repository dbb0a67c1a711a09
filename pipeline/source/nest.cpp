#include "pipeline/source/nest.h"

#include "ir/dominators.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::source {
namespace {

using ir::BlockId;
using ir::TerminatorKind;
using Kind = Statement::Kind;

LabelId start_of(BlockId node) { return id_at<LabelId>(2 * size_t{index(node)}); }
LabelId end_of_loop(BlockId header) { return id_at<LabelId>((2 * size_t{index(header)}) + 1); }

/// Code on the way out of a loop may stand inside it, before a `break`, if it has no more nodes than this.
constexpr size_t max_exit_nodes = 2;

class Nester {
public:
  explicit Nester(Flow flow)
      : flow_(std::move(flow)), graph_(graph_of(flow_)), dominators_(graph_), order_(reverse_postorder(graph_)),
        places_(flow_.size()) {
    for (const BlockId node : order_)
      find_loop(node);
    for (const BlockId node : order_)
      if (const auto parent = dominators_.immediate(node); parent && !has_one_way_in(node)) {
        const auto loop = outermost_loop_left(*parent, node);
        (loop ? places_[*loop].after_loop : places_[*parent].followers).push_back(node);
        places_[node].has_label = true;
      }
    for (const BlockId node : order_)
      if (const auto exit = main_exit(node)) {
        std::vector<BlockId>& after = places_[node].after_loop;
        after.push_back(*exit);
        std::ranges::sort(after, {}, [&](BlockId id) { return std::ranges::find(order_, id); });
        places_[*exit].has_label = true;
      }
  }

  /// Writes a node with all that it dominates, apart from what follows a loop round it.
  void write(BlockId id, Statements& list) {
    Place& place = places_[id];
    if (place.has_label)
      list.push_back(label(start_of(id)));
    Statements loop;
    Statements& inner = place.loop.empty() ? list : loop;
    std::ranges::move(flow_[id].code, std::back_inserter(inner));
    write_exit(id, inner);
    for (const BlockId follower : place.followers)
      write(follower, inner);
    if (place.loop.empty())
      return;
    loop.push_back(label(end_of_loop(id)));
    list.push_back({.kind = Kind::Forever, .body = std::move(loop)});
    for (const BlockId follower : place.after_loop)
      write(follower, list);
  }

private:
  struct Place {
    /// The nodes of the natural loop that this node heads, if it heads one.
    std::set<BlockId> loop;
    /// The nodes that are written after this node's own branch, and those that are written after its loop.
    std::vector<BlockId> followers;
    std::vector<BlockId> after_loop;
    /// Whether the node has a label. Without one, it is written in the place of the edge that leads to it.
    bool has_label = false;
  };

  bool is_back_edge(BlockId from, BlockId to) const { return dominators_.dominates(to, from); }

  void find_loop(BlockId header) {
    std::vector<BlockId> work;
    std::ranges::copy_if(graph_.predecessors(header), std::back_inserter(work),
                         [&](BlockId from) { return is_back_edge(from, header); });
    std::set<BlockId>& loop = places_[header].loop;
    if (!work.empty())
      loop.insert(header);
    while (!work.empty()) {
      const BlockId node = work.back();
      work.pop_back();
      if (loop.insert(node).second)
        std::ranges::copy(graph_.predecessors(node), std::back_inserter(work));
    }
  }

  /// Counts the forward edges into a node. The edges of one switch count once, since they can share a case.
  size_t ways_in(BlockId node) const {
    std::set<BlockId> switches;
    return std::ranges::count_if(graph_.predecessors(node), [&](BlockId from) {
      return !is_back_edge(from, node) && (flow_[from].exit != TerminatorKind::Switch || switches.insert(from).second);
    });
  }
  bool has_one_way_in(BlockId node) const { return ways_in(node) == 1; }

  std::optional<BlockId> outermost_loop_left(BlockId from, BlockId to) const {
    const auto header = std::ranges::find_if(
        order_, [&](BlockId id) { return places_[id].loop.contains(from) && !places_[id].loop.contains(to); });
    return header == order_.end() ? std::nullopt : std::optional(*header);
  }

  /// Of the nodes that one edge out of a loop leads to, the one that is to stand after the loop, so that the edge is a
  /// `break`. There is none if the exits soon meet, since `break` then leads to where they do.
  std::optional<BlockId> main_exit(BlockId header) const {
    const auto is_shared = [&](BlockId from, BlockId to) { return is_back_edge(from, to) || !has_one_way_in(to); };
    std::vector<BlockId> candidates;
    std::vector<BlockId> soon_shared;
    bool has_shared_exit = false;
    for (const BlockId from : places_[header].loop)
      for (const BlockId to : std::set(flow_[from].targets.begin(), flow_[from].targets.end())) {
        if (places_[header].loop.contains(to) || outermost_loop_left(from, to) != header)
          continue;
        if (is_shared(from, to)) {
          has_shared_exit = true;
        } else {
          candidates.push_back(to);
          if (flow_[to].exit == TerminatorKind::Br && is_shared(to, flow_[to].targets[0]))
            soon_shared.push_back(to);
        }
      }
    if (candidates.empty())
      return std::nullopt;
    const auto size = [&](BlockId node) { return dominators_.dominated(node).size(); };
    const BlockId largest = std::ranges::max(candidates, {}, size);
    if (size(largest) > max_exit_nodes)
      return largest;
    if (has_shared_exit || soon_shared.size() > 1)
      return std::nullopt;
    return soon_shared.empty() ? largest : soon_shared[0];
  }

  Statements along_edge(BlockId from, BlockId to) {
    if (is_back_edge(from, to))
      return {go_to(end_of_loop(to))};
    if (places_[to].has_label)
      return {go_to(start_of(to))};
    Statements list;
    write(to, list);
    return list;
  }

  void write_exit(BlockId id, Statements& list) {
    const Node& node = flow_[id];
    switch (node.exit) {
    case TerminatorKind::Br:
      std::ranges::move(along_edge(id, node.targets[0]), std::back_inserter(list));
      break;
    case TerminatorKind::CondBr:
      list.push_back(if_then(node.operand, along_edge(id, node.targets[0])));
      list.back().rest = along_edge(id, node.targets[1]);
      break;
    case TerminatorKind::Switch:
      list.push_back({.kind = Kind::Switch, .expression = node.operand, .body = cases(id)});
      break;
    default:
      list.push_back({Kind::Return, node.operand});
    }
  }

  Statements cases(BlockId id) {
    const Node& node = flow_[id];
    std::vector<BlockId> targets;
    std::map<BlockId, std::string> labels;
    for (size_t n = 1; n <= node.targets.size(); ++n) {
      const BlockId target = node.targets[n % node.targets.size()];
      if (labels[target].empty())
        targets.push_back(target);
      else
        labels[target] += ' ';
      labels[target] += n == node.targets.size() ? "default:" : fmt::format("case {}u:", node.case_values[n - 1]);
    }
    Statements list;
    for (const BlockId target : targets)
      list.push_back({.kind = Kind::Case, .expression = word(labels[target]), .body = along_edge(id, target)});
    std::vector<BlockId>& followers = places_[id].followers;
    // The last follower is left out, since it is where the switch ends.
    for (size_t n = 0; n + 1 < followers.size();) {
      if (labels.contains(followers[n]) && fall_through_to(followers[n], labels[followers[n]], list))
        followers.erase(followers.begin() + static_cast<ptrdiff_t>(n));
      else
        ++n;
    }
    return list;
  }

  /// Moves a node into its own case, and puts that case after the one which ends by jumping to it, so that it falls
  /// through. Returns false, and does nothing, if anything else jumps there.
  bool fall_through_to(BlockId target, const std::string& labels, Statements& list) {
    const auto is_own = [&](const Statement& entry) { return entry.expression.text.code == labels; };
    const auto leads_there = [&](const Statement& entry) {
      return !is_own(entry) && entry.body.back().is(Kind::Goto) && entry.body.back().label == start_of(target);
    };
    if (ways_in(target) != 2 || std::ranges::none_of(list, leads_there))
      return false;
    std::erase_if(list, is_own);
    Statement moved{Kind::Case, word(labels)};
    write(target, moved.body);
    list.insert(std::ranges::find_if(list, leads_there) + 1, std::move(moved));
    return true;
  }

  Flow flow_;
  ir::Graph graph_;
  ir::Dominators dominators_;
  std::vector<BlockId> order_;
  IndexVector<BlockId, Place> places_;
};

} // namespace

Statements nest(Flow flow) {
  Statements list;
  Nester(std::move(flow)).write(ir::entry_block, list);
  return list;
}

} // namespace ravel::source

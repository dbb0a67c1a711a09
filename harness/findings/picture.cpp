#include "harness/findings/picture.h"

#include "ir/interpreter.h"
#include "ir/print.h"
#include "oracles/triage/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ravel::harness {
namespace {

using namespace ir;

// A path through more blocks than this is hard to follow on a screen.
constexpr size_t max_path_blocks = 24;
constexpr size_t max_block_lines = 10;
constexpr size_t max_line_bytes = 64;

using Node = std::pair<FunctionId, BlockId>;

/// An instruction or, at the block's instruction count, the terminator.
struct Site {
  Node node;
  size_t position = 0;
};

/// The times at which a lane takes one edge or makes one call. Edges and calls are numbered together, from 1.
struct Steps {
  std::vector<size_t> first;
  size_t last = 0;
  size_t count = 0;

  void add(size_t step) {
    if (++count <= 3)
      first.push_back(step);
    last = step;
  }
  std::string label() const {
    if (count > first.size())
      return fmt::format("{}, {} ... {}\\n({} times)", first[0], first[1], last, count);
    std::string text;
    for (const size_t step : first)
      text += fmt::format("{}{}", text.empty() ? "" : ", ", step);
    return text;
  }
};

/// Where a lane goes, until it has made a given number of trace entries. The interpreter reports neither entries nor
/// returns, so this reads along in each block that the lane enters.
class LanePath final : public Observer {
public:
  explicit LanePath(const Program& program, size_t entries = SIZE_MAX) : program_(program), entries_left_(entries) {}

  void on_block(FunctionId function, BlockId block) override {
    if (ended())
      return;
    const Node node{function, block};
    if (std::exchange(on_an_edge_, false))
      stack.pop_back();
    else if (!stack.empty())
      calls[{stack.back().node, function}].add(++steps_);
    stack.push_back({node});
    last_visit[node] = steps_;
    read_on();
  }

  void on_edge(FunctionId function, BlockId block, uint32_t edge) override {
    on_an_edge_ = true;
    if (!ended())
      edges[{{function, block}, edge}].add(++steps_);
  }

  /// Whether the lane has made the given number of trace entries. The last of them was then made at the top of `stack`.
  bool ended() const { return entries_left_ == 0; }

  std::map<Node, size_t> last_visit;
  std::map<std::pair<Node, uint32_t>, Steps> edges;
  std::map<std::pair<Node, FunctionId>, Steps> calls;
  std::vector<Site> stack;

private:
  /// Reads on through the instructions as far as the next call or edge.
  void read_on() {
    for (;; ++stack.back().position) {
      const auto [node, position] = stack.back();
      const Block& block = program_.functions[node.first].blocks[node.second];
      if (position < block.instructions.size()) {
        const Instruction& instruction = block.instructions[position];
        entries_left_ -= instruction.op == Op::Emit || instruction.op == Op::Yielded ? 1 : 0;
        if (ended() || !instruction.callees.empty())
          return;
      } else if (block.terminator.kind == TerminatorKind::Return && stack.size() > 1) {
        stack.pop_back();
      } else {
        const TerminatorKind kind = block.terminator.kind;
        entries_left_ -= kind == TerminatorKind::Yield || kind == TerminatorKind::Return ? 1 : 0;
        return;
      }
    }
  }

  const Program& program_;
  size_t entries_left_;
  size_t steps_ = 0;
  bool on_an_edge_ = false;
};

std::set<Node> blocks_of(const Program& program, std::optional<FunctionId> only = {}) {
  std::set<Node> nodes;
  for (const FunctionId function : program.functions.ids())
    if (only.value_or(function) == function)
      for (const BlockId block : program.functions[function].blocks.ids())
        nodes.emplace(function, block);
  return nodes;
}

/// The blocks of a large case that are worth drawing: the calls that led to the wrong entry, and its function. If that
/// is too large or is not known, they are the last blocks that the lane was in.
std::set<Node> blocks_near_the_end(const Program& program, const LanePath& path) {
  std::set<Node> shown;
  std::optional<FunctionId> wrong;
  if (path.ended()) {
    wrong = path.stack.back().node.first;
    if (program.functions[*wrong].blocks.size() <= max_path_blocks)
      shown = blocks_of(program, wrong);
    for (const Site& site : path.stack)
      shown.insert(site.node);
  }
  std::vector<std::pair<Node, size_t>> visits(path.last_visit.begin(), path.last_visit.end());
  std::ranges::sort(visits, std::greater(), [](const auto& visit) { return visit.second; });
  for (const auto& [node, step] : visits)
    if (shown.size() < max_path_blocks && wrong.value_or(node.first) == node.first)
      shown.insert(node);
  return shown;
}

// Nothing in a case's text needs escaping in a label: names hold only letters, digits, `_` and `.`.
struct Drawing {
  const Program& program;
  const LanePath& path;
  std::set<Node> shown;
  std::string title;
  /// What is wrong at the path's end.
  std::string difference;
  /// Whether long blocks and lines are cut short.
  bool brief = false;

  static std::string name(Node node) { return fmt::format("f{}b{}", index(node.first), index(node.second)); }
  bool is_wrong(Node node) const { return path.ended() && path.stack.back().node == node; }

  std::string label(Node node) const {
    const Function& function = program.functions[node.first];
    const Block& block = function.blocks[node.second];
    const auto line = [&](const std::string& text) {
      return (brief && text.size() > max_line_bytes ? text.substr(0, max_line_bytes) + "..." : text) + "\\l";
    };
    const size_t end = block.instructions.size();
    const auto site = std::ranges::find(path.stack.rbegin(), path.stack.rend(), node, &Site::node);
    const size_t last_kept = path.ended() && site != path.stack.rend() ? site->position : end;
    std::string text = line(print_header(function, node.second) + ":");
    bool in_a_gap = false;
    for (size_t n = 0; n <= end; ++n) {
      const bool kept =
          !brief || end <= max_block_lines || n == end || (n <= last_kept && last_kept - n < max_block_lines);
      if (kept)
        text += line((is_wrong(node) && n == last_kept ? "> " : "  ") +
                     (n == end ? print(block.terminator) : print(program, function, block.instructions[n])));
      else if (!in_a_gap)
        text += line("  ...");
      in_a_gap = !kept;
    }
    return text;
  }

  std::string block_and_edges(Node node) const {
    const Block& block = program.functions[node.first].blocks[node.second];
    std::string text;
    if (shown.contains(node))
      text = fmt::format("    {} [label=\"{}\"{}];\n", name(node), label(node),
                         is_wrong(node)                   ? ", fillcolor=\"#ffc4c4\", color=red, penwidth=3"
                         : path.last_visit.contains(node) ? ", fillcolor=\"#fdeeee\""
                                                          : ", color=gray55, fontcolor=gray30");
    for (uint32_t edge = 0; edge < block.terminator.edges.size(); ++edge) {
      const Node target{node.first, block.terminator.edges[edge].target};
      const auto steps = path.edges.find({node, edge});
      if (steps == path.edges.end()) {
        if (shown.contains(node) && shown.contains(target))
          text += fmt::format("    {} -> {};\n", name(node), name(target));
      } else if (shown.contains(node) || shown.contains(target)) {
        for (const Node& end : {node, target})
          if (!shown.contains(end))
            text += fmt::format("    {} [label=\"^b{} ...\", style=dashed];\n", name(end), index(end.second));
        text += fmt::format("    {} -> {} [color=red, penwidth=2, label=\" {}\"];\n", name(node), name(target),
                            steps->second.label());
      }
    }
    for (const auto& declared : {block.merge, block.continue_target})
      if (declared && shown.contains(node) && shown.contains({node.first, *declared}))
        text += fmt::format("    {} -> {} [style=dotted];\n", name(node), name({node.first, *declared}));
    if (is_wrong(node))
      text += fmt::format("    wrong [shape=note, color=red, fontcolor=red3, label=\"{}\"];\n"
                          "    {} -> wrong [color=red, style=dotted, arrowhead=none];\n",
                          difference, name(node));
    return text;
  }

  std::string cluster(FunctionId id) const {
    const std::set<Node> all = blocks_of(program, id);
    const size_t drawn = std::ranges::count_if(all, [&](Node node) { return shown.contains(node); });
    if (drawn == 0)
      return {};
    const bool wrong = path.ended() && path.stack.back().node.first == id;
    std::string text = fmt::format("  subgraph cluster{} {{\n    label=\"@{}{}{}\"; labeljust=l; {};\n", index(id),
                                   program.functions[id].name, wrong ? ": it goes wrong here" : "",
                                   drawn < all.size() ? fmt::format(" ({} of {} blocks)", drawn, all.size()) : "",
                                   wrong ? "color=red; fontcolor=red3; penwidth=3" : "color=gray55");
    for (const Node& node : all)
      text += block_and_edges(node);
    return text + "  }\n";
  }

  std::string text() const {
    std::string text =
        fmt::format("digraph case {{\n  label=\"{}\"; labelloc=t; fontname=monospace; fontsize=12;\n"
                    "  node [shape=box, style=filled, fillcolor=white, fontname=monospace, fontsize=10];\n"
                    "  edge [color=gray55, fontcolor=red3, fontname=monospace, fontsize=10];\n"
                    "  ranksep=0.3;\n",
                    title);
    for (const FunctionId id : program.functions.ids())
      text += cluster(id);
    for (const auto& [call, steps] : path.calls) {
      // If the callee's entry is left out, the arrow ends at the first of its blocks that is drawn.
      const auto target = shown.lower_bound({call.second, entry_block});
      if (shown.contains(call.first) && target != shown.end() && target->first == call.second)
        text += fmt::format("  {} -> {} [color=red, penwidth=2, style=dashed, label=\" call {}\"{}];\n",
                            name(call.first), name(*target), steps.label(),
                            target->second == entry_block ? "" : fmt::format(", lhead=cluster{}", index(call.second)));
    }
    return text + "  compound=true;\n}\n";
  }
};

std::optional<uint32_t> failing_lane(const Case& subject, const oracles::Outcome& outcome) {
  if (subject.launch.lanes() == 1 && triage::is_wrong_code(outcome))
    return 0;
  return outcome.lane < subject.launch.lanes() ? outcome.lane : std::nullopt;
}

/// The first entry in which the lane's trace is wrong. The outcome's traces count only if they are this lane's: a
/// reduction that was cut short keeps those of the original case.
std::optional<TraceMismatch> first_wrong_entry(const Case& subject, uint32_t lane, const oracles::Outcome& outcome) {
  const auto& traces = outcome.facts.traces;
  const auto reference = run_lane(subject, lane);
  if (!traces || !reference || reference->trace != traces->expected)
    return std::nullopt;
  return first_mismatch({&traces->expected, 1}, {&traces->actual, 1});
}

} // namespace

std::string to_dot(const Case& subject, uint32_t lane) {
  LanePath path(subject.program);
  [[maybe_unused]] const auto finished = run_lane(subject, lane, {.observer = &path});
  return Drawing{subject.program, path, blocks_of(subject.program), fmt::format("path of lane {}", lane)}.text();
}

std::optional<std::string> failure_to_dot(const Case& subject, const oracles::Outcome& outcome, size_t max_blocks) {
  const Program& program = subject.program;
  const std::optional<uint32_t> lane = failing_lane(subject, outcome);
  if (!lane) {
    if (block_count(program) > max_blocks)
      return std::nullopt;
    return Drawing{program, LanePath(program), blocks_of(program), "The failure names no lane, so no path is drawn."}
        .text();
  }

  const std::optional<TraceMismatch> wrong = first_wrong_entry(subject, *lane, outcome);
  // A trace that goes on after its result went wrong at that result.
  LanePath path(program, !wrong ? SIZE_MAX : wrong->position + (wrong->expected ? 1 : 0));
  [[maybe_unused]] const auto finished = run_lane(subject, *lane, {.observer = &path});
  Drawing drawing{program, path, blocks_of(program), fmt::format("The path that lane {} should take", *lane)};
  if (wrong) {
    const auto spelt = [](const std::optional<TraceEntry>& entry) { return entry ? to_string(*entry) : "the end"; };
    drawing.title += ",\\nup to its first wrong entry";
    drawing.difference = fmt::format("trace entry {}\\lexpected: {}\\lactual:   {}\\l", wrong->position,
                                     spelt(wrong->expected), spelt(wrong->actual));
  }
  drawing.brief = true;
  if (const size_t all = drawing.shown.size(); all > max_path_blocks) {
    drawing.shown = blocks_near_the_end(program, path);
    drawing.title += fmt::format("\\n({} of the case's {} blocks)", drawing.shown.size(), all);
  }
  return drawing.text();
}

} // namespace ravel::harness

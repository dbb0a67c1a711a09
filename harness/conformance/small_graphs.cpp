#include "harness/conformance/small_graphs.h"

#include "ir/parse.h"
#include "support/assert.h"

#include <set>

namespace ravel::harness::conformance {
namespace {

constexpr uint32_t multiplier = 31;

/// Runs `@graph` only for an input that it never has.
constexpr std::string_view idle_caller = R"(input 0
func @main -> i32 {
^entry:
  %word: i32 = input 0
  %go: i1 = trunc %word
  cond_br %go, ^call, ^done(%word)
^call:
  %hash: i32 = call @graph()
  br ^done(%hash)
^done(%result: i32):
  return %result
}
)";

struct Walk {
  ir::Trace trace;
  /// The pairs of consecutive edges that the lane takes. An edge's number is twice its block's number, plus its
  /// position in the terminator.
  std::set<std::pair<size_t, size_t>> edge_pairs;
};

const std::vector<ir::Edge>& edges_of(const ir::Function& graph, size_t block) {
  return graph.blocks[id_at<ir::BlockId>(block)].terminator.edges;
}

/// A walk to a pair of edges and on to a return takes no more edges than this.
size_t max_edges(const ir::Function& graph) { return 2 * graph.blocks.size(); }

/// What a lane with this route does, if it returns soon enough. It mirrors `block_text`.
std::optional<Walk> walk(const ir::Function& graph, uint32_t route, bool yields) {
  Walk taken;
  uint32_t hash = 0;
  size_t last_edge = ~size_t{0};
  for (size_t block = 0, steps = 0; steps <= max_edges(graph); ++steps) {
    const std::vector<ir::Edge>& edges = edges_of(graph, block);
    hash = (hash * multiplier) + static_cast<uint32_t>(block) + 1;
    if (edges.empty()) {
      taken.trace.push_back({ir::Tag::Result, hash});
      return taken;
    }
    const size_t place = edges.size() == 2 ? std::exchange(route, route >> 1) & 1 : 0;
    if (place == 1)
      hash = ~hash;
    if (edges.size() == 1 && yields)
      taken.trace.push_back({ir::Tag::Yield, hash});
    taken.edge_pairs.emplace(last_edge, (2 * block) + place);
    last_edge = (2 * block) + place;
    block = std::to_underlying(edges[place].target);
  }
  return std::nullopt;
}

/// The two edges of a branch pass different hashes, so that they can be told apart where they share a target.
std::string block_text(const ir::Function& graph, size_t block, bool yields) {
  std::string text = block == 0 ? "" : fmt::format("^b{0}(%route{0}: i32, %hash{0}: i32):\n", block);
  text += fmt::format("%mark{0}: i32 = const {1}\n"
                      "%scaled{0}: i32 = mul %hash{0}, %multiplier\n"
                      "%next{0}: i32 = add %scaled{0}, %mark{0}\n",
                      block, block + 1);
  const std::vector<ir::Edge>& edges = edges_of(graph, block);
  if (edges.empty())
    return text + fmt::format("return %next{}\n", block);
  const auto first = std::to_underlying(edges[0].target);
  if (edges.size() == 1)
    return text + fmt::format("{2} ^b{1}(%route{0}, %next{0})\n", block, first,
                              yields ? fmt::format("yield %next{},", block) : "br");
  return text + fmt::format("%inverse{0}: i32 = not %next{0}\n"
                            "%way{0}: i1 = trunc %route{0}\n"
                            "%rest{0}: i32 = lshr %route{0}, %one\n"
                            "cond_br %way{0}, ^b{2}(%rest{0}, %inverse{0}), ^b{1}(%rest{0}, %next{0})\n",
                            block, first, std::to_underlying(edges[1].target));
}

/// The rows and expected traces of enough lanes to take every pair of edges.
std::vector<std::string> lanes_text(const ir::Function& graph, bool yields) {
  std::vector<std::string> lanes;
  std::set<std::pair<size_t, size_t>> covered;
  for (uint32_t route = 0; route < uint32_t{1} << max_edges(graph); ++route)
    if (auto taken = walk(graph, route, yields)) {
      const size_t before = covered.size();
      covered.merge(taken->edge_pairs);
      if (lanes.empty() || covered.size() > before)
        lanes.push_back(fmt::format("lane {0}: {1}\nexpect {0}: {2}\n", lanes.size(), route, to_string(taken->trace)));
    }
  return lanes;
}

} // namespace

ir::Case small_graph_case(const ir::Function& graph, bool yields) {
  const std::vector<std::string> lanes = lanes_text(graph, yields);
  std::string text = fmt::format("ravel 1\ngroup_size {} 1 1\n", std::max<size_t>(lanes.size(), 1));
  for (const std::string& lane : lanes)
    text += lane;
  if (lanes.empty())
    text += fmt::format("lane 0: 0\nexpect 0: result 0\n{}", idle_caller);
  text += fmt::format("func @graph -> i32 {{\n^b0:\n%one: i32 = const 1\n%multiplier: i32 = const {}\n"
                      "%hash0: i32 = const 0\n%route0: i32 = lane_input 0\n",
                      multiplier);
  for (size_t block = 0; block < graph.blocks.size(); ++block)
    text += block_text(graph, block, yields);
  Result<ir::Case> subject = ir::parse_valid_case(text + "}\n");
  RAVEL_ASSERT(subject.has_value());
  return *std::move(subject);
}

} // namespace ravel::harness::conformance

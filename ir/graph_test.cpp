#include "ir/cycles.h"
#include "ir/dominators.h"
#include "support/choices.h"

#include <gmock/gmock.h>

namespace ravel::ir {
namespace {

using Arcs = std::vector<Graph::Arc>;
using ::testing::ElementsAre;

Graph graph_of(size_t size, std::initializer_list<std::pair<uint32_t, uint32_t>> pairs) {
  Arcs arcs;
  for (const auto& [from, to] : pairs)
    arcs.push_back({BlockId{from}, BlockId{to}});
  return {size, arcs};
}

Arcs random_arcs(Choices& choices, uint32_t size) {
  Arcs arcs(choices.below(size_t{3} * size));
  for (Graph::Arc& arc : arcs)
    arc = {BlockId{choices.below(size)}, BlockId{choices.below(size)}};
  return arcs;
}

TEST(Dominators, AgreeWithTheDefinition) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Choices choices(seed);
    const uint32_t size = choices.between(1, 16);
    const Arcs arcs = random_arcs(choices, size);
    const Graph graph(size, arcs);
    const Dominators dominators(graph);
    const DepthFirst whole = depth_first(graph);
    for (BlockId cut : graph.blocks()) {
      Arcs rest = arcs;
      std::erase_if(rest, [&](const Graph::Arc& arc) { return arc.from == cut; });
      const DepthFirst without = depth_first(Graph(size, rest));
      for (BlockId block : graph.blocks())
        ASSERT_EQ(dominators.dominates(cut, block), whole.reached[block] && (block == cut || !without.reached[block]))
            << "seed " << seed;
    }
  }
}

TEST(StrongComponents, AreMutualReachabilityInTopologicalOrder) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Choices choices(seed);
    const uint32_t size = choices.between(1, 10);
    const Graph graph(size, random_arcs(choices, size));
    IndexVector<BlockId, size_t> component(size);
    const auto components = strong_components(graph);
    for (size_t n = 0; n < components.size(); ++n)
      for (BlockId block : components[n])
        component[block] = n;
    for (BlockId from : graph.blocks())
      for (BlockId to : depth_first(graph, from).preorder) {
        ASSERT_LE(component[from], component[to]);
        ASSERT_EQ(component[from] == component[to], static_cast<bool>(depth_first(graph, to).reached[from]));
      }
  }
}

TEST(Cycles, NestAnIrreducibleCycleInALoop) {
  const Cycles cycles(graph_of(7, {{0, 1}, {1, 2}, {1, 3}, {2, 3}, {3, 2}, {3, 4}, {4, 1}, {4, 5}, {6, 4}, {6, 6}}));
  ASSERT_EQ(cycles.all().size(), 2U);
  EXPECT_THAT(cycles[CycleId{0}].entries, ElementsAre(BlockId{1}));
  EXPECT_THAT(cycles[CycleId{1}].entries, ElementsAre(BlockId{2}, BlockId{3}));
  EXPECT_EQ(cycles[CycleId{1}].parent, CycleId{0});
  EXPECT_EQ(cycles.innermost(BlockId{4}), CycleId{0});
  EXPECT_EQ(cycles.innermost(BlockId{6}), std::nullopt);
  EXPECT_FALSE(cycles.reducible());
}

TEST(Graph, AlgorithmsDoNotRecurseOnALongLoop) {
  constexpr uint32_t size = 200'000;
  Arcs arcs{{BlockId{size - 1}, BlockId{1}}};
  for (uint32_t n = 1; n < size; ++n)
    arcs.push_back({BlockId{n - 1}, BlockId{n}});
  const Graph graph(size, arcs);
  EXPECT_EQ(Dominators(graph).immediate(BlockId{size - 1}), BlockId{size - 2});
  EXPECT_EQ(Cycles(graph)[CycleId{0}].blocks.size(), size - 1);
}

} // namespace
} // namespace ravel::ir

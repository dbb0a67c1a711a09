#include "fuzzers/generators/exhaustive.h"
#include "fuzzers/generators/generate.h"
#include "fuzzers/generators/generators_testing.h"
#include "fuzzers/generators/skeleton.h"
#include "fuzzers/generators/statistics.h"
#include "ir/call_graph.h"
#include "ir/case_testing.h"

#include <algorithm>
#include <set>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Shape;
using ir::TerminatorKind;
using testing::is_valid;

Generated from_seed(uint64_t seed, const GeneratorOptions& options = {}) {
  Choices choices(seed);
  return generate(choices, options);
}

TEST(Generate, GivesValidCases) {
  for (uint64_t seed = 0; seed < 500; ++seed)
    ASSERT_TRUE(is_valid(from_seed(seed).subject)) << seed;
}

TEST(Generate, GivesAValidCaseForAnyBytes) {
  for (uint32_t seed = 0; seed < 256; ++seed) {
    Choices source(seed);
    std::vector<uint8_t> bytes(seed % 2 == 0 ? 20'000 : source.below(600), static_cast<uint8_t>(seed));
    if (seed % 2 != 0)
      std::ranges::generate(bytes, [&] { return source.below(256); });
    Choices choices(bytes);
    ASSERT_TRUE(is_valid(generate_case(choices))) << seed;
  }
}

// Run under Clang and GCC, and with libstdc++ and libc++, this shows that no draw depends on any of them.
// A deliberate change to the generator changes the number.
TEST(Generate, ASeedAlwaysGivesTheSameCase) {
  uint64_t hash = 0;
  for (uint64_t seed = 0; seed < 300; ++seed)
    hash = hash_combine(hash, hash_text(ir::print(from_seed(seed).subject)));
  EXPECT_EQ(hash, 10617034604638490268U);
}

TEST(Generate, ReachesItsTargets) {
  Statistics statistics;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    Choices choices(seed);
    statistics.add(generate(choices), choices);
  }
  for (Shape shape : ir::all_shapes())
    // These cases have no declarations. The generator of structured cases reaches that shape.
    EXPECT_EQ(statistics.share(shape) >= 0.01, shape != Shape::CrossedArms) << name(shape);
  for (const PatternInfo& row : pattern_table)
    EXPECT_GE(statistics.share(row.pattern), 0.05) << row.name;
  EXPECT_GE(statistics.blocks_run(), 0.8);
  EXPECT_GE(statistics.edges_run(), 0.7);
  EXPECT_GE(statistics.sensitivity(), 0.7);
  EXPECT_EQ(statistics.trivial(), 0);
}

TEST(Generate, GivesAboutTheBlocksAskedFor) {
  for (uint32_t blocks : {30, 300, 3000})
    for (uint64_t seed = 0; seed < 8; ++seed) {
      const ir::Case subject = from_seed(seed, {.blocks = blocks, .lanes = 4, .family = Family(seed % 4)}).subject;
      EXPECT_NEAR(static_cast<double>(ir::block_count(subject.program)), blocks, 0.4 * blocks);
      EXPECT_EQ(subject.launch.lanes(), 4U);
      ASSERT_TRUE(is_valid(subject));
    }
}

TEST(Generate, KeepsToTheFamily) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const auto family = Family(seed % 4);
    const ir::ShapeSet shapes = ir::shapes_of(from_seed(seed, {.blocks = 60, .lanes = 2, .family = family}).subject);
    EXPECT_EQ(shapes.contains(Shape::Irreducible), family == Family::Irreducible) << seed;
    EXPECT_FALSE(family == Family::Acyclic && shapes.contains(Shape::Loop)) << seed;
  }
}

TEST(Generate, ObeysLimits) {
  for (uint64_t seed = 0; seed < 600; ++seed) {
    Choices choices(seed);
    ir::Limits limits;
    for (bool* flag : {&limits.cheap_yields, &limits.recursion, &limits.indirect_calls, &limits.yields,
                       &limits.recursive_yields, &limits.uniform_yields, &limits.prefer_yields})
      *flag = choices.one_in(2);
    limits.features = {};
    for (const ir::Feature feature : ir::all_features.list())
      limits.features.insert_if(choices.percent(70), feature);
    limits.blocks = choices.between(1, 40);
    limits.lanes = choices.between(1, 40);
    limits.group_lanes = choices.between(1, 40);
    for (uint32_t& size : limits.group_size)
      size = choices.between(1, 12);
    ASSERT_TRUE(is_valid(generate_case(choices, {.limits = limits}), limits)) << seed;
  }
}

TEST(Generate, AvoidsEachShapeWithoutBecomingTrivial) {
  for (Shape shape : ir::all_shapes())
    for (uint64_t seed = 0; seed < 25; ++seed) {
      const Generated generated = from_seed(seed, {.avoid = {shape}});
      ASSERT_FALSE(ir::shapes_of(generated.subject).contains(shape)) << name(shape) << seed;
      ASSERT_FALSE(generated.trivial) << name(shape) << seed;
    }
}

TEST(Generate, AvoidsAllShapesAtOnce) {
  GeneratorOptions options;
  for (Shape shape : ir::all_shapes())
    options.avoid.insert(shape);
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const ir::Case subject = from_seed(seed, options).subject;
    ASSERT_TRUE(is_valid(subject));
    ASSERT_TRUE(ir::shapes_of(subject).empty());
  }
}

/// The edges that each lane takes in the functions that may yield.
class YieldingPaths final : public ir::Observer {
public:
  explicit YieldingPaths(const ir::Program& program) : calls_(program) {}
  void on_lane(uint32_t) override { paths.push_back(0); }
  void on_edge(ir::FunctionId function, BlockId block, uint32_t edge) override {
    if (calls_.may_yield[function])
      for (uint32_t part : {index(function), index(block), edge})
        paths.back() = hash_combine(paths.back(), part);
  }
  std::vector<uint64_t> paths;

private:
  ir::CallGraph calls_;
};

TEST(Generate, LanesOfAGroupReachUniformYieldsTogether) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const ir::Case subject = from_seed(seed, {.limits = {.uniform_yields = true, .prefer_yields = true}}).subject;
    YieldingPaths observer(subject.program);
    const auto traces = ir::testing::traces(subject, {.observer = &observer});
    EXPECT_TRUE(std::ranges::any_of(traces, [](const ir::Trace& trace) {
      return std::ranges::count(trace, ir::Tag::Yield, &ir::TraceEntry::tag) != 0;
    })) << seed;
    for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane)
      ASSERT_EQ(observer.paths[lane], observer.paths[lane - lane % subject.launch.lanes_per_group()]) << seed;
  }
}

TEST(Statistics, MeasuresAKnownCase) {
  const Generated generated{ir::testing::parse(R"(
    func @main -> i32 {
    ^entry:
      %no: i1 = const 0
      %x: i32 = const 1
      cond_br %no, ^never, ^done
    ^never:
      unreachable
    ^orphan:
      br ^done
    ^done:
      return %x
    })")};
  Statistics statistics;
  Choices choices(1);
  statistics.add(generated, choices);
  EXPECT_DOUBLE_EQ(statistics.blocks_run(), 2.0 / 3);
  EXPECT_EQ(statistics.edges_run(), 0.5);
  EXPECT_EQ(statistics.sensitivity(), 1);
  EXPECT_EQ(statistics.mean_steps(), 4);
  EXPECT_EQ(statistics.share(Shape::DeadEnd), 1);
  EXPECT_EQ(statistics.share(Shape::Loop), 0);
}

TEST(Statistics, ADeadInstructionIsNotSensitive) {
  const Generated generated{ir::testing::parse(R"(
    func @main -> i32 {
    ^entry:
      %dead: i32 = const 0
      %x: i32 = const 1
      return %x
    })")};
  Statistics statistics;
  Choices choices(1);
  for (uint32_t i = 0; i < 500; ++i)
    statistics.add(generated, choices);
  EXPECT_NEAR(statistics.sensitivity(), 0.5, 0.05);
}

bool same_graph(const ir::Function& one, const ir::Function& other) {
  return std::ranges::equal(one.blocks, other.blocks, [](const ir::Block& a, const ir::Block& b) {
    return a.terminator.kind == b.terminator.kind && a.merge == b.merge && a.continue_target == b.continue_target &&
           std::ranges::equal(a.terminator.edges, b.terminator.edges, {}, &ir::Edge::target, &ir::Edge::target);
  });
}

TEST(FleshOut, KeepsAnyGraph) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Choices choices(seed);
    std::vector<ir::Function> skeletons(choices.between(1, 3));
    for (ir::Function& skeleton : skeletons) {
      const uint32_t size = choices.between(2, 12);
      const auto any = [&] { return BlockId{choices.between(1, size - 1)}; };
      while (skeleton.blocks.size() < size) {
        const BlockId id = add_block(skeleton);
        for (uint32_t edges = choices.below(5); edges > 0; --edges)
          add_edge(skeleton, id, any(), choices);
        ir::Block& block = skeleton.blocks[id];
        if (block.terminator.edges.size() < 2 && choices.one_in(4))
          block.terminator.kind = block.terminator.edges.empty() ? TerminatorKind::Unreachable
                                  : choices.one_in(2)            ? TerminatorKind::Yield
                                                                 : TerminatorKind::Switch;
        if (choices.one_in(3))
          block.merge = any();
      }
    }
    const ir::Case subject = flesh_out(skeletons, choices, {.lanes = 4});
    ASSERT_TRUE(is_valid(subject)) << seed;
    ASSERT_TRUE(std::ranges::equal(std::span(subject.program.functions).last(skeletons.size()), skeletons, same_graph));
  }
}

TEST(FleshOut, HoldsAGraphWhoseOnlyPathOverflowsTheTrace) {
  ir::Function skeleton;
  for (uint32_t block = 1; block <= ir::max_trace_entries; ++block)
    skeleton.blocks.add({.terminator = {TerminatorKind::Yield, {}, {{BlockId{block}}}}});
  add_block(skeleton);
  Choices choices(1);
  const ir::Case subject = flesh_out(skeleton, choices);
  ASSERT_TRUE(is_valid(subject));
  ASSERT_EQ(subject.program.functions.size(), 2U);
  EXPECT_TRUE(same_graph(subject.program.functions.back(), skeleton));
}

/// Each block's successors, with 0 for none.
using Pairs = std::vector<std::array<uint32_t, 2>>;

/// The least list of successors over all numberings of the blocks that keep block 0 in its place.
Pairs canonical(const Pairs& graph) {
  std::vector<uint32_t> number(graph.size());
  std::ranges::generate(number, [next = 0U]() mutable { return next++; });
  Pairs least;
  Pairs spelling(graph.size());
  do {
    for (size_t block = 0; block < graph.size(); ++block) {
      const auto [low, high] = std::minmax(number[graph[block][0]], number[graph[block][1]]);
      spelling[number[block]] = {low, high};
    }
    if (least.empty() || spelling < least)
      least = spelling;
  } while (std::next_permutation(number.begin() + 1, number.end()));
  return least;
}

bool all_reachable(const Pairs& graph) {
  uint32_t reached = 1;
  for (uint32_t before = 0; before != reached;) {
    before = reached;
    for (size_t block = 0; block < graph.size(); ++block)
      if ((reached >> block & 1) != 0)
        reached |= 1U << graph[block][0] | 1U << graph[block][1];
  }
  return reached + 1 == 1U << graph.size();
}

void add_by_brute_force(uint32_t size, std::set<Pairs>& graphs) {
  Pairs choices;
  for (uint32_t high = 0; high < size; ++high)
    for (uint32_t low = 0; low <= high; ++low)
      choices.push_back({low, high});
  Pairs graph(size);
  for (size_t code = 0;; ++code) {
    size_t rest = code;
    for (auto& successors : graph)
      successors = choices[std::exchange(rest, rest / choices.size()) % choices.size()];
    if (rest != 0)
      return;
    // Every graph has a numbering in which block 0 leads only to blocks 1 and 2. Skipping the others spares the test
    // most of its time.
    if (graph[0][1] <= 2 && all_reachable(graph))
      graphs.insert(canonical(graph));
  }
}

TEST(Exhaustive, ListsEachGraphThatBruteForceFindsOnce) {
  std::set<Pairs> expected;
  for (uint32_t size = 1; size <= 5; ++size)
    add_by_brute_force(size, expected);
  const ExhaustiveGraphs graphs(5);
  std::set<Pairs> listed;
  for (uint64_t i = 0; i < graphs.size(); ++i) {
    Pairs graph;
    for (const ir::Block& block : graphs.skeleton(i).blocks) {
      graph.emplace_back();
      for (size_t edge = 0; edge < block.terminator.edges.size(); ++edge)
        graph.back()[edge] = index(block.terminator.edges[edge].target);
    }
    listed.insert(canonical(graph));
  }
  EXPECT_EQ(graphs.size(), expected.size());
  EXPECT_TRUE(listed == expected);
}

TEST(Exhaustive, MakesAValidCaseOfEachGraph) {
  const ExhaustiveGraphs graphs(4);
  for (uint64_t i = 0; i < graphs.size(); ++i) {
    Choices choices(i);
    const ir::Case subject = graphs.make(i, choices, {.lanes = 4});
    ASSERT_TRUE(is_valid(subject)) << i;
    const ir::Function skeleton = graphs.skeleton(i);
    const auto returns = [](const ir::Block& block) { return block.terminator.edges.empty(); };
    EXPECT_EQ(subject.program.functions.size(), std::ranges::any_of(skeleton.blocks, returns) ? 1U : 2U);
    EXPECT_TRUE(std::ranges::equal(subject.program.functions.back().blocks, skeleton.blocks,
                                   [](const ir::Block& a, const ir::Block& b) {
                                     return std::ranges::is_permutation(a.terminator.edges, b.terminator.edges, {},
                                                                        &ir::Edge::target, &ir::Edge::target);
                                   }));
  }
}

} // namespace
} // namespace ravel::fuzzers

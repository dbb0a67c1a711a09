#include "ir/case_testing.h"
#include "ir/print.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/graphs_testing.h"
#include "pipeline/structurizer/structurize.h"
#include "support/choices.h"

#include <gmock/gmock.h>

#include <set>

namespace ravel::structurizer {
namespace {

using testing::case_on;
using testing::Successors;

size_t count_emits(const ir::Function& function) {
  size_t count = 0;
  for (const ir::Block& block : function.blocks)
    count += std::ranges::count(block.instructions, ir::Op::Emit, &ir::Instruction::op);
  return count;
}

/// Checks every promise of `structurize`, and returns how many lanes it could compare.
size_t check(const Successors& graph) {
  const ir::Case input = case_on(graph);
  ir::Case output = input;
  output.program = structurize(input.program).value();
  const ir::Function& function = output.program.functions[ir::entry_function];
  const auto both = [&] { return graph.size() > 50 ? std::string() : ir::print(input) + ir::print(output); };

  if (const auto verified = ir::verify(output); !verified) {
    ADD_FAILURE() << verified.error().message << both();
    return 0;
  }
  const auto breach = spirv::validate(function, {.maximal_reconvergence = true});
  EXPECT_FALSE(breach) << spirv::to_string(*breach) << both();
  const auto reachable = ir::depth_first(ir::control_flow_graph(input.program.functions[ir::entry_function])).preorder;
  size_t edges = 0;
  for (const ir::BlockId block : reachable)
    edges += graph[index(block)].size();
  EXPECT_LE(function.blocks.size(), (4 * edges) + 4) << both();
  EXPECT_EQ(count_emits(function), reachable.size()) << both();
  for (const ir::Block& block : function.blocks) {
    std::set<ir::BlockId> targets;
    for (const ir::Edge& edge : block.terminator.edges)
      EXPECT_TRUE(targets.insert(edge.target).second) << both();
  }

  size_t compared = 0;
  for (uint32_t lane = 0; lane < input.launch.lanes(); ++lane)
    if (const auto expected = ir::run_lane(input, lane)) {
      const auto actual = ir::run_lane(output, lane, {.step_budget = 10'000'000});
      EXPECT_TRUE(actual && actual->trace == expected->trace) << "lane " << lane << both();
      ++compared;
    }
  return compared;
}

TEST(Structurize, AStructuredGraphOnlyGainsDeclarations) {
  const auto text = [](std::string_view first, std::string_view second) {
    return fmt::format(R"(func @main -> i32 {{
^b0{}:
  %0: i32 = lane_id 0
  %1: i1 = eq %0, %0
  cond_br %1, ^b1, ^b2
^b1:
  return %0
^b2{}:
  cond_br %1, ^b3, ^b4
^b3:
  br ^b4
^b4:
  return %0
}}
)",
                       first, second);
  };
  const auto function = [](std::string_view source) { return ir::testing::parse(source).program; };
  EXPECT_EQ(structurize(function(text("", ""))).value(), function(text(" merge ^b2", " merge ^b4")));
  EXPECT_EQ(structurize(function(text(" merge ^b3", ""))).value(), function(text(" merge ^b2", " merge ^b4")));
}

TEST(Structurize, APathThatNeverUsesAValuePassesPoison) {
  // Block 5 uses a value of block 3, and now stands after a merge that the exit from block 2 also gets to.
  ir::Case subject = case_on({{1}, {2}, {3, 4}, {1, 5}, {6}, {6}, {}});
  const auto expected = ir::testing::traces(subject);
  subject.program = structurize(subject.program).value();
  EXPECT_THAT(ir::print(subject), ::testing::HasSubstr("i32 = poison"));
  EXPECT_EQ(ir::testing::traces(subject), expected);
}

TEST(Structurize, EveryGraphOfFourBlocks) {
  std::vector<std::vector<uint32_t>> endings{{}};
  for (uint32_t a = 1; a < 4; ++a) {
    endings.push_back({a});
    for (uint32_t b = a; b < 4; ++b)
      endings.push_back({a, b});
  }
  endings.push_back({1, 2, 3});
  size_t compared = 0;
  for (const std::vector<uint32_t>& first : {std::vector<uint32_t>{1}, {1, 2}, {1, 2, 3}})
    for (const auto& second : endings)
      for (const auto& third : endings)
        for (const auto& fourth : endings) {
          compared += check({first, second, third, fourth});
          ASSERT_FALSE(HasFailure());
        }
  EXPECT_GT(compared, 3000);
}

TEST(Structurize, RandomGraphs) {
  size_t compared = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Choices choices(seed);
    Successors graph(choices.between(3, seed % 10 == 0 ? 200 : 25));
    // Short edges make nests of loops, and long ones make irreducible tangles.
    const uint32_t reach = choices.between(2, graph.size());
    const uint32_t backwards = choices.below(50);
    for (uint32_t block = 0; block + 1 < graph.size(); ++block)
      for (uint32_t edges = choices.one_in(12) && block > 0 ? 0 : choices.between(1, 3); edges > 0; --edges) {
        const uint32_t distance = choices.below(reach);
        graph[block].push_back(choices.percent(backwards) ? std::max(block, distance + 1) - distance
                                                          : std::min<size_t>(block + 1 + distance, graph.size() - 1));
      }
    compared += check(graph);
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
  EXPECT_GT(compared, 8000);
}

TEST(Structurize, LongChainsOfJumpsToTheEndStayWithinTheNestingLimit) {
  for (const uint32_t ends : {1, 2, 100}) {
    Successors graph(3000 + ends);
    for (uint32_t block = 0; block < 3000; ++block)
      graph[block] = {block + 1, 3000 + (block % ends)};
    for (uint32_t block = 3000; block + 1 < graph.size(); ++block)
      graph[block] = {block + 1};
    EXPECT_EQ(check(graph), 8);
  }
}

TEST(Structurize, DestinationsShareTheSlotsForTheirArguments) {
  // A switch whose cases all fall through, each with a parameter.
  Successors graph(1001);
  for (uint32_t block = 1; block < graph.size(); ++block) {
    graph[0].push_back(block);
    if (block > 1)
      graph[block - 1] = {block};
  }
  const ir::Program program = structurize(case_on(graph).program).value();
  for (const ir::Block& block : program.functions[ir::entry_function].blocks)
    ASSERT_LE(block.parameters.size(), 2);
}

TEST(Structurize, LongChains) {
  for (const Successors& piece : {testing::diamond, testing::loop, testing::irreducible_cycle})
    check(testing::chain(piece, 5000));
}

Successors nested_loops(uint32_t depth) {
  Successors graph((2 * depth) + 2);
  for (uint32_t block = 0; block <= depth; ++block)
    graph[block] = {block + 1};
  for (uint32_t level = 0; level < depth; ++level)
    graph[depth + 1 + level] = {depth - level, depth + 2 + level};
  return graph;
}

TEST(Structurize, RefusesWhatSpirvCannotHold) {
  check(nested_loops(1023));
  for (const uint32_t depth : {1024, 20'000})
    EXPECT_EQ(structurize(case_on(nested_loops(depth)).program).error().message,
              "the structured form would nest more than 1023 deep, which is SPIR-V's limit");
  // This ladder is entered at both ends, so it has a cycle for each pair of blocks, and no natural loop.
  Successors ladder{{1, 2100}};
  for (uint32_t block = 1; block <= 2100; ++block)
    ladder.push_back({std::max(block - 1, 1U), block + 1});
  ladder.emplace_back();
  EXPECT_FALSE(structurize(case_on(ladder).program));
  EXPECT_EQ(structurize(case_on({std::vector<uint32_t>(16'385, 1), {}}).program).error().message,
            "a switch has more than 16383 cases, which is SPIR-V's limit");
}

} // namespace
} // namespace ravel::structurizer

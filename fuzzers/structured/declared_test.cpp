#include "fuzzers/generators/patterns.h"
#include "fuzzers/generators/skeleton.h"
#include "fuzzers/structured/declared.h"
#include "fuzzers/structured/grammar.h"
#include "ir/case_testing.h"
#include "ir/dominators.h"
#include "ir/edit.h"
#include "ir/print.h"
#include "pipeline/spirv/validator/validate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;

TEST(Declared, TheGrammarBreaksNoRule) {
  for (uint64_t seed = 0; seed < 5000; ++seed) {
    Choices choices(seed);
    const uint32_t blocks = choices.between(1, 40);
    ir::Function skeleton = declared_skeleton(blocks, true, true, choices);
    ASSERT_EQ(skeleton.blocks.size(), blocks);
    ir::reorder_blocks(skeleton, spirv::structured_order(skeleton));
    ir::remove_unreachable_blocks(skeleton);
    const auto breach = spirv::validate(skeleton);
    ASSERT_FALSE(breach) << "seed " << seed << ": " << spirv::to_string(*breach);
  }
}

TEST(Declared, TheGrammarOfStatementsBreaksNoRule) {
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Choices choices(seed);
    const uint32_t blocks = choices.between(1, 60);
    ir::Function skeleton = statement_skeleton(blocks, true, true, choices);
    ASSERT_LE(skeleton.blocks.size(), blocks);
    ir::reorder_blocks(skeleton, spirv::structured_order(skeleton));
    const auto breach = spirv::validate(skeleton);
    ASSERT_FALSE(breach) << "seed " << seed << ": " << spirv::to_string(*breach);
  }
}

/// Counts the corners of the rules that a function uses.
void count_corners(const ir::Function& function, std::map<std::string, int>& seen) {
  const ir::Graph flow = ir::control_flow_graph(function);
  const ir::Dominators real(flow);
  const ir::Dominators structural(ir::structural_graph(function));
  for (const BlockId id : function.blocks.ids()) {
    const ir::Block& block = function.blocks[id];
    seen["dead block"] += !structural.reachable(id);
    if (!block.merge)
      continue;
    seen["unreachable merge"] += real.reachable(id) && !real.reachable(*block.merge);
    seen["merge is a loop header"] += function.blocks[*block.merge].continue_target.has_value();
    seen["single-block loop"] += block.continue_target == id;
    if (block.continue_target && block.continue_target != id) {
      const ir::Block& target = function.blocks[*block.continue_target];
      seen["unreachable continue"] += real.reachable(id) && !real.reachable(*block.continue_target);
      seen["continue target is a loop header"] += target.continue_target.has_value();
      seen["continue target is a selection header"] += target.merge && !target.continue_target;
    }
    const auto targets = flow.successors(id);
    if (block.terminator.kind == ir::TerminatorKind::Switch)
      for (const BlockId target : targets.subspan(1)) {
        if (target == block.merge)
          continue;
        seen["shared case"] += std::ranges::count(targets, target) > 1;
        seen["fallthrough"] += std::ranges::any_of(
            flow.predecessors(target), [&](BlockId from) { return from != id && !structural.dominates(target, from); });
      }
    for (const BlockId from : flow.predecessors(*block.merge))
      seen["break from a nested selection"] += from != id && function.blocks[from].merge.has_value();
  }
  seen["early convergence"] +=
      spirv::validate(function, {.maximal_reconvergence = true}).value_or(spirv::Breach{}).rule ==
      spirv::Rule::Reconvergence;
}

TEST(Declared, CasesAreValidAndUseEveryCorner) {
  std::map<std::string, int> seen;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    Choices choices(seed);
    const ir::Case subject = generate_declared_case(choices, {.lanes = 2});
    ir::testing::traces(subject);
    ASSERT_FALSE(spirv::validate(subject.program)) << ir::print(subject);
    for (const ir::Function& function : subject.program.functions)
      count_corners(function, seen);
    seen["crossed arms"] += ir::shapes_of(subject).contains(ir::Shape::CrossedArms);
    const Patterns patterns = patterns_of(subject.program);
    for (const PatternInfo& row : pattern_table)
      seen[std::string(row.name)] += patterns.contains(row.pattern);
  }
  EXPECT_EQ(seen.size(), 12 + pattern_table.size());
  for (const auto& [corner, count] : seen)
    EXPECT_GE(count, 10) << corner;
}

TEST(Declared, NearlyValidCasesRunAndBreakEveryRuleOfTheGraph) {
  std::set<std::string_view> broken;
  int valid = 0;
  for (uint64_t seed = 0; seed < 4000; ++seed) {
    Choices choices(seed);
    const ir::Case subject = generate_nearly_declared_case(choices, {.lanes = 1});
    ir::testing::traces(subject);
    if (const auto breach = spirv::validate(subject.program))
      broken.insert(name(breach->rule));
    else
      ++valid;
  }
  EXPECT_GT(valid, 400);
  for (auto rule = std::to_underlying(spirv::Rule::SharedMerge); rule < std::to_underlying(spirv::Rule::Reconvergence);
       ++rule)
    EXPECT_TRUE(broken.contains(name(spirv::Rule{rule}))) << name(spirv::Rule{rule});
}

TEST(Declared, AYieldRunsIfOneIsAskedFor) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Choices choices(seed);
    const ir::Case subject = generate_declared_case(choices, {.limits = {.prefer_yields = true}, .lanes = 1});
    const ir::Trace trace = ir::testing::traces(subject).front();
    EXPECT_TRUE(std::ranges::any_of(trace, [](const auto& entry) { return entry.tag == ir::Tag::Yield; })) << seed;
  }
}

TEST(Declared, AnyBytesGiveACaseWithinTheOptions) {
  for (uint32_t round = 0; round < 256; ++round) {
    const std::vector<uint8_t> bytes(size_t{round} * 8, round);
    Choices choices(bytes);
    const GeneratorOptions options{
        .limits = {.yields = false, .blocks = 1 + (round % 12), .lanes = 4},
        .avoid = {ir::Shape::Switch},
    };
    const ir::Case subject =
        round % 3 == 0 ? generate_nearly_declared_case(choices, options) : generate_declared_case(choices, options);
    ir::testing::traces(subject);
    EXPECT_EQ(ir::exceeded_limit(subject, options.limits), std::nullopt);
    EXPECT_FALSE(ir::shapes_of(subject).contains(ir::Shape::Switch));
  }
}

} // namespace
} // namespace ravel::fuzzers

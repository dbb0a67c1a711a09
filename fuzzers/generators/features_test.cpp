#include "fuzzers/generators/generate.h"
#include "fuzzers/generators/generators_testing.h"
#include "fuzzers/generators/statistics.h"
#include "ir/print.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace ravel::fuzzers {
namespace {

using testing::is_valid;

const GeneratorOptions with_all{.limits = {.features = ir::all_features, .interaction_percent = 15}, .lanes = 4};

TEST(Features, CasesAreValidAndUseEveryOpAndEveryKindOfType) {
  Statistics statistics;
  std::set<ir::Op> ops;
  std::set<ir::Type> in_phis;
  uint64_t hash = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    Choices choices(seed);
    const Generated generated = generate(choices, with_all);
    ASSERT_TRUE(is_valid(generated.subject, with_all.limits)) << seed;
    statistics.add(generated, choices);
    hash = hash_combine(hash, hash_text(print(generated.subject)));
    for (const ir::Function& function : generated.subject.program.functions)
      for (const ir::Block& block : function.blocks) {
        for (const ir::Instruction& instruction : block.instructions)
          ops.insert(instruction.op);
        for (const ir::ValueId parameter : block.parameters)
          in_phis.insert(function.type(parameter));
      }
  }
  for (const ir::OpInfo& row : ir::op_table())
    EXPECT_EQ(ops.contains(row.op), !row.pipeline_only) << row.name;
  for (const ir::ScalarInfo& row : ir::scalar_table)
    EXPECT_TRUE(in_phis.contains(row.type)) << row.name;
  EXPECT_TRUE(std::ranges::any_of(in_phis, ir::is_vector) && std::ranges::any_of(in_phis, ir::is_array));
  EXPECT_NEAR(statistics.basic(), 0.4, 0.1);
  EXPECT_GE(statistics.sensitivity(), 0.7);
  EXPECT_LE(statistics.retried(), 0.05);
  EXPECT_EQ(statistics.trivial(), 0);
  // No draw depends on the compiler's order of evaluation. A deliberate change to the generator changes the number.
  EXPECT_EQ(hash, 14388111555444588639U);
}

TEST(Features, CheapYieldsAreNotBounded) {
  const auto most_yields = [](bool cheap) {
    size_t most = 0;
    for (uint64_t seed = 0; seed < 150; ++seed) {
      Choices choices(seed);
      const ir::Case subject =
          generate_case(choices, {.limits = {.prefer_yields = true, .cheap_yields = cheap}, .lanes = 1});
      size_t yields = 0;
      for (const ir::Function& function : subject.program.functions)
        for (const ir::Block& block : function.blocks)
          yields += block.terminator.kind == ir::TerminatorKind::Yield ? 1 : 0;
      most = std::max(most, yields);
    }
    return most;
  };
  EXPECT_GT(most_yields(true), most_yields(false));
}

} // namespace
} // namespace ravel::fuzzers

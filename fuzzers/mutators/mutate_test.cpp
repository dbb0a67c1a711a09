#include "fuzzers/generators/generators_testing.h"
#include "fuzzers/mutators/edits.h"
#include "fuzzers/mutators/mutate.h"
#include "ir/case_testing.h"
#include "ir/edit.h"
#include "pipeline/spirv/validator/validate.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::Shape;
using ir::testing::traces;
using testing::is_valid;

const GeneratorOptions small{
    .limits = {.features = ir::all_features.without(ir::interactions)}, .blocks = 14, .lanes = 4};

ir::Case declared_loop() {
  return ir::testing::parse(R"(
    oracle vm
    group_size 2 1 1
    lane 0: 3
    lane 1: 0
    expect 1: result 0
    func @main -> i32 {
    ^entry:
      %n: i32 = lane_input 0
      %zero: i32 = const 0
      %one: i32 = const 1
      br ^header(%n, %zero)
    ^header(%i: i32, %sum: i32) merge ^done continue ^latch:
      %more: i1 = slt %zero, %i
      cond_br %more, ^body, ^done
    ^body merge ^join:
      %odd: i1 = trunc %i
      cond_br %odd, ^then, ^join
    ^then:
      emit %i
      br ^join
    ^join:
      br ^latch
    ^latch:
      %next: i32 = sub %i, %one
      %total: i32 = add %sum, %i
      br ^header(%next, %total)
    ^done:
      return %sum
    })");
}

/// Calls `check` with each generated case that the edit finds a place in, and with what the edit made of it.
template <class Check>
void for_each_edited(Edit* edit, Check check) {
  uint32_t edited = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Choices choices(seed);
    const ir::Case before = generate_case(choices, small);
    ir::Case after = before;
    const bool applied = edit(after, choices);
    ASSERT_EQ(applied, after != before);
    const auto verified = ir::verify(after);
    ASSERT_TRUE(verified.has_value()) << to_string(after.program, verified.error());
    edited += applied ? 1 : 0;
    if (applied)
      check(before, after);
  }
  EXPECT_GE(edited, 30U);
}

size_t edge_count(const ir::Case& subject) {
  size_t edges = 0;
  for (const ir::Function& function : subject.program.functions)
    for (const ir::Block& block : function.blocks)
      edges += block.terminator.edges.size();
  return edges;
}

TEST(Edits, SomeKeepEveryTrace) {
  for (Edit* edit : {split_edge, copy_argument, pack_parameters, outline_region, inline_call})
    for_each_edited(
        edit, [](const ir::Case& before, const ir::Case& after) { EXPECT_TRUE(traces(before) == traces(after)); });
}

TEST(Edits, ChangeTheGraphAsTheirNamesSay) {
  using Case = const ir::Case&;
  for_each_edited(retarget_edge, [](Case before, Case after) { EXPECT_EQ(edge_count(after), edge_count(before)); });
  for_each_edited(add_edge, [](Case before, Case after) { EXPECT_GT(edge_count(after), edge_count(before)); });
  for_each_edited(remove_edge, [](Case before, Case after) { EXPECT_LT(edge_count(after), edge_count(before)); });
  for_each_edited(make_irreducible,
                  [](Case, Case after) { EXPECT_TRUE(shapes_of(after).contains(Shape::Irreducible)); });
  for_each_edited(insert_yield, [](Case, Case after) { EXPECT_TRUE(shapes_of(after).contains(Shape::Yield)); });
  for_each_edited(change_instruction,
                  [](Case before, Case after) { EXPECT_EQ(edge_count(after), edge_count(before)); });
  for (Edit* edit : {change_inputs, change_launch})
    for_each_edited(edit, [](Case before, Case after) { EXPECT_TRUE(after.program == before.program); });
}

TEST(Mutate, ChainsOfMutantsStayValid) {
  uint32_t unchanged = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Choices choices(seed);
    ir::Case subject = generate_case(choices, small);
    for (uint32_t step = 0; step < 12; ++step) {
      ir::Case mutant =
          step % 6 == 5 ? crossover(subject, generate_case(choices, small), choices) : mutate(subject, choices);
      ASSERT_TRUE(is_valid(mutant)) << seed << ' ' << step;
      unchanged += mutant == subject ? 1 : 0;
      subject = std::move(mutant);
    }
  }
  EXPECT_EQ(unchanged, 0U);
}

TEST(Mutate, KeepsLanesThatInteractValid) {
  const GeneratorOptions options{
      .limits = {.features = ir::all_features, .wave_size = 4, .interaction_percent = 100}, .blocks = 10, .lanes = 8};
  uint32_t interacting = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Choices choices(seed);
    ir::Case subject = generate_case(choices, options);
    for (uint32_t step = 0; step < 6; ++step) {
      subject = step == 3 ? crossover(subject, generate_case(choices, options), choices, options)
                          : mutate(subject, choices, options);
      ASSERT_TRUE(is_valid(subject, options.limits)) << seed << ' ' << step;
      interacting += lanes_interact(subject.program) ? 1 : 0;
    }
  }
  EXPECT_GE(interacting, 80U);
}

TEST(Mutate, TakesAnyBytesAndTheSmallestCase) {
  const ir::Case smallest = ir::testing::parse("func @main -> i1 {\n^a:\n %x: i1 = const 1\n return %x\n}");
  for (uint32_t byte = 0; byte < 256; ++byte) {
    const std::vector<uint8_t> bytes(4000, static_cast<uint8_t>(byte));
    Choices choices(bytes);
    ASSERT_TRUE(is_valid(mutate(byte % 2 == 0 ? smallest : declared_loop(), choices))) << byte;
    ASSERT_TRUE(is_valid(crossover(smallest, smallest, choices))) << byte;
  }
}

TEST(Mutate, ObeysLimitsAndAvoidsShapes) {
  const GeneratorOptions options{.limits = {.features = {}, .yields = false, .blocks = 20, .lanes = 16},
                                 .avoid = {Shape::Irreducible, Shape::Copy}};
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Choices choices(seed);
    const ir::Case parent = generate_case(choices, seed % 4 == 0 ? small : options);
    const ir::Case mutant =
        seed % 3 == 0 ? crossover(parent, parent, choices, options) : mutate(parent, choices, options);
    ASSERT_TRUE(is_valid(mutant, options.limits)) << seed;
    ASSERT_FALSE(shapes_of(mutant).intersects(options.avoid)) << seed;
  }
}

TEST(Mutate, KeepsDeclarationsValidAndDropsWhatNoLongerHolds) {
  const ir::Case parent = declared_loop();
  uint32_t new_graphs = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Choices choices(seed);
    const ir::Case mutant = seed % 10 == 0 ? crossover(parent, parent, choices) : mutate(parent, choices);
    ASSERT_TRUE(is_valid(mutant)) << seed;
    ASSERT_FALSE(spirv::validate(mutant.program).has_value()) << ir::print(mutant);
    EXPECT_FALSE(mutant.oracle.has_value());
    EXPECT_TRUE(mutant.expected.empty());
    new_graphs += edge_count(mutant) != edge_count(parent) ? 1 : 0;
  }
  EXPECT_GE(new_graphs, 100U);
}

TEST(Crossover, RunsTheDonorOnItsOwnInputs) {
  const ir::Case host = ir::testing::parse(R"(
    input 5
    lane 0: 7
    func @main -> i32 {
    ^entry:
      %a: i32 = input 0
      %b: i32 = lane_input 0
      %sum: i32 = add %a, %b
      return %sum
    })");
  ir::Case donor = host;
  donor.inputs = {.uniform = {100}, .per_lane = {20}, .lane_words = 1};
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Choices choices(seed);
    EXPECT_EQ(to_string(traces(crossover(host, donor, choices))[0]), "emit 120, result 12");
  }
}

} // namespace
} // namespace ravel::fuzzers

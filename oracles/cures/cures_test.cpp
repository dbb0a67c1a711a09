#include "fuzzers/generators/generate.h"
#include "fuzzers/structured/declared.h"
#include "oracles/cured_check.h"
#include "oracles/cures/cures.h"
#include "oracles/oracle_testing.h"
#include "oracles/stages/case_stages.h"
#include "pipeline/spirv/validator/validate.h"

#include <gtest/gtest.h>

namespace ravel::cures {
namespace {

using oracles::Input;

/// Each of a cure's rewritten cases, with the original.
void for_each_cured(const oracles::Cure& cure, const std::function<void(const Input&, const ir::Case&)>& visit,
                    ir::Features features = ir::basic_features) {
  int changed = 0;
  for (uint64_t seed = 0; seed < 3000 && changed < 10; ++seed) {
    Choices choices(seed);
    const fuzzers::GeneratorOptions options{
        .limits = {.features = features}, .blocks = 24, .lanes = features.contains(ir::Feature::Shared) ? 4U : 3U};
    const Input input = Input::from_case(cure.rewrite != nullptr ? fuzzers::generate_case(choices, options)
                                                                 : fuzzers::generate_declared_case(choices, options))
                            .value();
    const std::optional<Input> whole = cure.rewrite != nullptr ? rewritten(cure, input.subject) : std::nullopt;
    const oracles::ArtifactPtr edited = cure.rewrite != nullptr ? nullptr : cure.edit.before(*input.artifact());
    if (whole || edited) {
      ++changed;
      visit(input, whole ? whole->subject : as_case(*edited));
    }
  }
  EXPECT_GT(changed, 0) << cure.name;
}

TEST(Cures, KeepEveryTraceAndValidDeclarations) {
  for (const oracles::Cure& cure :
       {both_edges_alike(), constant_multiply_add(), crossed_arms(), endless_loop(), merge_heads_loop(),
        value_from_loop(), recursive_argument(), unsigned_min_max(), signed_operations(), header_in_two_roles(),
        break_from_switch(), default_among_cases(), fallthrough(), dead_blocks(), unreachable_as_return(),
        both_edges_to_merge(), switch_without_cases(), merge_before_latch()})
    for_each_cured(cure, [&](const Input& input, const ir::Case& cured) {
      ASSERT_TRUE(ir::verify(cured)) << cure.name;
      EXPECT_EQ(evaluate_case(cured, input), oracles::pass()) << cure.name;
      EXPECT_TRUE(cure.rewrite != nullptr || !spirv::validate(cured.program)) << cure.name;
    });
}

TEST(Cures, ForNarrowIntegersAndFloatsKeepEveryTrace) {
  for (const oracles::Cure& cure :
       {double_round_even(), narrow_byte_swap(), narrow_signed_division(), narrow_sign_extension(),
        narrow_signed_shift(), signed_conversion(), aggregate_select(), bitcast_to_other_width(), vector_logic(),
        callee_not_pure(), null_array()})
    for_each_cured(
        cure,
        [&](const Input& input, const ir::Case& cured) {
          ASSERT_TRUE(ir::verify(cured)) << cure.name;
          EXPECT_EQ(evaluate_case(cured, input), oracles::pass()) << cure.name;
        },
        ir::all_features.without(ir::interactions));
}

TEST(Cures, ForCasesWhoseLanesInteractKeepEveryTrace) {
  for (const oracles::Cure& cure : {constant_reduction(), array_in_one_callee()})
    for_each_cured(
        cure,
        [](const Input& input, const ir::Case& cured) { EXPECT_EQ(evaluate_case(cured, input), oracles::pass()); },
        ir::all_features);
}

TEST(Cures, FillASubgroupWithCopiesOfItsLastLane) {
  for_each_cured(partial_subgroup(), [](const Input& input, const ir::Case& cured) {
    const uint32_t width = input.subject.launch.group_size[0];
    const uint32_t padded = cured.launch.group_size[0];
    const std::vector<ir::Trace> traces = ir::run(cured).value().traces;
    EXPECT_EQ(padded % 8, 0U);
    for (uint32_t lane = 0; lane < traces.size(); ++lane)
      EXPECT_EQ(traces[lane], input.reference.traces[(lane / padded * width) + std::min(lane % padded, width - 1)]);
  });
}

} // namespace
} // namespace ravel::cures

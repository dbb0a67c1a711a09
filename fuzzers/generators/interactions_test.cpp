#include "fuzzers/generators/generate.h"
#include "fuzzers/generators/generators_testing.h"
#include "fuzzers/generators/meeting_places.h"
#include "ir/cycles.h"
#include "pipeline/spirv/validator/validate.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace ravel::fuzzers {
namespace {

using ir::Feature;

constexpr uint32_t cases = 150;

/// How many cases have each kind of op in each kind of place.
std::map<std::string, uint32_t> census(const ir::Limits& limits) {
  std::map<std::string, uint32_t> counts;
  for (uint64_t seed = 0; seed < cases; ++seed) {
    Choices choices(seed);
    const ir::Case subject = generate_case(choices, {.limits = limits});
    EXPECT_TRUE(testing::is_valid(subject, limits)) << seed;
    const ir::Program& program = subject.program;
    if (const bool maximal = program.reconvergence == ir::Reconvergence::Maximal;
        limits.subgroups && lanes_meet(program))
      EXPECT_FALSE(spirv::validate(program, {.distinct_targets = true, .maximal_reconvergence = maximal})) << seed;
    std::set<std::string> found;
    const auto places = find_meeting_places(subject, ir::max_steps).value();
    for (const MeetingPlace& place : places) {
      const ir::Function& function = program.functions[place.function];
      const ir::Cycles cycles(control_flow_graph(function));
      const auto cycle = cycles.innermost(place.block);
      for (const ir::Instruction& instruction : function.blocks[place.block].instructions) {
        const ir::Effect effect = info(instruction.op).effect;
        for (const auto& [holds, what] :
             {std::pair{info(instruction.op).features.intersects(ir::interactions), "any"},
              {effect == ir::Effect::Echoes && cycle && cycles[*cycle].irreducible(), "idiom in an irreducible cycle"},
              {effect == ir::Effect::MeetsWave && place.after_parting, "exact after parting"},
              {effect == ir::Effect::MeetsWave && place.company == Company::Some, "exact under divergence"},
              {effect == ir::Effect::MeetsGroup && place.visits > 1, "barrier in a loop"},
              {effect == ir::Effect::MeetsGroup && place.function != ir::entry_function, "barrier in a callee"},
              {instruction.op == ir::Op::AtomicChain && place.company <= Company::Some, "atomic under divergence"}})
          if (holds)
            found.insert(what);
      }
    }
    for (const std::string& what : found)
      ++counts[what];
  }
  return counts;
}

TEST(Interactions, ReachEveryKindOfPlaceThatLlvmAllows) {
  auto counts = census({.features = ir::basic_features.with(ir::interactions).without({Feature::Reconvergence}),
                        .wave_size = 8,
                        .interaction_percent = 100});
  EXPECT_GE(counts["any"], cases * 95 / 100);
  EXPECT_EQ(counts["exact under divergence"], 0);
  for (const char* what : {"idiom in an irreducible cycle", "exact after parting", "barrier in a loop",
                           "barrier in a callee", "atomic under divergence"})
    EXPECT_GE(counts[what], cases / 25) << what;
}

TEST(Interactions, GoUnderDivergenceWithMaximalReconvergence) {
  auto counts = census({.features = ir::basic_features.with(ir::interactions),
                        .wave_size = 8,
                        .subgroups = true,
                        .interaction_percent = 100});
  EXPECT_GE(counts["any"], cases * 95 / 100);
  EXPECT_GE(counts["exact under divergence"], cases / 5);
}

} // namespace
} // namespace ravel::fuzzers

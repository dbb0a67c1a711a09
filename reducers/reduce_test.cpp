#include "fuzzers/generators/generate.h"
#include "ir/case_testing.h"
#include "ir/cycles.h"
#include "ir/print.h"
#include "reducers/pass.h"
#include "reducers/reduce.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace ravel::reducers {
namespace {

using ir::Case;

Case generated(uint64_t seed, uint32_t blocks) {
  Choices choices(seed);
  return fuzzers::generate_case(choices, {.blocks = blocks});
}

Case with_any_features(uint64_t seed) {
  Choices choices(seed);
  return fuzzers::generate_case(
      choices, {.limits = {.features = ir::all_features.without(ir::interactions)}, .blocks = 6, .lanes = 2});
}

Predicate where(const std::function<bool(const Case&)>& interesting) {
  return [=](std::span<const Case> candidates) {
    std::vector<Answer> answers;
    for (const Case& candidate : candidates) {
      ir::testing::traces(candidate); // This throws unless the candidate is valid.
      answers.push_back({interesting(candidate) ? Answer::Kind::Interesting : Answer::Kind::Passes});
    }
    return answers;
  };
}

bool irreducible(const Case& subject) {
  return std::ranges::any_of(subject.program.functions, [](const ir::Function& function) {
    return !ir::Cycles(control_flow_graph(function)).reducible();
  });
}

TEST(Passes, GiveCasesThatVerify) {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    const Case subject = seed < 40 ? generated(seed, 12) : with_any_features(seed);
    const Profile profile(subject, 1);
    Choices choices(seed);
    for (const Pass& pass : passes()) {
      const Edits edits = pass.propose(subject, profile);
      for (int trial = 0; trial < 4 && !edits.empty(); ++trial) {
        const uint32_t first = choices.below(edits.size());
        Case edited = subject;
        for (size_t n = pass.combines ? 1 + choices.below(edits.size() - first) : 1; n-- > 0;)
          edits[first + n](edited);
        repair(edited, static_cast<Sweep>(trial % 3));
        const auto verified = verify(edited);
        ASSERT_TRUE(verified) << pass.name << ", seed " << seed << ": " << to_string(edited.program, verified.error());
      }
    }
  }
}

TEST(Reduce, LeavesOnlyWhatThePredicateNeeds) {
  const Case subject = ir::testing::parse(R"(
    group_size 2 1 1
    input 4 5
    lane 0: 1
    lane 1: 2
    func @start -> i32 {
    ^e:
      %n: i32 = lane_input 0
      %one: i32 = const 1
      br ^loop(%n)
    ^loop(%i: i32):
      %next: i32 = call @step(%i, %one)
      %more: i1 = ule %one, %next
      cond_br %more, ^again, ^done
    ^again:
      yield %next, ^loop(%next)
    ^done:
      %x: i32 = input 1
      %y: i32 = popcount %x
      emit %y
      return %x
    }
    func @step -> i32 {
    ^e(%a: i32, %b: i32):
      %r: i32 = sub %a, %b
      return %r
    })");
  const auto has_sub = [](const Case& candidate) { return print(candidate).contains("sub"); };
  const Reduction reduction = reduce(subject, where(has_sub));
  EXPECT_EQ(print(reduction.reduced), R"(ravel 1

func @main -> i32 {
^b0:
  %0: i32 = const 0
  %1: i32 = sub %0, %0
  return %1
}
)");
  EXPECT_TRUE(reduction.finished);
  EXPECT_FALSE(has_sub(reduction.passing.value()));
}

TEST(Reduce, ShrinksIrreducibleGraphsToAFewBlocksWhateverTheWidth) {
  std::vector<size_t> sizes;
  for (uint64_t seed = 0; sizes.size() < 7; ++seed)
    if (const Case subject = generated(seed, 20); irreducible(subject)) {
      const Reduction narrow = reduce(subject, where(irreducible));
      const Reduction wide =
          reduce(subject, where(irreducible), {.width = [asked = 0U]() mutable { return 1 + (asked++ % 5); }});
      ASSERT_EQ(print(narrow.reduced), print(wide.reduced));
      ASSERT_EQ(narrow.passing, wide.passing);
      ASSERT_TRUE(irreducible(narrow.reduced));
      sizes.push_back(block_count(narrow.reduced.program));
    }
  std::ranges::sort(sizes);
  EXPECT_EQ(sizes[sizes.size() / 2], 4U); // An entry, two blocks in the cycle, and an exit.
}

TEST(Reduce, DropsALoopThatOnlyComputesTheValuesThatMatter) {
  const Case subject = ir::testing::parse(R"(
    func @main -> i32 {
    ^e:
      %one: i32 = const 1
      %three: i32 = const 3
      br ^loop(%three)
    ^loop(%i: i32):
      emit %i
      %next: i32 = sub %i, %one
      switch %next, ^loop(%next), 0: ^done
    ^done:
      return %i
    })");
  const auto counts_down = [](const Case& candidate) {
    const ir::Trace trace = ir::testing::traces(candidate)[0];
    return trace.size() > 2 && trace[0].value == 3 && trace[1].value == 2 && trace[2].value == 1;
  };
  const Case reduced = reduce(subject, where(counts_down)).reduced;
  EXPECT_EQ(block_count(reduced.program), 1) << print(reduced);
}

TEST(Reduce, DropsTheLanesAndInteractionsThatThePredicateDoesNotNeed) {
  for (const ir::Op needed : {ir::Op::WaveEcho, ir::Op::Ballot, ir::Op::Barrier, ir::Op::Atomic}) {
    const auto has_it = [&](const Case& candidate) {
      return print(candidate).contains(fmt::format(" {}", info(needed).name));
    };
    Case subject;
    for (uint64_t seed = 0; !has_it(subject) || !features_of(subject.program).contains(ir::Feature::Atomics) ||
                            subject.launch.wave_size == 0;
         ++seed) {
      Choices choices(seed);
      subject = fuzzers::generate_case(
          choices, {.limits = {.features = ir::basic_features.with(ir::interactions), .wave_size = 4}, .blocks = 8});
    }
    const Case reduced = reduce(subject, where(has_it)).reduced;
    EXPECT_EQ(features_of(reduced.program).without(ir::basic_features).without({ir::Feature::WideAtomics}),
              info(needed).features)
        << print(reduced);
    EXPECT_EQ(reduced.launch.lanes(), 1) << print(reduced);
    EXPECT_LE(instruction_count(reduced.program), 5) << print(reduced);
  }
}

TEST(Reduce, DropsTheFeaturesThatThePredicateDoesNotNeed) {
  using ir::Feature;
  for (const Feature needed :
       {Feature::Vectors, Feature::Aggregates, Feature::Division, Feature::F32, Feature::Pointers}) {
    // The predicate asks that a value which needs the feature reaches the trace.
    const auto has_it = [&](const Case& candidate) {
      Case swept = candidate;
      swept.program.global_words = 0;
      repair(swept, Sweep::Blocks);
      return features_of(swept.program).contains(needed);
    };
    uint64_t seed = 0;
    while (!has_it(with_any_features(seed)) || features_of(with_any_features(seed).program).list().size() < 5)
      ++seed;
    const Case reduced = reduce(with_any_features(seed), where(has_it)).reduced;
    // The bits of a zero can be seen only under IEEE's rules.
    EXPECT_EQ(features_of(reduced.program).without({Feature::Ieee}), ir::Features{needed}) << print(reduced);
    EXPECT_LE(instruction_count(reduced.program), 4) << print(reduced);
  }
}

TEST(Reduce, GivesUpAfterItsWorkWhateverTheWidth) {
  const Case subject = generated(1, 20);
  const size_t size = instruction_count(subject.program);
  const auto large = where([&](const Case& candidate) { return instruction_count(candidate.program) > size / 2; });
  const Reduction narrow = reduce(subject, large, {.max_work = 20 * size});
  EXPECT_FALSE(narrow.finished);
  EXPECT_LT(narrow.tries, reduce(subject, large).tries / 2);
  EXPECT_EQ(narrow.reduced, reduce(subject, large, {.width = fixed_width(3), .max_work = 20 * size}).reduced);
}

TEST(Reduce, KeepsTheBestSoFarWhenStopped) {
  const Case subject = generated(1, 20);
  std::optional<Case> accepted;
  const Reduction reduction = reduce(subject, [&](std::span<const Case> candidates) {
    if (accepted)
      return std::vector<Answer>{{Answer::Kind::Stop}};
    accepted = candidates[0];
    return std::vector<Answer>{{Answer::Kind::Interesting}};
  });
  EXPECT_FALSE(reduction.finished);
  EXPECT_EQ(reduction.reduced, accepted);
}

TEST(Reduce, KeepsOnlyTheDeadCodeThatAFailureNeeds) {
  const auto has_dead_block = [](const Case& subject) {
    return shapes_of(subject).contains(ir::Shape::UnreachableBlock);
  };
  uint64_t seed = 0;
  while (!has_dead_block(generated(seed, 30)))
    ++seed;
  const Case reduced = reduce(generated(seed, 30), where(has_dead_block)).reduced;
  EXPECT_LE(block_count(reduced.program), 3) << print(reduced);
  EXPECT_LE(instruction_count(reduced.program), 3) << print(reduced);
}

} // namespace
} // namespace ravel::reducers

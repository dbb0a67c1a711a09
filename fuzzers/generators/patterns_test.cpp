#include "fuzzers/generators/generate.h"
#include "fuzzers/generators/patterns.h"
#include "ir/case_testing.h"

#include <gtest/gtest.h>

namespace ravel::fuzzers {
namespace {

using enum Pattern;

/// `blocks` follow a first block that has `%in`, `%c`, `%d`, `%no`, `%yes` and the constants `%k0` to `%k2`.
std::vector<Pattern> found_in(std::string_view blocks) {
  const ir::Case subject = ir::testing::parse(fmt::format(R"(
    input 1
    func @main -> i32 {{
    ^entry:
      %in: i32 = input 0
      %k0: i32 = const 0
      %k1: i32 = const 1
      %k2: i32 = const 2
      %no: i1 = const 0
      %yes: i1 = const 1
      %c: i1 = eq %in, %k1
      %d: i1 = ult %in, %k2
      {}
    }})",
                                                          blocks));
  ir::testing::traces(subject);
  return patterns_of(subject.program).without({Sparse}).list();
}

TEST(Patterns, AVariableThatIsOnlyMixedIsNone) {
  EXPECT_EQ(found_in(R"(
      cond_br %c, ^a, ^join(%in)
    ^a:
      %x: i32 = add %in, %k1
      br ^join(%x)
    ^join(%y: i32):
      cond_br %d, ^b, ^end(%y)
    ^b:
      %z: i32 = add %y, %k2
      br ^end(%z)
    ^end(%r: i32):
      return %r)"),
            std::vector<Pattern>{});
}

TEST(Patterns, AnOverwrittenVariableAndARepeatedCondition) {
  EXPECT_EQ(found_in(R"(
      cond_br %c, ^a, ^join(%k0)
    ^a:
      %x: i32 = const 5
      br ^join(%x)
    ^join(%y: i32):
      cond_br %c, ^b, ^end(%y)
    ^b:
      br ^end(%k2)
    ^end(%r: i32):
      return %r)"),
            (std::vector{LongLivedVariable, RepeatedCondition}));
}

TEST(Patterns, AFlagThatEndsALoop) {
  EXPECT_EQ(found_in(R"(
      br ^head(%no)
    ^head(%done: i1):
      %more: i1 = not %done
      cond_br %more, ^body, ^end
    ^body:
      %set: i1 = const 1
      br ^head(%set)
    ^end:
      return %in)"),
            (std::vector{ConstantFlag, FlagEndsLoop}));
}

TEST(Patterns, ACountedLoopWithBreakAndContinue) {
  EXPECT_EQ(found_in(R"(
      br ^head(%k0)
    ^head(%i: i32):
      %more: i1 = slt %i, %k2
      cond_br %more, ^body, ^end(%k0)
    ^body:
      %word: i32 = input_at %i
      cond_br %c, ^break, ^continue
    ^break:
      br ^end(%word)
    ^continue:
      %next: i32 = add %i, %k1
      br ^head(%next)
    ^end(%r: i32):
      return %r)"),
            (std::vector{LoadedInLoop, ConstantTrips, BreakOrContinue}));
}

TEST(Patterns, AStateMachine) {
  EXPECT_EQ(found_in(R"(
      br ^head(%k0)
    ^head(%state: i32):
      switch %state, ^end, 0: ^head(%k1), 1: ^head(%k2)
    ^end:
      return %in)"),
            std::vector{StateMachine});
}

TEST(Patterns, AShortCircuit) {
  EXPECT_EQ(found_in(R"(
      cond_br %c, ^second, ^end
    ^second:
      cond_br %d, ^then, ^end
    ^then:
      return %k1
    ^end:
      return %in)"),
            std::vector{ShortCircuit});
}

TEST(Patterns, EachFamilyWithCyclesGetsEach) {
  for (const Family family : {Family::Structured, Family::Reducible, Family::Irreducible}) {
    Patterns found;
    for (uint64_t seed = 0; seed < 200; ++seed) {
      Choices choices(seed);
      found.insert(patterns_of(generate_case(choices, {.blocks = 30, .lanes = 2, .family = family}).program));
    }
    for (const PatternInfo& row : pattern_table)
      EXPECT_TRUE(found.contains(row.pattern)) << row.name << ' ' << family_names[std::to_underlying(family)];
  }
}

} // namespace
} // namespace ravel::fuzzers

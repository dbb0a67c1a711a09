#include "harness/findings/picture.h"
#include "ir/case_testing.h"

#include <gmock/gmock.h>

namespace ravel::harness {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr size_t max_blocks = 100;

/// Its trace is `emit 1` in @main, `emit 2` in @inner, `yield 3` in @outer, `emit 4` in @main, and the result.
constexpr std::string_view nested = R"(
func @main -> i32 {
^a:
  %one: i32 = const 1
  emit %one
  %r: i32 = call @outer()
  %four: i32 = const 4
  emit %four
  br ^b
^b:
  return %r
}
func @outer -> i32 {
^a:
  %r: i32 = call @inner()
  %three: i32 = const 3
  yield %three, ^b
^b:
  return %r
}
func @inner -> i32 {
^a:
  br ^b
^b:
  %two: i32 = const 2
  emit %two
  return %two
}
)";

oracles::Outcome wrong_at(const ir::Case& subject, size_t entry) {
  const std::vector<ir::Trace> expected = ir::testing::traces(subject);
  std::vector<ir::Trace> actual = expected;
  actual.back().at(entry).value = 999;
  return oracles::compare_traces(expected, actual);
}

/// @main calls @chain, whose block number n emits n.
ir::Case chain_of(size_t blocks) {
  std::string text = "func @main -> i32 {\n^a:\n%r: i32 = call @chain()\nreturn %r\n}\nfunc @chain -> i32 {\n";
  for (size_t n = 0; n < blocks; ++n)
    text += fmt::format("^c{0}:\n%v{0}: i32 = const {0}\nemit %v{0}\nbr ^c{1}\n", n, n + 1);
  return ir::testing::parse(fmt::format("{}^c{}:\nreturn %v0\n}}\n", text, blocks));
}

TEST(Picture, MarksTheFunctionAndTheLineOfTheFirstWrongEntry) {
  const ir::Case subject = ir::testing::parse(nested);
  size_t entry = 0;
  for (const auto& [function, block, line] : {std::tuple("main", "f0b0", "> emit %0"),
                                              {"inner", "f2b1", "> emit %0"},
                                              {"outer", "f1b0", "> yield"},
                                              {"main", "f0b0", "> emit %2"},
                                              {"main", "f0b1", "> return"}}) {
    const std::string drawing = failure_to_dot(subject, wrong_at(subject, entry), max_blocks).value();
    EXPECT_THAT(drawing, HasSubstr(fmt::format("@{}: it goes wrong here", function))) << entry;
    EXPECT_THAT(drawing, HasSubstr(fmt::format("{} -> wrong", block))) << entry;
    EXPECT_THAT(drawing, HasSubstr(line)) << entry;
    EXPECT_THAT(drawing, ContainsRegex(fmt::format("trace entry {}.*actual: +[a-z]+ 999", entry++)));
  }
}

TEST(Picture, NumbersThePathAndEndsItAtTheWrongEntry) {
  const ir::Case subject = ir::testing::parse(nested);
  const std::string drawing = failure_to_dot(subject, wrong_at(subject, 1), max_blocks).value();
  for (const char* step : {"f0b0 -> f1b0 [color=red, penwidth=2, style=dashed, label=\" call 1\"]",
                           "f1b0 -> f2b0 [color=red, penwidth=2, style=dashed, label=\" call 2\"]",
                           "f2b0 -> f2b1 [color=red, penwidth=2, label=\" 3\"]", "f1b0 -> f1b1;", "f0b0 -> f0b1;"})
    EXPECT_THAT(drawing, HasSubstr(step));
  EXPECT_THAT(to_dot(subject, 0), HasSubstr("f0b0 -> f0b1 [color=red, penwidth=2, label=\" 5\"]"));
}

TEST(Picture, DrawsOnlyTheWayToTheWrongEntryOfALargeCase) {
  const ir::Case subject = chain_of(250);
  const std::string drawing = failure_to_dot(subject, wrong_at(subject, 200), max_blocks).value();
  for (const char* part : {"@chain: it goes wrong here (23 of 251 blocks)", "f1b200 -> wrong",
                           "f1b177 [label=\"^b177 ...", "f0b0 -> f1b178"})
    EXPECT_THAT(drawing, HasSubstr(part));
  for (const char* part : {"f1b176", "f1b201"})
    EXPECT_THAT(drawing, Not(HasSubstr(part)));
}

TEST(Picture, ClaimsNoMoreThanTheOutcomeSays) {
  ir::Case subject = ir::testing::parse(nested);
  const oracles::Outcome crash = oracles::fail(oracles::Kind::Crash, "it died");
  EXPECT_THAT(failure_to_dot(subject, crash, max_blocks).value(), Not(HasSubstr("color=red,")));
  EXPECT_EQ(failure_to_dot(chain_of(250), crash, max_blocks), std::nullopt);

  oracles::Outcome of_another_case = wrong_at(chain_of(3), 1);
  const std::string drawing = failure_to_dot(subject, of_another_case, max_blocks).value();
  EXPECT_THAT(drawing, HasSubstr("f0b0 -> f0b1 [color=red"));
  EXPECT_THAT(drawing, Not(HasSubstr("wrong")));

  subject.launch.group_size[0] = 2;
  EXPECT_THAT(failure_to_dot(subject, wrong_at(subject, 0), max_blocks).value(), HasSubstr("lane 1 should take"));
  of_another_case.lane = 2;
  EXPECT_THAT(failure_to_dot(subject, of_another_case, max_blocks).value(), HasSubstr("names no lane"));
}

} // namespace
} // namespace ravel::harness

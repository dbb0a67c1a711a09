#include "reducers/source_text.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace ravel::reducers {
namespace {

std::string keeping(const std::string& text, const std::vector<std::string>& wanted, size_t batch = 1) {
  const auto judge = [&](std::span<const std::string> candidates) {
    std::vector<bool> kept;
    for (const std::string& candidate : candidates)
      kept.push_back(std::ranges::all_of(wanted, [&](const std::string& part) { return candidate.contains(part); }));
    return kept;
  };
  return reduce_source(text, judge, batch);
}

TEST(ReduceSource, KeepsWhatTheJudgeNeedsAsItWasWritten) {
  const std::string source = R"(// A comment with a } in it.
#define TWICE(x) \
  (2 * x)
struct Pair { int a, b; };
int unused(int x) { return x; }
void main() {
  int a = first(1) + second[2] * 3;
  for (int i = 0; i < 4; i++) {
    /* Another one. */
    if (a > i) {
      while (more()) {
        bug(a);
      }
    } else {
      a++;
    }
  }
  do { a--; } while (a > 0);
}
)";
  for (const size_t batch : {1, 3})
    EXPECT_EQ(keeping(source, {"void main", "a = first", "while (more", "bug("}, batch), R"(void main() {
  int a = first(1);
  while (more()) bug(a);
}
)");
}

TEST(ReduceSource, TakesOneLongLine) {
  EXPECT_EQ(keeping("void f(){a=1;if(a)b=c+d;e();}", {"f(){", "d;", "b="}), "void f(){b=d;}");
}

TEST(ReduceSource, SurvivesTextThatIsNoProgram) {
  for (const char* text : {"", "}", "{(", "/*", "if", "if (", "do {", "+ +", "#", "{ ( } )", "else"})
    EXPECT_LE(keeping(text, {}).size(), std::string_view(text).size());
}

TEST(ReduceSource, StopsWhenTheJudgeDoes) {
  EXPECT_EQ(reduce_source("a; b;", [](std::span<const std::string>) { return std::vector<bool>(); }, 1), "a; b;");
}

TEST(ReduceSource, EndsIfAnEmptyBlockMustStay) {
  EXPECT_TRUE(keeping("void f(){ S s = { {}, 1 }; }", {"{}, 1"}).contains("{}, 1"));
}

} // namespace
} // namespace ravel::reducers

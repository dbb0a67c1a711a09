#include "pipeline/spirv/emitter/emit.h"
#include "pipeline/spirv/validator/dot.h"
#include "pipeline/spirv/validator/environment.h"
#include "pipeline/spirv/validator/names.h"
#include "pipeline/spirv/validator/sketch_testing.h"
#include "pipeline/spirv/validator/validate.h"
#include "support/choices.h"

#include <gmock/gmock.h>

#include <bit>

namespace ravel::spirv {
namespace {

using ::testing::HasSubstr;
using testing::sketch;

std::string verdict(const std::optional<Breach>& breach) {
  return !breach ? "valid" : fmt::format("{}{}", breach->open ? "open " : "", name(breach->rule));
}

std::vector<uint32_t> words_of(std::string_view text, const EmitOptions& options = {}) {
  return emit(sketch(text), options).value();
}

struct Example {
  std::string_view what;
  std::string_view graph;
  std::string_view verdict;
};

// clang-format off
constexpr Example examples[] = {
    {"a diamond", "m3 1 2 | 3 | 3 | ret", "valid"},
    {"arms that converge early", "m4 1 2 | 3 | 3 | 4 | ret", "valid"},
    {"an unreachable merge", "m3 1 2 | ret | ret | ret", "valid"},
    {"a single-block loop", "1 | m2 c1 1 2 | ret", "valid"},
    {"an unreachable continue target", "1 | m3 c2 3 | 1 | ret", "valid"},
    {"a continue target that heads a loop", "1 | m4 c2 2 4 | m3 c2 2 3 | 1 | ret", "valid"},
    {"a selection in a continue construct", "1 | m5 c2 2 | m4 3 4 | 4 | 1 5 | ret", "valid"},
    {"a break and a continue from a switch in a loop", "1 | m6 c5 2 | m4 sw 3 4 | 5 6 | 5 | 1 | ret", "valid"},
    {"a break from a selection in a switch", "m4 sw 1 | m3 2 4 | 4 | 4 | ret", "valid"},
    {"fallthrough by way of the default", "m4 sw 2 1 1 3 | 2 | 3 | 4 | ret", "valid"},
    {"conditional fallthrough", "m4 sw 4 1 3 | 2 3 | 4 | 4 | ret", "valid"},
    {"a loop header with equal targets", "1 | m4 c3 2 2 | 3 | 1 | ret", "valid"},
    {"dead code that continues", "1 | m3 c2 2 3 | 1 | ret | 2", "valid"},
    {"a dead loop with no back edge", "ret | m3 c2 3 | 3 | ret", "valid"},

    {"a selection header that only branches", "m1 1 | ret", "merge-placement"},
    {"a loop header that switches", "1 | m2 c1 sw 1 2 | ret", "merge-placement"},
    {"one merge for two headers", "m2 1 2 | m2 2 2 | ret", "shared-merge"},
    {"a merge with another way in", "m3 1 2 | m2 2 3 | 3 | ret", "header-dominates-merge"},
    {"a continue target as an inner merge", "1 | m4 c3 2 | m3 3 4 | 1 | ret", "header-dominates-merge"},
    {"an undeclared loop", "1 | m2 1 2 | ret", "back-edge-target"},
    {"no back edge", "1 | m3 c2 3 | ret | ret", "one-back-edge"},
    {"two back edges", "1 | m4 c2 2 3 | 1 | 1 | ret", "one-back-edge"},
    {"one block as merge and continue target", "1 | m2 c2 2 | 1", "merge-is-continue"},
    {"a continue target with another way in", "m4 1 2 | m3 c2 2 3 | 1 | 4 | ret", "header-dominates-continue"},
    {"a back edge from the body", "1 | m4 c3 2 4 | 1 | ret | ret", "continue-dominates-back-edge"},
    {"a break before the back edge", "1 | m4 c2 2 | 3 4 | 1 | ret", "back-edge-post-dominates"},
    {"a break from two selections", "m4 1 4 | m3 2 3 | 4 | 4 | ret", "construct-exit"},
    {"a break from two loops", "1 | m7 c6 2 | m5 c4 3 | 4 7 | 2 | 6 | 1 | ret", "construct-exit"},
    {"a break from a switch through a loop", "m5 sw 1 | m4 c3 2 | 3 5 | 1 | 5 | ret", "construct-exit"},
    {"cases that converge early", "m4 sw 1 2 | 3 | 3 | 4 | ret", "construct-exit"},
    {"a back-edge block that leaves elsewhere", "m4 1 4 | m3 c2 2 | 1 4 | 4 | ret", "continue-exit"},
    {"a loop of two blocks that continues at its header", "1 | m3 c1 2 | 1 3 | ret", "back-edge-post-dominates"},
    {"a merge that is the back-edge block", "1 | m2 c1 2 | 1", "continue-entry"},
    {"a merge that continues its own loop", "1 | m3 c2 2 | 1 | 2", "continue-entry"},
    {"a back-edge block that is a header", "1 | m4 c2 2 | m3 1 4 | ret | ret", "nested-merge"},
    {"a merge that goes into its selection", "m1 2 1 | 2 | ret", "construct-entry"},
    {"a case that is a break from a loop", "1 | m5 c4 2 | m3 sw 3 5 | 4 | 1 | ret", "switch-dominates-case"},
    {"a case that falls into two", "m4 sw 2 1 3 | 2 3 | 4 | 4 | ret", "fallthrough-fork"},
    {"two cases that fall into one", "m4 sw 3 1 2 | 3 | 3 | 4 | ret", "fallthrough-join"},
    {"fallthrough backwards", "m3 sw 3 2 1 | 2 | 3 | ret", "fallthrough-order"},
    {"fallthrough backwards by way of the default", "m4 sw 2 3 1 | 2 | 3 | 4 | ret", "fallthrough-order"},
    {"a target named twice, apart", "m3 sw 3 1 2 1 | 3 | 3 | ret", "consecutive-targets"},
    {"the merge named twice, apart", "m2 sw 2 2 1 2 | 2 | ret", "consecutive-targets"},
    {"a branch with no merge", "1 2 | ret | ret", "undeclared-selection"},
    {"a switch with no merge", "sw 1 | ret", "undeclared-selection"},
    {"a branch with no merge to the other arm", "m4 1 3 | 2 3 | 4 | 4 | ret", "undeclared-selection"},
    {"a loop header that selects", "1 | m5 c4 2 3 | 4 | 4 | 1 | ret", "undeclared-selection"},

    {"fallthrough from a nested selection", "m5 sw 5 1 4 | m3 2 3 | 4 | 5 | 5 | ret", "open construct-exit"},
    {"a dead header with a live merge", "2 | m2 2 2 | ret", "open header-dominates-merge"},
    {"a dead branch with no merge", "ret | 2 3 | ret | ret", "open undeclared-selection"},
    {"a branch with no merge to a single-block loop", "1 3 | m2 c1 1 2 | ret | ret", "open undeclared-selection"},
};
// clang-format on

TEST(Validate, EachRuleOnCasesAndOnModules) {
  for (const Example& example : examples) {
    EXPECT_EQ(verdict(validate(sketch(example.graph).program)), example.verdict) << example.what;
    EXPECT_EQ(verdict(validate(Module::read(words_of(example.graph)).value())), example.verdict) << example.what;
  }
}

TEST(Validate, RulesThatNoEmittedModuleBreaks) {
  EXPECT_EQ(verdict(validate(sketch("1 | 0").program)), "entry-target");
  EXPECT_EQ(verdict(validate(sketch("2 | ret | 1").program)), "block-order");
}

TEST(Validate, Dialects) {
  const ir::Program same_targets = sketch("1 1 | ret").program;
  EXPECT_EQ(verdict(validate(same_targets)), "valid");
  EXPECT_EQ(verdict(validate(same_targets, {.maximal_reconvergence = true})), "distinct-targets");
  EXPECT_EQ(verdict(validate(Module::read(words_of("1 1 | ret", {.minor_version = 6})).value())), "distinct-targets");
  EXPECT_EQ(verdict(validate(sketch("m4 1 2 | 3 | 3 | 4 | ret").program, {.maximal_reconvergence = true})),
            "reconvergence");
  EXPECT_EQ(verdict(validate(sketch("1 2 | 2 | 1 3 | ret").program, {.shader = false})), "valid");
  EXPECT_EQ(newest_version("vulkan1.1").value(), version_word(1, 3));
  EXPECT_THAT(newest_version("vulkan").error().message, HasSubstr("vulkan1.2"));
}

TEST(Validate, NestingHasALimit) {
  const auto nest = [](uint32_t depth) {
    std::string text;
    for (uint32_t level = 0; level < depth; ++level)
      text += fmt::format("m{0} {1} {0} | ", (2 * depth) - level, level + 1);
    for (uint32_t level = 0; level < depth; ++level)
      text += fmt::format("{} | ", depth + level + 1);
    return verdict(validate(sketch(text + "ret").program));
  };
  EXPECT_EQ(nest(1023), "valid");
  EXPECT_EQ(nest(1024), "limit");
}

TEST(Validate, ABreachNamesTheRuleTheBlocksAndTheEdge) {
  constexpr std::string_view graph = "m4 1 4 | m3 2 3 | 4 | 4 | ret";
  EXPECT_EQ(to_string(validate(sketch(graph).program).value()),
            "construct-exit: in @main, the branch from ^b2 to ^b4 leaves the selection construct of ^b1 by no "
            "structured exit");

  const Module module = Module::read(words_of(graph)).value();
  const Breach breach = validate(module).value();
  const auto label = [&](size_t block) { return module.functions()[breach.function].blocks[block].label; };
  const std::string drawing = with_names(to_dot(module, breach), debug_names(module));
  EXPECT_THAT(drawing, HasSubstr(fmt::format("n{} -> n{} [style=solid, color=red", label(2), label(4))));
  EXPECT_THAT(drawing, HasSubstr(fmt::format("label=\"selection %{}[main.b1]\"", label(1))));
  EXPECT_EQ(std::ranges::count(drawing, '{'), std::ranges::count(drawing, '}'));
}

TEST(Module, EitherByteOrder) {
  const std::vector<uint32_t> words = words_of("m2 1 2 | 2 | ret");
  std::vector<uint32_t> swapped = words;
  for (uint32_t& word : swapped)
    word = std::byteswap(word);
  EXPECT_THAT(Module::read(swapped).value().words(), ::testing::ElementsAreArray(words));
}

TEST(Module, EveryTruncationIsAnError) {
  const std::vector<uint32_t> words = words_of("m2 1 2 | 2 | ret");
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * 4);
  EXPECT_TRUE(read_and_validate(bytes));
  for (size_t size = 0; size < bytes.size(); ++size) {
    const auto read = read_and_validate(bytes.substr(0, size));
    ASSERT_FALSE(read) << size;
    EXPECT_THAT(read.error().message, HasSubstr(size < 4 ? "not a SPIR-V binary" : "truncated")) << size;
  }
}

TEST(Module, CorruptWordsGetAnErrorOrAVerdict) {
  size_t refused = 0;
  size_t breaches = 0;
  Choices choices(1);
  for (const Example& example : examples)
    for (const std::vector<uint32_t> sound = words_of(example.graph); const uint32_t round : IdRange<uint32_t>{200}) {
      std::vector<uint32_t> words = sound;
      uint32_t& word = words[choices.below(words.size())];
      word = round % 2 == 0 ? choices.pick(sound) : word ^ (1U << choices.below(32));
      const auto module = Module::read(words);
      refused += !module;
      if (module) {
        const auto breach = validate(*module);
        breaches += breach.has_value();
        EXPECT_TRUE(with_names(to_dot(*module, breach), debug_names(*module)).ends_with("}\n"));
      }
    }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(breaches, 1000);
}

} // namespace
} // namespace ravel::spirv

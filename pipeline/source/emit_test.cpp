// These tests show how the source reads. Those of the `opencl` and `glsl` oracles compile and run it.

#include "fuzzers/generators/generate.h"
#include "ir/case_testing.h"
#include "pipeline/source/emit.h"

#include <gmock/gmock.h>

namespace ravel::source {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// The whole source of a function that has `%n`, `%zero` and `%one`.
std::string whole(std::string_view blocks, Language language = Language::OpenCl, Style style = Style::Flat) {
  pipeline::PlainOutput plain(1);
  return emit(
      ir::testing::parse(fmt::format("input 1 2\nlane 0: 3\nfunc @main -> i32 {{\n^entry:\n%n: i32 = lane_input 0\n"
                                     "%zero: i32 = const 0\n%one: i32 = const 1\n{}\n}}",
                                     blocks)),
      {language, style, &plain});
}

/// The body of that function, from after the line that computes the lane's number.
std::string body(std::string_view blocks, Language language = Language::OpenCl, Style style = Style::Flat) {
  const std::string text = whole(blocks, language, style);
  const size_t start = text.find('\n', text.rfind("  uint id = "));
  return text.substr(start, text.rfind('}') - start);
}

TEST(Source, KeepsOneVariableThroughALoop) {
  EXPECT_EQ(body(R"(
  %seven: i32 = const 7
  %start: i32 = const 0
  br ^head(%start, %seven)
^head(%i: i32, %kept: i32):
  %more: i1 = ult %i, %n
  cond_br %more, ^body, ^done
^body:
  %bit: i32 = and %i, %one
  %odd: i1 = ne %bit, %zero
  cond_br %odd, ^set, ^step(%kept)
^set:
  %new: i32 = input_at %i
  br ^step(%new)
^step(%now: i32):
  %next: i32 = add %i, %one
  br ^head(%next, %now)
^done:
  return %kept)"),
            R"(
  uint a = inputs[id + 2u];
  uint b = 7u;
  for (uint i = 0u; i < a; i++) {
    if ((i & 1u) != 0u) b = inputs[i & 1u];
  }
  outputs[id] = b;
)");
}

TEST(Source, JoinsBranchesThatShareATarget) {
  EXPECT_THAT(body(R"(
  %small: i1 = ult %n, %one
  cond_br %small, ^then, ^second
^second:
  %limit: i32 = input 1
  %large: i1 = ult %limit, %n
  cond_br %large, ^then, ^done
^then:
  emit %n
  br ^done
^done:
  return %zero)"),
              HasSubstr("if (a < 1u || inputs[1] < a) outputs[id] = a;\n"));
}

TEST(Source, FallsThroughFromOneCaseToTheNext) {
  EXPECT_THAT(body(R"(
  switch %n, ^done, 2: ^second, 1: ^first, 5: ^first
^first:
  emit %one
  br ^second
^second:
  emit %n
  br ^done
^done:
  return %zero)"),
              HasSubstr(R"(
  switch (a) {
  case 1u: case 5u: outputs[id] = 1u;
  case 2u:
    outputs[id + 1u] = a;
    break;
  }
)"));
}

constexpr std::string_view leaves_two_loops = R"(
  br ^outer(%n)
^outer(%a: i32):
  emit %a
  br ^inner(%a)
^inner(%b: i32):
  %found: i1 = eq %b, %one
  cond_br %found, ^done, ^latch
^latch:
  %c: i32 = lshr %b, %one
  %again: i1 = ult %one, %c
  cond_br %again, ^inner(%c), ^next
^next:
  %d: i32 = xor %c, %one
  %more: i1 = ne %d, %zero
  cond_br %more, ^outer(%d), ^done
^done:
  return %zero)";

TEST(Source, LeavesTwoLoopsByGotoOrByAFlag) {
  EXPECT_THAT(body(leaves_two_loops), HasSubstr("if (a == 1u) goto label1;"));
  EXPECT_EQ(body(leaves_two_loops, Language::Glsl), R"(
  uint a = inputs[id + 2u];
  bool skip = false;
  do {
    outputs[id] = a;
    do {
      if (a == 1u) {
        skip = true;
        break;
      }
      a >>= 1;
    } while (a > 1u);
    if (skip) break;
    a ^= 1u;
  } while (a != 0u);
  outputs[id + 1u] = 0u;
)");
}

TEST(Source, HasContinueAndBreakInTheArmsOfOneIfWhenNested) {
  constexpr std::string_view loop = R"(
  br ^head(%n)
^head(%a: i32):
  emit %a
  %more: i1 = ult %one, %a
  cond_br %more, ^again, ^leave
^again:
  %half: i32 = lshr %a, %one
  %odd: i1 = eq %half, %one
  cond_br %odd, ^done, ^head(%half)
^leave:
  emit %one
  br ^done
^done:
  return %zero)";
  EXPECT_THAT(body(loop, Language::Glsl, Style::Nested), HasSubstr("continue;\n    } else {"));
  EXPECT_THAT(body(loop, Language::Glsl, Style::Flat), Not(HasSubstr("else")));
}

TEST(Source, SwapsThroughAThirdVariable) {
  EXPECT_THAT(body(R"(
  br ^loop(%n, %one)
^loop(%a: i32, %b: i32):
  %more: i1 = ult %b, %a
  cond_br %more, ^loop(%b, %a), ^done
^done:
  return %a)"),
              HasSubstr("uint c = b;\n    b = a;\n    a = c;\n"));
}

TEST(Source, GivesAHelperOutParameters) {
  constexpr std::string_view calls = R"(
  %x: i32, %y: i32 = call @both(%n)
  %sum: i32 = add %x, %y
  return %sum
}
func @both -> i32, i32 {
^entry(%a: i32):
  %b: i32 = input 0
  return %a, %b)";
  EXPECT_THAT(whole(calls),
              HasSubstr("static uint helper1(global uint *inputs, uint a, uint *result2) {\n  *result2 = inputs[0];"));
  EXPECT_THAT(whole(calls, Language::Glsl), HasSubstr("uint helper1(uint a, out uint result2) {"));
}

TEST(Source, AvoidsWhatItsLanguageLeavesUndefined) {
  constexpr std::string_view ops = R"(
  %short: i16 = trunc %n
  %square: i16 = mul %short, %short
  %wide: i32 = zext %square
  %shifted: i32 = shl %wide, %n
  %quotient: i32 = udiv %shifted, %n
  return %quotient)";
  EXPECT_THAT(body(ops), HasSubstr("(ushort)((uint)b * b)"));
  EXPECT_THAT(body(ops), HasSubstr("/ (a == 0u ? 1u : a)"));
  EXPECT_THAT(body(ops, Language::Glsl), HasSubstr("<< (a & 31u)"));
}

TEST(Source, NeedsGotoOnlyInOpenCl) {
  size_t with_goto = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    Choices choices(seed);
    ir::Limits within = limits(Language::Glsl);
    within.yields = false;
    const ir::Case subject = fuzzers::generate_case(choices, {.limits = within, .most_drawn_blocks = 40});
    const Style style = seed % 2 == 0 ? Style::Flat : Style::Nested;
    EXPECT_THAT(emit(subject, {Language::Glsl, style}), Not(::testing::AnyOf(HasSubstr("goto"), HasSubstr("label"))))
        << seed;
    with_goto += emit(subject, {Language::OpenCl, style}).contains("goto") ? 1 : 0;
  }
  EXPECT_GT(with_goto, 30U);
}

} // namespace
} // namespace ravel::source

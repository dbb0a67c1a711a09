#include "ir/case_testing.h"
#include "ir/shapes.h"
#include "support/text.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace ravel::ir {
namespace {

/// The shapes' names, without the two that most of these cases have, which have tests of their own.
std::string names(ShapeSet shapes) {
  std::vector<std::string> words;
  for (Shape shape : shapes.list())
    if (shape != Shape::PartialWave && shape != Shape::DivergentBranch)
      words.emplace_back(name(shape));
  return join(words, " ");
}

/// Takes each block's successors, as in `1 2|2|`. One with none returns, `!` is `unreachable` and `y` starts a yield.
std::string shapes_of_graph(std::string_view text) {
  Function function{.blocks = {{}}};
  function.blocks[entry_block].terminator.kind = TerminatorKind::Return;
  for (char c : text) {
    Terminator& terminator = function.blocks.back().terminator;
    if (c == '|') {
      function.blocks.add({.terminator = Terminator::ret({})});
    } else if (c == '!' || c == 'y') {
      terminator.kind = c == '!' ? TerminatorKind::Unreachable : TerminatorKind::Yield;
    } else if (c != ' ') {
      terminator.edges.push_back({id_at<BlockId>(static_cast<size_t>(c - '0'))});
      if (terminator.kind != TerminatorKind::Yield)
        terminator.kind = std::array{TerminatorKind::Br, TerminatorKind::CondBr,
                                     TerminatorKind::Switch}[std::min<size_t>(terminator.edges.size(), 3) - 1];
    }
  }
  return names(graph_shapes(function));
}

/// Takes the rest of a case after the start of its first block, which defines `%u`, `%v`, `%one` and `%c`. Lines may
/// also end in `|`.
std::string shapes_of_code(std::string text) {
  std::ranges::replace(text, '|', '\n');
  return names(shapes_of(testing::parse(fmt::format(R"(
    input 1
    lane 0: 1
    func @main -> i32 {{
    ^entry:
      %u: i32 = input 0
      %v: i32 = lane_input 0
      %one: i32 = const 1
      %c: i1 = ult %u, %v
      {}
    }})",
                                                    text))));
}

TEST(Shapes, NamesLeadBackToTheirShapes) {
  for (Shape shape : all_shapes())
    EXPECT_EQ(find_shape(name(shape)), shape);
  EXPECT_EQ(find_shape("loops"), std::nullopt);
}

TEST(Shapes, SetsCompare) {
  const ShapeSet both{Shape::Loop, Shape::PartialWave};
  EXPECT_TRUE(ShapeSet{Shape::Loop}.subset_of(both));
  EXPECT_FALSE(both.subset_of({Shape::Loop}));
  EXPECT_TRUE(both.intersects({Shape::PartialWave, Shape::Call}));
  EXPECT_FALSE(both.intersects({Shape::Call}));
}

TEST(Shapes, OfAcyclicGraphs) {
  EXPECT_EQ(shapes_of_graph("1 2|3|3|"), "");
  EXPECT_EQ(shapes_of_graph("1 1|"), "duplicate-edge");
  EXPECT_EQ(shapes_of_graph("1 2 1|2|"), "switch duplicate-switch-target");
  EXPECT_EQ(shapes_of_graph("1 3|2 3|3|"), "wide-merge");
  EXPECT_EQ(shapes_of_graph("1 2||"), "several-returns");
  EXPECT_EQ(shapes_of_graph("1 2|!|"), "dead-end");
  EXPECT_EQ(shapes_of_graph("1 2|2||2 3|!|"), "unreachable-block");
  EXPECT_EQ(shapes_of_graph("1 2|y3|3|"), "yield");
  EXPECT_EQ(shapes_of_graph("1 2|y3|y3|"), "yield shared-resume");
}

TEST(Shapes, OfNaturalLoops) {
  EXPECT_EQ(shapes_of_graph("1|2 3|1|"), "loop");
  EXPECT_EQ(shapes_of_graph("1|2 3|y1|"), "yield loop yield-in-loop");
  EXPECT_EQ(shapes_of_graph("1|1 2|"), "loop self-loop");
  EXPECT_EQ(shapes_of_graph("1 3|2|1|"), "loop infinite-loop");
  EXPECT_EQ(shapes_of_graph("1|2|1 3|1 4|"), "loop shared-header wide-merge");
  EXPECT_EQ(shapes_of_graph("1|2|3|2 4|1 5|"), "loop nested-loop");
  EXPECT_EQ(shapes_of_graph("1|2|3 5|2 4|1|"), "loop nested-loop multi-level-exit");
  EXPECT_EQ(shapes_of_graph("1|2 4|3|2 1|"), "loop nested-loop latch-to-two-headers");
}

TEST(Shapes, OfIrreducibleCycles) {
  EXPECT_EQ(shapes_of_graph("1 3|2|3|2 4|"), "loop irreducible");
  EXPECT_EQ(shapes_of_graph("1 2|2|1 3|"), "loop irreducible branch-to-two-entries");
  EXPECT_EQ(shapes_of_graph("1 4|2|3|2 4|2 5|"),
            "loop irreducible branch-to-two-entries latch-to-two-entries wide-merge");
  EXPECT_EQ(shapes_of_graph("1 3|2|2 3|2 4|"),
            "loop self-loop irreducible entry-self-loop branch-to-two-entries latch-to-two-entries wide-merge");
  EXPECT_EQ(shapes_of_graph("1 2 3|2|3|1 4|"), "switch loop irreducible three-entries branch-to-two-entries");
  EXPECT_EQ(shapes_of_graph("1|2 4|3|4|3 5|1 6|"), "loop nested-loop irreducible nested-irreducible");
}

TEST(Shapes, OfInstructions) {
  EXPECT_EQ(shapes_of_code("return %u"), "");
  EXPECT_EQ(shapes_of_code("%w: i64 = zext %u | %r: ref = box %u | %k: i32 = copy %u, 0 | return %u"), "i64 ref copy");
  EXPECT_EQ(shapes_of_code("br ^a | ^a: | br ^b | ^b: | return %u"), "empty-block");
  EXPECT_EQ(shapes_of_code("%k: i32 = copy %u, 0 | br ^a(%k) | ^a(%p: i32): | return %p"), "copy");
  EXPECT_EQ(shapes_of_code("%k: i32 = copy %u, 0 | cond_br %c, ^a(%k), ^a(%v) | ^a(%p: i32): | return %p"),
            "copy duplicate-edge copy-feeds-phi");
  EXPECT_EQ(shapes_of_code("%t: i1 = const 1 | cond_br %t, ^a, ^a | ^a: | emit %t | return %u"),
            "duplicate-edge constant-condition");
  EXPECT_EQ(shapes_of_code("cond_br %c, ^a, ^a | ^a: | emit %c | return %u"), "duplicate-edge condition-as-data");
}

TEST(Shapes, OfDivergence) {
  const auto diverges = [](std::string_view source) {
    const std::string text = fmt::format("func @main -> i32 {{\n^a:\n%x: i32 = {}\n%c: i1 = trunc %x\n"
                                         "cond_br %c, ^b, ^b\n^b:\nreturn %x\n}}",
                                         source);
    return shapes_of(testing::parse(text)).contains(Shape::DivergentBranch);
  };
  EXPECT_TRUE(diverges("lane_id 0"));
  EXPECT_FALSE(diverges("group_id 0"));
}

TEST(Shapes, OfDeclaredSelections) {
  const auto selection = [](std::string_view after_then) {
    return shapes_of_code(fmt::format("emit %u | br ^if | ^if merge ^end: | cond_br %c, ^then, ^else |"
                                      "^then: | emit %u | br {} | ^else: | emit %v | br ^end | ^end: | return %u",
                                      after_then));
  };
  EXPECT_EQ(selection("^end"), "");
  EXPECT_EQ(selection("^else"), "crossed-arms");
}

TEST(Shapes, OfPhisInCycles) {
  const auto loop = [](std::string_view arguments) {
    return shapes_of_code(fmt::format("br ^a(%u, %v, %u) | ^a(%x: i32, %y: i32, %z: i32): | cond_br %c, ^a({}), ^b |"
                                      "^b: | return %v",
                                      arguments));
  };
  EXPECT_EQ(loop("%x, %y, %z"), "loop self-loop");
  EXPECT_EQ(loop("%y, %z, %u"), "loop self-loop");
  EXPECT_EQ(loop("%y, %y, %y"), "loop self-loop");
  EXPECT_EQ(loop("%x, %z, %y"), "loop self-loop argument-swap");
  EXPECT_EQ(loop("%y, %z, %x"), "loop self-loop argument-swap");
  EXPECT_EQ(shapes_of_code("cond_br %c, ^a(%u), ^b | ^a(%p: i32): | emit %p | br ^b |"
                           "^b: | cond_br %c, ^a(%v), ^done | ^done: | return %u"),
            "loop irreducible branch-to-two-entries entry-phi");
  EXPECT_EQ(shapes_of_code("%f: i1 = trunc %u | cond_br %c, ^a(%f), ^b | ^a(%p: i1): | emit %p | br ^b |"
                           "^b: | cond_br %c, ^a(%f), ^done | ^done: | return %u"),
            "loop irreducible branch-to-two-entries entry-phi entry-i1-phi i1-round-loop");
}

TEST(Shapes, OfUsesAfterALoop) {
  const auto loop = [](std::string_view bound, std::string_view used) {
    return shapes_of_code(fmt::format("br ^a(%u) | ^a(%i: i32): | %next: i32 = add %i, %one | %mine: i32 = add %i, %v |"
                                      "%big: i1 = ult %v, %i | %more: i1 = ult %next, {} | %word: i32 = lane_input 0 |"
                                      "cond_br %more, ^a(%next), ^b | ^b: | emit {} | return %u",
                                      bound, used));
  };
  EXPECT_EQ(loop("%u", "%next"), "loop self-loop");
  EXPECT_EQ(loop("%v", "%mine"), "loop self-loop");
  EXPECT_EQ(loop("%v", "%next"), "loop self-loop uniform-after-divergent-loop");
  EXPECT_EQ(loop("%u", "%big"), "loop self-loop i1-out-of-loop");
  EXPECT_EQ(loop("%v", "%big"), "loop self-loop i1-out-of-loop compare-after-divergent-loop");
  EXPECT_EQ(loop("%u", "%word"), "loop self-loop");
  EXPECT_EQ(loop("%v", "%word"), "loop self-loop read-after-divergent-loop");
}

TEST(Shapes, APhiIsUniformIfDivergentArmsPassOneValue) {
  const auto entered_with = [](std::string_view other) {
    return shapes_of_code(fmt::format("cond_br %c, ^side, ^loop(%u)|^side:|br ^loop({})|^loop(%n: i32):|"
                                      "%next: i32 = add %n, %one|%big: i1 = ult %v, %next|"
                                      "cond_br %big, ^end, ^loop(%next)|^end:|return %next",
                                      other));
  };
  EXPECT_TRUE(entered_with("%u").contains("uniform-after-divergent-loop"));
  EXPECT_FALSE(entered_with("%one").contains("uniform-after-divergent-loop"));
}

TEST(Shapes, OfAnOuterExit) {
  const auto nest = [](std::string_view tested) {
    return shapes_of_code(fmt::format("br ^outer | ^outer: | %o: i32 = add %v, %one | br ^inner |"
                                      "^inner: | %i: i32 = add %v, %v | cond_br %c, ^inner, ^latch |"
                                      "^latch: | %more: i1 = ult {}, %u | cond_br %more, ^outer, ^b | ^b: | return %u",
                                      tested));
  };
  EXPECT_EQ(nest("%o"), "loop nested-loop self-loop");
  EXPECT_EQ(nest("%i"), "loop nested-loop self-loop exit-on-inner-loop");
}

TEST(Shapes, OfLiveValues) {
  const auto live = [](uint32_t count) {
    std::string before;
    std::string after;
    for (uint32_t i = 0; i < count; ++i) {
      before += fmt::format("%x{}: i32 = not %v |", i);
      after += fmt::format("emit %x{} |", i);
    }
    return shapes_of_code(before + "br ^a | ^a: |" + after + "return %one");
  };
  EXPECT_EQ(live(128), "");
  EXPECT_EQ(live(129), "many-live-values");
  EXPECT_EQ(shapes_of_code("%r: ref = box %u | %x: i32 = unbox %r | yield %u, ^a | ^a: | return %x"), "yield ref");
  EXPECT_EQ(shapes_of_code("%r: ref = box %u | yield %u, ^a | ^a: | %x: i32 = unbox %r | return %x"),
            "yield ref ref-across-yield");
  EXPECT_EQ(shapes_of_code("%r: ref = box %u | yield %u, ^a(%r) | ^a(%p: ref): | return %u"),
            "yield ref ref-across-yield");
}

TEST(Shapes, OfCalls) {
  const auto chain = [](std::string_view in_f, std::string_view in_g) {
    return shapes_of_code(fmt::format("call @f() | return %u | }} | func @f {{ | ^a: | {} | call @g() | return | }} |"
                                      "func @g {{ | ^a: | {} | return",
                                      in_f, in_g));
  };
  EXPECT_EQ(chain("", ""), "call");
  EXPECT_EQ(chain("", "call @f()"), "call recursion");
  EXPECT_EQ(chain("", "%id: i32 = group_id 1"), "call id-in-deep-callee");
  EXPECT_EQ(chain("%id: i32 = lane_id 0", "%id: i32 = group_id 1"), "call");
  EXPECT_EQ(chain("%i: i32 = input 0 | call_indirect [@g, @g](%i)", "%x: i32 = input 0 | yield %x, ^b | ^b:"),
            "call indirect-call yield yield-in-callee");
  EXPECT_EQ(
      shapes_of_code("br ^a | ^a: | call @f() | cond_br %c, ^a, ^b | ^b: | return %u | } | func @f { | ^a: | return"),
      "call loop self-loop self-loop-call");

  const auto wide = [](uint32_t count, std::optional<uint32_t> flag) {
    std::vector<std::string> arguments;
    std::vector<std::string> parameters;
    for (uint32_t i = 0; i < count; ++i) {
      arguments.emplace_back(i == flag ? "%c" : "%v");
      parameters.push_back(fmt::format("%p{}: {}", i, i == flag ? "i1" : "i32"));
    }
    return shapes_of_code(fmt::format("call @f({}) | return %u | }} | func @f {{ | ^a({}): | return",
                                      join(arguments, ", "), join(parameters, ", ")));
  };
  EXPECT_EQ(wide(32, 15), "call");
  EXPECT_EQ(wide(32, 16), "call late-i1-argument");
  EXPECT_EQ(wide(33, std::nullopt), "call");
  EXPECT_EQ(wide(33, 0), "call many-arguments");
}

TEST(Shapes, OfTheLaunchAndTheArray) {
  Case subject =
      testing::parse("array 2\nfunc @main -> i32 {\n^a:\n%i: i32 = const 0\n%x: i32 = load %i\nreturn %x\n}");
  subject.launch.group_size = {8, 4, 2};
  EXPECT_TRUE(shapes_of(subject) == ShapeSet{Shape::Array});
  subject.launch = {{8, 2, 1}, {2, 1, 1}};
  EXPECT_TRUE(shapes_of(subject) == ShapeSet({Shape::Array, Shape::PartialWave}));
}

} // namespace
} // namespace ravel::ir

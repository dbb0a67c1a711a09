#include "ir/case_testing.h"
#include "pipeline/vm/compile.h"
#include "pipeline/vm/moves.h"
#include "pipeline/vm/text.h"

#include <gtest/gtest.h>

#include <map>

namespace ravel::vm {
namespace {

std::string compiled(std::string_view source) {
  const std::string text = disassemble(compile(ir::testing::parse(source)).value());
  return text.substr(text.find("\nfunc"));
}

TEST(Compile, KeepsALoopsValuesInTheirRegisters) {
  EXPECT_EQ(compiled(R"(
func @main -> i32 {
^entry:
  %n: i32 = const 5
  %zero: i32 = const 0
  %one: i32 = const 1
  br ^loop(%n, %zero)
^loop(%i: i32, %sum: i32):
  %total: i32 = add %sum, %i
  %next: i32 = sub %i, %one
  %more: i1 = ule %one, %next
  cond_br %more, ^loop(%next, %total), ^done
^done:
  return %total
})"),
            R"(
func @0() -> i32
  w0 = const 5
  w1 = const 0
  w2 = const 1
^3:
  w1 = add w1, w0
  w0 = sub w0, w2
  b0 = ule w2, w0
  jump_if b0, ^3
  return w1
)");
}

TEST(Compile, FallsIntoTheOnlyEdgeThatNeedsCode) {
  EXPECT_EQ(compiled(R"(
func @main -> i32 {
^entry:
  %five: i32 = const 5
  %one: i32 = const 1
  br ^loop(%five)
^loop(%i: i32):
  %next: i32 = sub %i, %one
  %more: i1 = ult %one, %i
  cond_br %more, ^loop(%next), ^done
^done:
  return %one
})"),
            R"(
func @0() -> i32
  w0 = const 5
  w1 = const 1
^2:
  w2 = sub w0, w1
  b0 = ult w1, w0
  jump_unless b0, ^7
  w0 = copy w2
  jump ^2
^7:
  return w1
)");
}

TEST(Compile, SavesAYieldedValueThatItsMovesOverwrite) {
  EXPECT_EQ(compiled(R"(
func @main -> i64 {
^entry:
  %x: i64 = const 1
  %y: i64 = const 2
  br ^loop(%x, %y)
^loop(%a: i64, %b: i64):
  yield %a, ^loop(%b, %a)
})"),
            R"(
func @0() -> i64
  d0 = const 1
  d1 = const 2
^2:
  d2 = copy d0
  d3 = copy d0
  d0 = copy d1
  d1 = copy d3
  yield d2, ^2
)");
}

TEST(Compile, MovesOrDropsAReferenceOnEachEdge) {
  EXPECT_EQ(compiled(R"(
func @main -> i32 {
^entry:
  %n: i32 = const 1
  %c: i1 = const 1
  %a: ref = box %n
  %b: ref = box %n
  cond_br %c, ^use(%a), ^use(%b)
^use(%r: ref):
  %v: i32 = unbox %r
  return %v
})"),
            R"(
func @0() -> i32
  w0 = const 1
  b0 = const 1
  r0 = box w0
  r1 = box w0
  jump_unless b0, ^7
  drop move r1
  jump ^9
^7:
  drop move r0
  r0 = copy move r1
^9:
  w0 = unbox move r0
  return w0
)");
}

TEST(Compile, RefusesMoreLiveValuesThanABankHolds) {
  std::string source = "func @main -> i32 {\n^entry:\n";
  std::string uses;
  for (uint32_t i = 0; i < max_bank_registers; ++i) {
    source += fmt::format("%{}: i32 = const 0\n", i);
    uses += fmt::format("emit %{}\n", i);
  }
  EXPECT_EQ(compile(ir::testing::parse(source + uses + "return %0\n}")).error().message,
            "more values are live at once than a frame has registers");
}

// Every way to give each of four registers a source or none, with every choice of the untouched ones to keep.
TEST(OrderMoves, DoesEveryParallelMoveOfFourReferences) {
  constexpr uint32_t count = 4;
  constexpr uint32_t no_source = count;
  const auto ref = [](uint32_t number) { return Register{ir::Type::Ref, number}; };
  PerBank<uint32_t> scratch;
  scratch[ir::Type::Ref] = count;
  for (uint32_t shape = 0; shape < 5 * 5 * 5 * 5 * 16; ++shape) {
    std::array<uint32_t, count> sources{};
    for (uint32_t to = 0, rest = shape / 16; to < count; ++to, rest /= 5)
      sources[to] = rest % 5;
    std::vector<Move> moves;
    std::map<uint32_t, uint32_t> held;
    std::map<uint32_t, uint32_t> wanted;
    for (uint32_t to = 0; to < count; ++to) {
      const uint32_t from = sources[to];
      if (from == no_source)
        continue;
      const bool keep = sources[from] == no_source && ((shape >> from) & 1) != 0;
      moves.push_back({ref(to), ref(from), keep});
      held[from] = wanted[to] = from;
      if (keep)
        wanted[from] = from;
    }

    std::vector<Instruction> code;
    order_moves(moves, scratch, code);
    for (const Instruction& copy : code) {
      const uint32_t value = held.at(copy.operands[0].number);
      if (copy.operands[0].move)
        held.erase(copy.operands[0].number);
      ASSERT_TRUE(held.emplace(copy.results[0].number, value).second) << "a reference is overwritten in " << shape;
    }
    ASSERT_EQ(held, wanted) << shape;
    ASSERT_LE(code.size(), moves.size() * 3 / 2);
  }
}

} // namespace
} // namespace ravel::vm

#include "ir/case_testing.h"
#include "ir/print.h"
#include "ir/ssa.h"

#include <gtest/gtest.h>

namespace ravel::ir {
namespace {

using testing::parse;
using testing::traces;

/// The lane's trace, or why it stops, when the first block holds `body`.
std::string outcome(std::string_view body) {
  const auto finished = run_lane(parse(fmt::format("array 2\nfunc @main -> i32 {{\n^e:\n{}\n}}", body)), 0);
  return finished ? to_string(finished->trace) : to_violation(finished.error()).message;
}

TEST(Interpreter, ComputesEachOpOnEdgeValues) {
  struct Row {
    std::string_view type, a, b, op, result_type;
    uint64_t expected;
  };
  const Row rows[] = {
      {"i32", "-1", "2", "add %a, %b", "i32", 1},
      {"i32", "0", "1", "sub %a, %b", "i32", 0xffffffff},
      {"i64", "0x100000001", "0x100000001", "mul %a, %b", "i64", 0x200000001},
      {"i32", "12", "10", "and %a, %b", "i32", 8},
      {"i32", "12", "10", "or %a, %b", "i32", 14},
      {"i32", "12", "10", "xor %a, %b", "i32", 6},
      {"i1", "0", "0", "not %a", "i1", 1},
      {"i32", "1", "33", "shl %a, %b", "i32", 2},
      {"i64", "1", "33", "shl %a, %b", "i64", 0x200000000},
      {"i32", "0x80000000", "31", "lshr %a, %b", "i32", 1},
      {"i32", "0x80000000", "63", "ashr %a, %b", "i32", 0xffffffff},
      {"i32", "-1", "1", "umin %a, %b", "i32", 1},
      {"i32", "-1", "1", "umax %a, %b", "i32", 0xffffffff},
      {"i32", "-1", "1", "smin %a, %b", "i32", 0xffffffff},
      {"i64", "-1", "1", "smax %a, %b", "i64", 1},
      {"i64", "-1", "0", "popcount %a", "i64", 64},
      {"i1", "1", "1", "eq %a, %b", "i1", 1},
      {"i64", "0x100000000", "0", "ne %a, %b", "i1", 1},
      {"i32", "-1", "1", "ult %a, %b", "i1", 0},
      {"i32", "1", "1", "ule %a, %b", "i1", 1},
      {"i32", "-1", "1", "slt %a, %b", "i1", 1},
      {"i64", "0xffffffff", "1", "sle %a, %b", "i1", 0},
      {"i32", "-1", "0", "zext %a", "i64", 0xffffffff},
      {"i1", "1", "0", "sext %a", "i64", ~uint64_t{0}},
      {"i64", "6", "0", "trunc %a", "i1", 0},
  };
  for (const Row& row : rows)
    EXPECT_EQ(outcome(fmt::format("%a: {0} = const {1}\n%b: {0} = const {2}\n%r: {3} = {4}\nemit %r\n"
                                  "%z: i32 = const 0\nreturn %z",
                                  row.type, row.a, row.b, row.result_type, row.op)),
              fmt::format("emit {}, result 0", row.expected))
        << row.op;
}

TEST(Interpreter, MovesBlockArgumentsAllAtOnce) {
  EXPECT_EQ(outcome(R"(%a: i32 = const 1
                       %b: i32 = const 2
                       br ^l(%a, %b)
                     ^l(%x: i32, %y: i32):
                       %first: i1 = eq %x, %a
                       cond_br %first, ^y, ^x
                     ^y:
                       yield %x, ^l(%y, %x)
                     ^x:
                       return %y)"),
            "yield 1, result 1");
}

TEST(Interpreter, StopsAtPoisonOnlyWhereItIsObserved) {
  const std::string start = "%p: i32 = poison\n%c: i1 = const 1\n%k: i32 = const 7\n%q: i32 = add %p, %k\n";
  const std::string stopped = "lane 0 uses poison where it needs a value; docs/case-format.md says where";
  EXPECT_EQ(outcome(start + "%r: i32 = select %c, %k, %q\nstore %k, %q\nbr ^n(%q)\n^n(%u: i32):\nreturn %r"),
            "result 7");
  EXPECT_EQ(outcome(start + "%r: i32 = select %c, %q, %k\nreturn %r"), stopped);
  EXPECT_EQ(outcome(start + "switch %q, ^n\n^n:\nreturn %k"), stopped);
  EXPECT_EQ(outcome(start + "%r: i32 = load %q\nreturn %k"), stopped);
  EXPECT_EQ(outcome(start + "store %k, %q\n%r: i32 = load %k\nemit %r\nreturn %k"), stopped);
}

TEST(Interpreter, StopsALaneThatPassesALimit) {
  EXPECT_EQ(outcome("unreachable"), "lane 0 reaches 'unreachable'");
  EXPECT_EQ(outcome("br ^l\n^l:\nbr ^l"), "lane 0 does not finish within its step budget");
  EXPECT_EQ(outcome("%a: i32 = const 1\nbr ^l\n^l:\nyield %a, ^l"), "lane 0 passes the limit on a trace's length");
  EXPECT_EQ(outcome("call @f()\nunreachable\n}\nfunc @f {\n^e:\ncall @f()\nreturn"),
            "lane 0 passes the limit on call depth");
}

TEST(Interpreter, GivesEachLaneItsIdsAndMasksTheCallee) {
  const auto all = traces(parse(R"(
    group_size 1 2 1
    group_count 1 1 2
    input 5 6
    func @main -> i32 {
    ^e:
      %y: i32 = lane_id 1
      %z: i32 = group_id 2
      %i: i32 = not %z
      %r: i32 = call_indirect [@same, @table](%i, %y)
      return %r
    }
    func @table -> i32 {
    ^e(%i: i32):
      %r: i32 = input_at %i
      return %r
    }
    func @same -> i32 {
    ^e(%i: i32):
      return %i
    })"));
  EXPECT_EQ(all, (std::vector<Trace>{{{Tag::Result, 5}}, {{Tag::Result, 6}}, {{Tag::Result, 0}}, {{Tag::Result, 1}}}));
}

TEST(RebuildSsa, ThreadsAValueThatNoLongerDominatesItsUse) {
  Case subject = parse(R"(
    func @main -> i32 {
    ^e:
      %c: i1 = const 1
      cond_br %c, ^a, ^a
    ^a:
      %x: i32 = const 7
      br ^b
    ^b:
      return %x
    })");
  Function& main = subject.program.functions[entry_function];
  const Function before = main;
  rebuild_ssa(main, Unassigned::Poison);
  EXPECT_EQ(main, before);

  main.blocks[entry_block].terminator.edges[1].target = BlockId{2};
  rebuild_ssa(main, Unassigned::Poison);
  EXPECT_EQ(print(subject.program, main), R"(func @main -> i32 {
^b0:
  %0: i32 = poison
  %1: i1 = const 1
  cond_br %1, ^b1, ^b2(%0)
^b1:
  %2: i32 = const 7
  br ^b2(%2)
^b2(%3: i32):
  return %3
}
)");
}

} // namespace
} // namespace ravel::ir

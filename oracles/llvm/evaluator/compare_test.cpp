#include "oracles/llvm/evaluator/compare_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::llvm_ir {
namespace {

using oracles::Kind;
using oracles::Outcome;
using oracles::Verdict;
using testing::HasSubstr;

/// What an instruction on constants gives, as the message about a wrong result spells it.
std::string value_of(std::string_view type, std::string_view instruction) {
  const std::map<std::string_view, std::string_view> to_byte{{"i8", "add i8 %r, 0"},
                                                             {"i1", "zext i1 %r to i8"},
                                                             {"ptr", "load i8, ptr %r"},
                                                             {"float", "fptosi float %r to i8"}};
  const Outcome outcome =
      after_edit("@g = global [4 x i8] zeroinitializer\n define i8 @f() {\n ret i8 77\n}", "ret i8 77",
                 fmt::format("%r = {}\n %byte = {}\n ret i8 %byte", instruction, to_byte.at(type)));
  return outcome.kind == Kind::Poison ? "poison" : outcome.message.substr(outcome.message.rfind(' ') + 1);
}

TEST(InternalGlobals, AreComparedOrAreNoEffect) {
  const char* const text = "@g = internal global i32 0\n define void @f() {\n store i32 7, ptr @g\n ret void\n}";
  EXPECT_TRUE(unchanged(text, {Reach::Function}).passed());
  EXPECT_EQ(after_edit(text, "i32 7", "i32 8", {Reach::Function}).message,
            "the word at byte 0 of @g should be 7, but is 8");
  EXPECT_EQ(after_edit(text, "i32 7", "i32 8", {Reach::Module}).verdict, Verdict::Undecided);
}

TEST(InternalGlobals, MayHoldPointers) {
  const char* const text = R"(@g = internal global ptr null
    @t = internal global i32 0
    define void @f() {
      store ptr @t, ptr @g
      %p = load ptr, ptr @g
      store i32 7, ptr %p
      ret void
    })";
  EXPECT_TRUE(after_edit(text, "@t = ", "@spare = global i32 0\n@t = ", {Reach::Function}).passed());
  EXPECT_TRUE(after_edit(text, "i32 7", "i32 8", {Reach::Function}).failed());
}

TEST(Flags, GivePoisonExactlyWhenBroken) {
  constexpr std::string_view rows[][3] = {
      {"i8", "add nsw i8 127, 1", "poison"},
      {"i8", "add nuw i8 127, 1", "-128"},
      {"i8", "add nuw i8 -1, 1", "poison"},
      {"i8", "sub nsw i8 0, -128", "poison"},
      {"i8", "sub nuw i8 1, 2", "poison"},
      {"i8", "mul nsw i8 16, 8", "poison"},
      {"i8", "mul nsw i8 -16, 8", "-128"},
      {"i8", "shl i8 1, 8", "poison"},
      {"i8", "shl nuw i8 1, 7", "-128"},
      {"i8", "shl nsw i8 1, 7", "poison"},
      {"i8", "shl nuw i8 2, 7", "poison"},
      {"i8", "lshr exact i8 6, 1", "3"},
      {"i8", "ashr exact i8 6, 2", "poison"},
      {"i8", "udiv exact i8 7, 2", "poison"},
      {"i8", "or disjoint i8 1, 2", "3"},
      {"i8", "or disjoint i8 3, 2", "poison"},
      {"i8", "zext nneg i4 7 to i8", "7"},
      {"i8", "zext nneg i4 8 to i8", "poison"},
      {"i8", "trunc nuw i16 255 to i8", "-1"},
      {"i8", "trunc nsw i16 255 to i8", "poison"},
      {"i8", "and i8 poison, 0", "poison"},
      {"i8", "and i8 undef, 0", "0"},
      {"i8", "select i1 poison, i8 1, i8 1", "poison"},
      {"i8", "select i1 undef, i8 1, i8 1", "1"},
      {"i8", "extractelement <2 x i8> <i8 1, i8 poison>, i32 0", "1"},
      {"i8", "extractelement <2 x i8> <i8 1, i8 2>, i32 2", "poison"},
      {"i8", "call i8 @llvm.abs.i8(i8 -128, i1 true)", "poison"},
      {"i8", "call i8 @llvm.cttz.i8(i8 0, i1 true)", "poison"},
      {"i8", "call range(i8 0, 3) i8 @llvm.ctpop.i8(i8 3)", "2"},
      {"i8", "call range(i8 0, 3) i8 @llvm.ctpop.i8(i8 7)", "poison"},
      {"i8", "load i8, ptr @g, !range !{i8 1, i8 5}", "poison"},
      {"i8", "fptoui float 256.0 to i8", "poison"},
      {"i1", "fcmp nnan oeq float 0x7FF8000000000000, 0.0", "poison"},
      {"float", "fdiv ninf float 1.0, 4.0", "0"},
      {"ptr", "getelementptr inbounds i8, ptr @g, i32 3", "0"},
      {"ptr", "getelementptr inbounds i8, ptr @g, i32 5", "poison"},
      {"ptr", "getelementptr i8, ptr @g, i32 5", "bounds"},
  };
  for (const auto& [type, instruction, expected] : rows)
    EXPECT_EQ(value_of(type, instruction), expected) << instruction;
}

constexpr std::string_view rare_branch = R"(
  define i128 @f(i32 %x, float %y) {
    %rare = icmp eq i32 %x, 123456
    br i1 %rare, label %a, label %b
  a:
    ret i128 20
  b:
    ret i128 0
  })";

TEST(Compare, FindsAnInputFromTheFunctionsConstants) {
  const Outcome outcome = after_edit(rare_branch, "i128 20", "i128 10");
  EXPECT_EQ(outcome.message, "the result should be 20, but is 10");
  EXPECT_THAT(outcome.detail, HasSubstr("@f(%x = 123456, %y = "));
}

TEST(Compare, UsesTheArgumentsThatAreGiven) {
  EXPECT_THAT(after_edit(rare_branch, "i128 20", "i128 10", {.arguments = {"5", "1.5"}}).message,
              HasSubstr("1 inputs agree"));
  EXPECT_THAT(after_edit(rare_branch, "i128 20", "i128 10", {.arguments = {"0x1e240", "-2.5"}}).detail,
              HasSubstr("@f(%x = 123456, %y = -2.5)"));

  const auto refusal = [](const Comparison& comparison) {
    return admit(*module_artifact(std::string(rare_branch)), comparison).error().message;
  };
  EXPECT_EQ(refusal({.arguments = {"1"}}), "args= has 1 values, but @f takes 2");
  EXPECT_EQ(refusal({.arguments = {"4294967296", "_"}}), "args=: '4294967296' is no value for `i32 %x` of @f");
  EXPECT_EQ(refusal({.function = "g"}), "function=: the file does not define @g");
}

constexpr std::string_view effects = R"(
  @count = global i32 0
  @table = internal constant [2 x ptr] [ptr @count, ptr null]
  declare i1 @next(i32)
  define void @f(ptr addrspace(1) %out) {
  entry:
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %old = load i32, ptr addrspace(1) %out
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %j, %loop ]
    %j = add i32 %i, 1
    %more = call i1 @next(i32 %i)
    br i1 %more, label %loop, label %done
  done:
    %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %old, ptr addrspace(1) %p
    %global = load ptr, ptr @table
    store i32 %j, ptr %global
    store volatile i32 9, ptr null
    ret void
  })";

TEST(Compare, SeesEventsBuffersAndGlobals) {
  EXPECT_TRUE(unchanged(effects).passed()) << unchanged(effects);
  EXPECT_EQ(after_edit(effects, "@next(i32 %i)", "@next(i32 %j)").message,
            "event 1 should be call @next(0), but is call @next(1)");
  EXPECT_THAT(after_edit(effects, "store i32 %j", "store i32 %i").message,
              HasSubstr("the word at byte 0 of @count should be"));
  EXPECT_THAT(after_edit(effects, "volatile i32 9", "volatile i32 8").message,
              HasSubstr("but is store volatile(0, 8)"));
  const Outcome moved = after_edit(effects, "%out, i32 %id", "%out, i32 0");
  EXPECT_THAT(moved.message, HasSubstr("of %out should be"));
  EXPECT_THAT(moved.detail, HasSubstr("as work-item ("));
  EXPECT_THAT(moved.detail, HasSubstr("at byte 0 of %out; "));
  EXPECT_EQ(after_edit(effects, "[ 0, %entry ]", "[ poison, %entry ]").kind, Kind::Poison);
  EXPECT_EQ(after_edit(effects, "label %loop, label %done", "label %loop, label %loop").kind, Kind::Hang);
}

TEST(Compare, AcceptsEveryRefinement) {
  constexpr std::string_view text = "define i8 @f(i8 %x) {\n %r = add nsw i8 %x, 127\n ret i8 %r\n}";
  EXPECT_TRUE(after_edit(text, "add nsw", "add").passed());
  EXPECT_EQ(after_edit(text, "add nsw", "add nsw nuw").kind, Kind::Poison);
  EXPECT_TRUE(agrees(after_edit("define i8 @f() {\n %r = xor i8 undef, 3\n ret i8 %r\n}", "ret i8 %r", "ret i8 9")));
  EXPECT_TRUE(agrees(after_edit("define i64 @f() {\n %s = alloca i8\n %r = ptrtoint ptr %s to i64\n ret i64 %r\n}",
                                "%s =", "%t = alloca i8\n %s =")));
}

TEST(Compare, CatchesADroppedFreeze) {
  constexpr std::string_view returned = "define i8 @f(i8 %x) {\n %y = freeze i8 %x\n %r = xor i8 %y, 1\n ret i8 %r\n}";
  const Outcome outcome = after_edit(returned, "xor i8 %y", "xor i8 %x");
  EXPECT_EQ(outcome.message, "the result should be some fixed value, but is poison");
  EXPECT_THAT(outcome.detail, HasSubstr("@f(%x = poison)"));
  EXPECT_EQ(after_edit("define i8 @f() {\n %r = freeze i8 undef\n ret i8 %r\n}", "ret i8 %r", "ret i8 undef").kind,
            Kind::Poison);

  // The `freeze` is not needed if the operand cannot be poison, or if the result can be anyway.
  EXPECT_TRUE(
      after_edit(replace_all(std::string(returned), "(i8 %x", "(i8 noundef %x"), "i8 %y, 1", "i8 %x, 1").passed());
  EXPECT_TRUE(after_edit(replace_all(std::string(returned), "xor", "add nsw"), "i8 %y, 1", "i8 %x, 1").passed());
}

TEST(Compare, FollowsEveryWayOfABranchOnAFrozenValue) {
  constexpr std::string_view text = R"(
    define i8 @f(i8 noundef %x) {
      %sum = add nuw i8 %x, 255
      %frozen = freeze i8 %sum
      %c = icmp eq i8 %frozen, 255
      br i1 %c, label %a, label %b
    a:
      ret i8 1
    b:
      ret i8 2
    })";
  EXPECT_EQ(after_edit(text, "i8 %frozen, 255", "i8 %sum, 255").message, "poison reaches a branch");
  EXPECT_TRUE(after_edit(text, "add nuw", "add").passed());
  EXPECT_TRUE(after_edit(text, "br i1 %c", "br i1 true").passed());
  EXPECT_EQ(after_edit(text, "ret i8 2", "ret i8 3").kind, Kind::WrongResult);
  // If one way of the branch is undefined, the whole original is.
  EXPECT_TRUE(after_edit(replace_all(std::string(text), "ret i8 2", "unreachable"), "i8 %frozen, 255", "i8 %sum, 255")
                  .passed());
}

TEST(Compare, CatchesUndefMadeIntoPoison) {
  constexpr std::string_view text = R"(
    declare void @g(i16)
    define i8 @f(ptr noundef %p, i1 noundef %c, i8 %x) {
      call void @g(i16 undef)
      store i32 undef, ptr %p
      %r = select i1 %c, i8 undef, i8 %x
      ret i8 %r
    })";
  EXPECT_EQ(after_edit(text, "i8 undef", "i8 poison").message, "the result should be undef, but is poison");
  EXPECT_EQ(after_edit(text, "ret i8 %r", "ret i8 %x").kind, Kind::Poison);
  EXPECT_EQ(after_edit(text, "i16 undef", "i16 poison").kind, Kind::Poison);
  EXPECT_EQ(after_edit(text, "i32 undef", "i32 poison").kind, Kind::Poison);
  EXPECT_TRUE(after_edit(text, "i8 undef", "i8 5").passed());

  // Some value of the `undef` makes each of these poison.
  for (const char* instruction : {"add nsw i8 undef, 1", "select i1 undef, i8 poison, i8 undef",
                                  "extractelement <2 x i8> undef, i8 undef", "call range(i8 0, 1) i8 @g()"})
    EXPECT_TRUE(agrees(after_edit(fmt::format("define internal i8 @g() {{ ret i8 undef }}\n"
                                              "define i8 @f() {{ %r = {}  ret i8 %r }}",
                                              instruction),
                                  "ret i8 %r", "ret i8 poison")))
        << instruction;
}

TEST(Compare, LeavesOutAndCountsWhatTheOriginalDoesNotDefine) {
  constexpr std::string_view text = R"(
    define i8 @f(i2 %x) {
    entry:
      switch i2 %x, label %fine [ i2 0, label %never  i2 1, label %endless ]
    never:
      unreachable
    endless:
      br label %endless
    fine:
      ret i8 1
    })";
  const Outcome outcome = after_edit(text, "unreachable", "ret i8 2");
  EXPECT_TRUE(outcome.passed());
  EXPECT_THAT(outcome.message,
              testing::MatchesRegex("[1-9][0-9]* inputs agree; left out: [1-9].* undefined, [1-9].* not end"));
  EXPECT_EQ(unchanged(text, {.arguments = {"0"}}).message, "no input is usable: the program reaches `unreachable`");
  EXPECT_EQ(unchanged("define void @f() {\n br i1 undef, label %a, label %a\n a: ret void\n}").verdict,
            Verdict::Undecided);
}

TEST(Compare, NamesTheInstructionThatItCannotRun) {
  const Outcome outcome =
      unchanged("define i64 @f(i1 %c) {\n %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)\n ret i64 %r\n}");
  EXPECT_EQ(outcome.verdict, Verdict::Undecided);
  EXPECT_EQ(outcome.message, "the evaluator cannot run `call @llvm.amdgcn.ballot.i64`");
}

TEST(Compare, TreatsTheCLibraryAsEventsOnlyIfThePassesLeaveCallsAlone) {
  constexpr std::string_view text =
      "declare i32 @abs(i32)\n define i32 @f(i32 %x) {\n %r = call i32 @abs(i32 %x)\n ret i32 %r\n}";
  EXPECT_TRUE(unchanged(text, {Reach::ControlFlow}).passed());
  EXPECT_EQ(unchanged(text, {Reach::Function}).verdict, Verdict::Undecided);
}

TEST(Compare, SearchesForWhatComparisonsWant) {
  constexpr std::string_view text = R"(declare i32 @ask()
define i32 @f(i32 %x, ptr %p) {
  %sum = add i32 %x, 100000
  %first = icmp eq i32 %sum, 7
  br i1 %first, label %read, label %end
read:
  %word = load i32, ptr %p
  %told = call i32 @ask()
  %shifted = sub i32 %told, %word
  %second = icmp eq i32 %shifted, 555555
  br i1 %second, label %deep, label %end
deep:
  ret i32 777
end:
  ret i32 0
})";
  EXPECT_EQ(unchanged(text).facts.coverage, (oracles::Coverage{4, 4}));
  EXPECT_TRUE(after_edit(text, "777", "778").failed());
}

TEST(Compare, DecidesNothingIfNoInputReachesAnEffect) {
  constexpr std::string_view text = "define void @f(i1 %c, ptr %p) {\nbr i1 %c, label %a, label %b\na:\nstore i8 1, "
                                    "ptr %p\nret void\nb:\nret void\n}";
  EXPECT_TRUE(unchanged(text).passed());
  EXPECT_THAT(unchanged(text, {.arguments = {"false", "_"}}).message, HasSubstr("reaches an effect"));
}

TEST(Compare, AnEndlessRunIsComparedAsFarAsItGoesIfOnlyGraphsChange) {
  constexpr std::string_view text = R"(declare void @tell(i32)
define void @f() {
  br label %loop
loop:
  call void @tell(i32 777)
  br label %loop ; again
})";
  const Comparison graphs{.reach = Reach::ControlFlow};
  EXPECT_TRUE(unchanged(text, graphs).passed());
  EXPECT_EQ(unchanged(text).verdict, oracles::Verdict::Undecided);
  EXPECT_TRUE(after_edit(text, "777", "778", graphs).failed());
  EXPECT_TRUE(after_edit(text, "call void @tell(i32 777)", "", graphs).failed());
  EXPECT_TRUE(after_edit(text, "br label %loop ; again", "ret void", graphs).failed());
}

} // namespace
} // namespace ravel::llvm_ir

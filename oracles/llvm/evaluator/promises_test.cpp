#include "oracles/llvm/evaluator/compare_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>
#include <llvm/Config/llvm-config.h>

namespace ravel::llvm_ir {
namespace {

using oracles::Outcome;
using oracles::Verdict;
using testing::HasSubstr;
using testing::StartsWith;

const Comparison only_f{.reach = Reach::Function, .function = "f"};

/// A module in which `$` stands for a promise. Every input breaks one spelling of it, and keeps the other.
struct Row {
  std::string_view module;
  std::string_view broken;
  std::string_view kept;
};

void expect_rows(std::initializer_list<Row> rows, std::string_view rest = "") {
  for (const auto& [module, broken, kept] : rows) {
    const auto with = [&](std::string_view promise) {
      return unchanged(replace_all(std::string(module), "$", promise) + std::string(rest), only_f);
    };
    EXPECT_THAT(with(broken).message, StartsWith("no input is usable")) << broken << '\n' << module;
    EXPECT_TRUE(agrees(with(kept))) << kept << '\n' << module << '\n' << with(kept);
  }
}

TEST(Promises, OfPointerParameters) {
  constexpr std::string_view stores = "define void @f(ptr $ %p) { store i8 1, ptr %p  ret void }";
  constexpr std::string_view loads = "define i8 @f(ptr $ %p) { %v = load i8, ptr %p  ret i8 %v }";
  expect_rows({
      {stores, "readonly", "writeonly"},
      {stores, "readnone", "noalias"},
      {loads, "writeonly", "readonly"},
      {"define void @f(ptr $ %p) { store i64 1, ptr %p  ret void }", "byval(i32)", "byval(i64)"},
      // The promise follows the pointer through memory, and through an integer.
      {R"(define void @f(ptr $ %p) {
         %s = alloca ptr  store ptr %p, ptr %s  %q = load ptr, ptr %s  store i8 1, ptr %q  ret void })",
       "readonly", "nocapture"},
      {R"(define void @f(ptr $ %p) {
         %n = ptrtoint ptr %p to i64  %q = inttoptr i64 %n to ptr  store i8 1, ptr %q  ret void })",
       "readonly", ""},
      {R"(define void @g(ptr noalias %a, ptr %b) { store i8 1, ptr %a  %v = load i8, ptr %b  ret void }
         define void @f(ptr %p) { %q = getelementptr i8, ptr %p, i32 $  call void @g(ptr %p, ptr %q)  ret void })",
       "0", "1"},
      {R"(@kept = global ptr null
         define void @g(ptr $ %a) { store ptr %a, ptr @kept  ret void }
         define i8 @f(ptr %p) { call void @g(ptr %p)  %q = load ptr, ptr @kept  %v = load i8, ptr %q  ret i8 %v })",
       "nocapture", "readnone"},
      {"define ptr @f(ptr $ %p) { ret ptr %p }", "nocapture noundef nonnull", "returned"},
      {R"(define void @g(ptr $ %a) { ret void }
         define void @f() { %s = alloca i32  call void @g(ptr %s)  ret void })",
       "dereferenceable(5)", "dereferenceable(4)"},
      {R"(declare void @g(ptr $)
         define void @f() { %s = alloca i32  call void @g(ptr %s)  ret void })",
       "dereferenceable_or_null(5)", "dereferenceable_or_null(4)"},
      {R"(@c = $ i32 0
         define void @g(ptr writable dereferenceable(4) %a) { ret void }
         define void @f() { call void @g(ptr @c)  ret void })",
       "constant", "global"},
      {"define i8 @f(ptr $ %p) { %v = load i8, ptr %p, !noundef !{}  ret i8 %v }", "initializes((0, 1))",
       "initializes((1, 2))"},
  });
}

TEST(Promises, OfFunctionsAndCalls) {
  constexpr std::string_view stores = "@g = global i8 0\n define void @f(ptr %p) $ { store i8 1, ptr %p\n"
                                      "%v = load i8, ptr @g  %s = alloca i8  store i8 %v, ptr %s  ret void }";
  expect_rows({
      {stores, "memory(read)", "memory(read, argmem: write)"},
      {stores, "memory(argmem: readwrite)", "memory(read, argmem: readwrite)"},
      {"declare void @g()\n define void @f() $ { call void @g()  ret void }", "memory(none)",
       "memory(inaccessiblemem: readwrite)"},
      {"define void @f() $ { store volatile i8 1, ptr null  ret void }", "memory(none)", "nounwind"},
      {"define void @f() $ { ret void }", "noreturn", "willreturn"},
      {"define void @g() { ret void }\n define void @f() { call void @g() $  ret void }", "noreturn", "cold"},
      {"declare void @g() noreturn\n define void @f() $ { call void @g()  unreachable }", "willreturn", "noreturn"},
      {R"(define void @g(i1 %c) $ { br i1 %c, label %a, label %b  a: call void @g(i1 false)  ret void  b: ret void }
         define void @f() norecurse { call void @g(i1 true)  ret void })",
       "norecurse", ""},
      {"define i8 @g(i8 returned %x) { ret i8 $ }\n define i8 @f() { %r = call i8 @g(i8 1)  ret i8 %r }", "2", "%x"},
      {R"(define void @g(ptr %a) { store i8 1, ptr %a  ret void }
         define void @f() { %s = alloca i8  $ call void @g(ptr %s)  ret void })",
       "tail", "notail"},
      {"define void @g(i8 %x) { ret void }\n define void @f() { call void @g(i8 $ 1)  ret void }", "signext",
       "noundef"},
      {"define i8 @f() { %r = call i8 @llvm.ctpop.i8(i8 $ poison)  ret i8 %r }", "noundef", ""},
      {"define i32 @f() \"amdgpu-no-workitem-id-$\" { %r = call i32 @llvm.amdgcn.workitem.id.y()  ret i32 %r }", "y",
       "z"},
      {R"(define $ void @f() "amdgpu-no-workitem-id-x" { %r = call i32 @llvm.amdgcn.workitem.id.x()  ret void })",
       "ccc", "amdgpu_kernel"},
      {R"(define void @g() "amdgpu-flat-work-group-size"="1,$" { ret void }
         define void @f() "amdgpu-flat-work-group-size"="64,64" { call void @g()  ret void })",
       "32", "64"},
  });
}

TEST(Promises, OfMetadata) {
  constexpr std::string_view nodes = R"(
    !0 = !{!"root"}  !1 = !{!"any", !0}  !2 = !{!"int", !1}  !3 = !{!"float", !1}
    !11 = !{!1, !1, i64 0}  !12 = !{!2, !2, i64 0}  !13 = !{!3, !3, i64 0}  !14 = !{!2, !2, i64 0, i64 1}
    !20 = distinct !{!20}  !21 = distinct !{!21, !20}  !22 = distinct !{!22, !20}  !31 = !{!21}  !32 = !{!22})";
  constexpr std::string_view both = "define i32 @f(ptr %p) { store i32 1, ptr %p, !tbaa !12, !alias.scope !31  %v = "
                                    "load i32, ptr %p, $  ret i32 %v }";
  constexpr std::string_view pointer = R"(@g = global [2 x i32] zeroinitializer
    @to = constant ptr getelementptr (i8, ptr @g, i32 4)
    define void @f() { %p = load ptr, ptr @to, !noundef !{}, $  ret void })";
  expect_rows(
      {
          {both, "!tbaa !13", "!tbaa !11"},
          {both, "!tbaa !14", "!tbaa !12"},
          {both, "!noalias !31", "!noalias !32"},
          {"define void @f(ptr %p, ptr %q) { store i8 1, ptr $  %v = load i8, ptr %p, !amdgpu.noclobber !{}\n"
           "store i8 2, ptr %p  ret void }",
           "%p", "%q"},
          {both, "!invariant.load !{}", "!nontemporal !{i32 1}"},
          {R"(define void @g(ptr %p) { store i32 1, ptr %p  ret void }
             define i32 @f(ptr %p) { call void @g(ptr %p), !noalias $
             %v = load i32, ptr %p, !alias.scope !31  ret i32 %v })",
           "!31", "!32"},
          {R"(define i32 @f(ptr %p, ptr %q) {
             call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 4, i1 false), !tbaa.struct !{i64 0, i64 4, $}
             %v = load i32, ptr %p, !tbaa !12  ret i32 %v })",
           "!13", "!12"},
          {pointer, "!align !{i64 8}", "!align !{i64 4}"},
          {pointer, "!dereferenceable !{i64 5}", "!dereferenceable !{i64 4}"},
      },
      nodes);
}

TEST(Promises, OfAssumptions) {
  constexpr std::string_view assumes = R"(define void @f() {
    %s = alloca i64  %t = alloca i8  %p = getelementptr i8, ptr %s, i32 4
    call void @llvm.assume(i1 true) [$]  ret void })";
  expect_rows({
      {assumes, R"("nonnull"(ptr null))", R"("nonnull"(ptr %p))"},
      {assumes, R"("align"(ptr %p, i32 8))", R"("align"(ptr %p, i32 8, i32 4))"},
      {assumes, R"("dereferenceable"(ptr %p, i32 5))", R"("dereferenceable"(ptr %p, i32 4))"},
      {assumes, R"("noundef"(i8 undef))", R"("noundef"(i8 1), "cold"())"},
      {assumes, R"("separate_storage"(ptr %p, ptr %s))", R"("separate_storage"(ptr %p, ptr %t))"},
  });
}

TEST(Promises, OfFlagsAndLifetimes) {
  expect_rows({
      {"define noundef float @f() { e: br label %a  a: %r = phi $ float [ 0x7FF8000000000000, %e ]  ret float %r }",
       "nnan", "ninf"},
      {R"(define float @g() { ret float 0x7FF0000000000000 }
         define noundef float @f() { %r = call $ float @g()  ret float %r })",
       "ninf", "nnan"},
      {"define noundef float @f() { %r = fdiv $ float 1.0, 0.0  ret float %r }", "nsz", "nnan"},
      {"define noundef float @f() { %r = fdiv float 1.0, 3.0 $  ret float %r }", ", !fpmath !{float 2.5}", ""},
      {R"(define i8 @f() { %s = alloca [4 x i8]
         %p = getelementptr $ [4 x i8], ptr %s, i32 2, i32 -8  store i8 1, ptr %p  ret i8 0 })",
       "inbounds", "nusw"},
      {"define noundef ptr @f(ptr %p) { %q = getelementptr $ i32, ptr %p, i64 4611686018427387904  ret ptr %q }", "nuw",
       ""},
      {"define i8 @f() { %r = sdiv i8 poison, $  ret i8 %r }", "-1", "-2"},
      {"define noundef i8 @f() { %s = alloca i8  store $ 1, ptr %s  %r = load i8, ptr %s  ret i8 %r }", "i1", "i8"},
      {R"(define void @f() { %s = alloca i8  call void @llvm.lifetime.start.p0(i64 1, ptr %s)
         call void @llvm.lifetime.$.p0(i64 1, ptr %s)  store i8 1, ptr %s  ret void })",
       "end", "start"},
      {R"(define ptr @g(ptr %p) { %s = alloca i8  ret ptr $ }
         define void @f() { %t = alloca i8  %p = call ptr @g(ptr %t)  %u = alloca i8  store i8 1, ptr %p  ret void })",
       "%s", "%p"},
  });
}

TEST(Promises, LeaveOpenWhatAPassNeedNotKeep) {
  const auto verdict = [](std::string_view text, std::string_view from, std::string_view to) {
    return after_edit(text, from, to, only_f).verdict;
  };
  constexpr std::string_view padded = "define void @f(ptr %p) { store {i8, i32} zeroinitializer, ptr %p  ret void }";
  EXPECT_EQ(verdict(padded, "{i8, i32} zeroinitializer", "i64 0"), Verdict::Pass);
  EXPECT_EQ(verdict(padded, "{i8, i32} zeroinitializer", "i64 1"), Verdict::Fail);

  constexpr std::string_view address = R"(define i64 @f(ptr %out) {
    %a = alloca ptr  store ptr %a, ptr %a
    call void @llvm.memcpy.p0.p0.i32(ptr %out, ptr %a, i32 8, i1 false)
    %n = load i64, ptr %a  ret i64 %n })";
  EXPECT_TRUE(agrees(after_edit(address, "%a =", "%first = alloca i8  %a =")));

  // A pointer outside its object is still based on it after a trip through memory.
  constexpr std::string_view outside = R"(define i8 @f(ptr %p) { %far = getelementptr i8, ptr %p, i32 -100
    %same = getelementptr i8, ptr %far, i32 0  %q = getelementptr i8, ptr %same, i32 100  %v = load i8, ptr %q  ret i8 %v })";
  EXPECT_EQ(verdict(outside, "%same = getelementptr i8, ptr %far, i32 0",
                    "%s = alloca ptr  store ptr %far, ptr %s  %same = load ptr, ptr %s"),
            Verdict::Pass);

  if constexpr (LLVM_VERSION_MAJOR >= 21) {
    constexpr std::string_view dead = "define i8 @f(ptr dead_on_return(1) %p) { store i8 7, ptr %p  ret i8 1 }";
    EXPECT_EQ(verdict(dead, "store i8 7, ptr %p", ""), Verdict::Pass);
    EXPECT_EQ(verdict(dead, "ret i8 1", "ret i8 2"), Verdict::Fail);
  }
}

TEST(Audit, NamesWhatIsNotModelled) {
  constexpr std::pair<std::string_view, std::string_view> rows[] = {
      {R"(define void @f() "new-promise" { ret void })", R"("new-promise")"},
      {R"(define void @f(i8 "new-promise" %x) { ret void })", R"("new-promise")"},
      {R"(declare void @g() "new-promise"  define void @f() { call void @g()  ret void })", R"("new-promise")"},
      {R"(declare void @g()  define void @f() { call void @g() "new-promise"  ret void })", R"("new-promise")"},
      {R"(declare void @g()  define void @f() { call void @g() ["deopt"()]  ret void })", R"(["deopt"])"},
      {R"(define void @f() "no-nans-fp-math"="true" { ret void })", "no-nans-fp-math"},
      {"define void @f() speculatable { ret void }", "speculatable"},
      {"define noalias ptr @f(ptr %p) { ret ptr %p }", "noalias"},
      {"define void @f() !new.promise !{} { ret void }", "!new.promise"},
      {"define void @f() { ret void, !new.promise !{} }", "!new.promise"},
      {"define void @f() { e: br label %a  a: %x = phi i8 [ 0, %e ], !new.promise !{}  ret void }", "!new.promise"},
      {"@g = global i8 0, !new.promise !{}\n define void @f() { store i8 1, ptr @g  ret void }", "@g"},
      {"define void @f(ptr %p) { store i8 1, ptr %p, !invariant.group !{}  ret void }", "!invariant.group"},
      {R"(define void @f() { br label %a, !llvm.loop !0  a: ret void }  !0 = distinct !{!0, !{!"llvm.loop.new"}})",
       "!llvm.loop.new"},
      {"declare void @llvm.new.thing()  define void @f() { call void @llvm.new.thing()  ret void }", "llvm.new.thing"},
      {"declare void @g(ptr) memory(argmem: write)  define void @f(ptr %p) { call void @g(ptr %p)  ret void }", "@g"},
      {"define i32 @abs(i32 %x) { ret i32 7 }  define i32 @f() { %r = call i32 @abs(i32 1)  ret i32 %r }", "@abs"},
      {"define void @f(ptr %p) { call void @llvm.lifetime.end.p0(i64 1, ptr %p)  ret void }", "lifetime marker"},
  };
  for (const auto& [module, name] : rows) {
    const Outcome outcome = unchanged(module, only_f);
    EXPECT_EQ(outcome.verdict, Verdict::Undecided) << module;
    EXPECT_THAT(outcome.message, HasSubstr(std::string(name))) << module;
  }
}

TEST(Audit, LetsAPassAddOnlyWhatIsKnown) {
  constexpr std::string_view text = R"(define void @f() "no-nans-fp-math"="false" { ret void })";
  EXPECT_TRUE(after_edit(text, "{", "speculatable {").passed());
  EXPECT_TRUE(after_edit(text, "{", "!guid !{i64 7} {").passed());
  EXPECT_EQ(after_edit(text, "{", R"("new-promise" {)").verdict, Verdict::Undecided);
}

} // namespace
} // namespace ravel::llvm_ir

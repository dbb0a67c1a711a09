#include "ir/parse.h"
#include "oracles/triage/known_issues.h"
#include "oracles/triage/signature.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::triage {
namespace {

using oracles::Kind;
using ::testing::EndsWith;
using ::testing::HasSubstr;

constexpr std::string_view entry = R"(format = 1
[[issue]]
id = "a"
summary = "b"
oracles = ["amdgpu"]
kinds = ["wrong-result", "hang"]
blame = "fix-irreducible"
versions = "LLVM 22"
reproducer = "a.rvl"
)";

Result<std::vector<KnownIssue>> read(std::string_view text) {
  RAVEL_LET(folder, TemporaryFolder::create());
  RAVEL_TRY(write_file(folder.path() / "known.toml", text));
  return read_known_issues(folder.path() / "known.toml");
}

TEST(Normalise, DropsWhatVariesAndKeepsWhatTellsCausesApart) {
  EXPECT_EQ(normalise("LLVM ERROR: cannot select: %12:sgpr(s1) = G_PHI %3, %bb.4, %9, %bb.17 (in function: f3)"),
            normalise("LLVM ERROR: cannot select: %7:sgpr(s1) = G_PHI %2, %bb.1 (in function: kernel)"));
  EXPECT_NE(normalise("cannot select: G_PHI"), normalise("cannot select: G_TRUNC"));
  EXPECT_NE(normalise("Segmentation fault in libx.so+0x52a5"), normalise("Segmentation fault in libx.so+0x1134"));
}

TEST(Signature, OfAnAssertionIsTheSameInEveryPass) {
  const auto in_pass = [](const std::string& blame, std::string_view file) {
    oracles::Outcome outcome = oracles::tool_failure(
        {.code = 1, .errors = fmt::format("llc: {}:12: void f(): Assertion `a && \"no b\"' failed.\n", file)});
    outcome.blame = blame;
    return outcome;
  };
  const auto of = [](const oracles::Outcome& outcome) { return signature("LLVM 24", outcome, nullptr, {}); };
  const oracles::Outcome first = in_pass("greedy", "lib/CodeGen/LiveInterval.cpp");
  const oracles::Outcome second = in_pass("machine-sink", "lib/CodeGen/LiveInterval.cpp");
  EXPECT_EQ(of(first), of(second));
  EXPECT_NE(of(in_pass("greedy", "llvm/Support/Casting.h")), of(in_pass("machine-sink", "llvm/Support/Casting.h")));

  KnownIssue issue{.oracles = {"amdgpu"}, .kinds = {Kind::Crash}, .blame = {"greedy"}, .signature = of(first)};
  EXPECT_TRUE(issue.matches({"amdgpu"}, second, {}, of(second)));
  issue.signature = "LLVM: crash in greedy: Assertion no failed";
  EXPECT_TRUE(issue.matches({"amdgpu"}, first, {}, of(first)));
  EXPECT_FALSE(issue.matches({"amdgpu"}, second, {}, of(second)));
}

TEST(Traits, IncludeTheShapesThatLoweringAYieldBrings) {
  const ir::Case subject = ir::parse_valid_case(R"(ravel 1
func @main -> i32 {
^start:
  %zero: i32 = const 0
  %no: i1 = const 0
  br ^loop
^loop:
  cond_br %no, ^pause, ^latch
^pause:
  yield %zero, ^latch
^latch:
  cond_br %no, ^loop, ^end
^end:
  return %zero
}
)",
                                                "loop.rvl")
                               .value();
  const oracles::Outcome in_a_stage{.exact_blame = false};
  EXPECT_EQ(graph_class(shapes_of(subject), in_a_stage), "loop");
  EXPECT_EQ(graph_class(traits_of(subject, {}).shapes, in_a_stage), "irreducible");
  EXPECT_EQ(graph_class(traits_of(subject, {}).shapes, {.blame = "structurizecfg"}), "cyclic");
  EXPECT_NE(graph_class(traits_of(subject, {{"yield", "barrier"}}).shapes, in_a_stage), "irreducible");
  EXPECT_EQ(traits_of(subject, {}).ops, std::set{ir::Op::Const});
}

TEST(Traits, IncludeTheShapesOfCyclesUnderOneHeader) {
  // The entries are ^a and ^c. With ^a as the header, ^b and ^c are the entries of a cycle inside.
  const ir::Case subject = ir::parse_valid_case(R"(ravel 1
func @main -> i32 {
^start:
  %zero: i32 = const 0
  %no: i1 = const 0
  cond_br %no, ^a, ^c
^a:
  br ^b
^b:
  cond_br %no, ^b, ^c
^c:
  cond_br %no, ^b, ^latch
^latch:
  cond_br %no, ^a, ^end
^end:
  return %zero
}
)",
                                                "nest.rvl")
                               .value();
  EXPECT_FALSE(shapes_of(subject).contains(ir::Shape::EntrySelfLoop));
  EXPECT_TRUE(traits_of(subject, {}).shapes.contains(ir::Shape::EntrySelfLoop));
}

TEST(KnownIssue, MatchesOnlyItsOracleSettingsKindBlameAndTraits) {
  const KnownIssue issue =
      read(std::string(entry) +
           "shapes = [\"entry-phi\"]\nops = [\"mul\"]\nsettings = { opt = 2 }\ndetail = \"share\"\n")
          .value()
          .at(0);
  const ir::OracleChoice choice{"amdgpu", {{"cpu", "gfx900"}, {"opt", "2"}}};
  const oracles::Outcome hang{.verdict = oracles::Verdict::Fail,
                              .kind = Kind::Hang,
                              .detail = "loops share a header",
                              .blame = "fix-irreducible"};
  const Traits traits{{ir::Shape::Irreducible, ir::Shape::EntryPhi}, {ir::Op::Add, ir::Op::Mul}};
  EXPECT_TRUE(issue.matches(choice, hang, traits, ""));
  EXPECT_FALSE(issue.matches(choice, hang, {{ir::Shape::Irreducible}, traits.ops}, ""));
  EXPECT_FALSE(issue.matches(choice, hang, {traits.shapes, {ir::Op::Add}}, ""));
  EXPECT_FALSE(issue.matches({"amdgpu", {{"opt", "0"}}}, hang, traits, ""));
  EXPECT_FALSE(issue.matches({"llvm-cfg", choice.settings}, hang, traits, ""));
  std::array others{hang, hang, hang, hang};
  others[3].detail = "one header";
  others[0].verdict = oracles::Verdict::Internal;
  others[1].kind = Kind::Crash;
  others[2].blame = "structurizecfg";
  for (const oracles::Outcome& other : others)
    EXPECT_FALSE(issue.matches(choice, other, traits, ""));
}

TEST(KnownIssue, MayBlameSeveralPassesAndIsWrittenBackSo) {
  const KnownIssue issue =
      read(replace_all(std::string(entry), R"("fix-irreducible")", R"(["ccp", "sccp"])") + "ops = [\"smin\"]")
          .value()
          .at(0);
  EXPECT_TRUE(issue.blames("ccp") && issue.blames("sccp"));
  EXPECT_FALSE(issue.blames("ipsccp"));
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const Path list = folder.path() / "known.toml";
  ASSERT_TRUE(write_file(list, with_known_issue(read_file(list).value_or(""), issue, list).value()));
  EXPECT_EQ(read_known_issues(folder.path() / "known.toml").value().at(0).blame, issue.blame);
}

TEST(KnownIssue, AMistakeIsNamedWithItsPlace) {
  EXPECT_THAT(read(entry).error().message, HasSubstr("known.toml:2:1: the match is too wide"));
  EXPECT_THAT(read(std::string(entry) + "shape = []").error().message,
              HasSubstr("known.toml:10:9: unknown key 'shape'"));
  EXPECT_THAT(read(std::string(entry) + "shapes = [\"lop\"]").error().message, HasSubstr("'lop' is not a shape"));
  EXPECT_THAT(read(std::string(entry) + "ops = [\"div\"]").error().message, HasSubstr("'div' is not an op"));
  EXPECT_THAT(read(replace_all(std::string(entry), R"("a")", R"("")")).error().message, EndsWith("the id is empty"));
  EXPECT_THAT(read("format = 2").error().message, EndsWith("newer than this Ravel's 1; upgrade Ravel"));
}

} // namespace
} // namespace ravel::triage

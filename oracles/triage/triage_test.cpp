#include "ir/parse.h"
#include "oracles/triage/fingerprint.h"
#include "oracles/triage/known_file.h"
#include "oracles/triage/outcome_json.h"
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

Result<KnownList> read(std::string_view text) { return parse_known_list(text, "known.toml"); }

TEST(Normalise, DropsWhatVariesAndKeepsWhatTellsCausesApart) {
  EXPECT_EQ(normalise("LLVM ERROR: cannot select: %12:sgpr(s1) = G_PHI %3, %bb.4, %9, %bb.17 (in function: f3)"),
            normalise("LLVM ERROR: cannot select: %7:sgpr(s1) = G_PHI %2, %bb.1 (in function: kernel)"));
  EXPECT_NE(normalise("cannot select: G_PHI"), normalise("cannot select: G_TRUNC"));
  EXPECT_NE(normalise("Segmentation fault in libx.so+0x52a5"), normalise("Segmentation fault in libx.so+0x1134"));
}

TEST(Signature, AnAssertionOfTheStandardLibraryIsAMessage) {
  EXPECT_EQ(oracles::crash_message("unique_ptr.h:7: T& operator[](size_t): Assertion 'get() != pointer()' failed.\n"),
            "Assertion 'get() != pointer()' failed.");
}

TEST(Signature, OfAnAssertionIsTheSameInEveryPass) {
  const auto in_pass = [](const std::string& blame, std::string_view file) {
    oracles::Outcome outcome = oracles::tool_failure(
        {.code = 1, .errors = fmt::format("llc: {}:12: void f(): Assertion `a && \"no b\"' failed.\n", file)});
    outcome.blame = blame;
    return outcome;
  };
  const auto of = [](const oracles::Outcome& outcome) { return signature("LLVM", outcome, {}); };
  const oracles::Outcome first = in_pass("greedy", "lib/CodeGen/LiveInterval.cpp");
  const oracles::Outcome second = in_pass("machine-sink", "lib/CodeGen/LiveInterval.cpp");
  EXPECT_EQ(of(first), of(second));
  EXPECT_NE(of(in_pass("greedy", "llvm/Support/Casting.h")), of(in_pass("machine-sink", "llvm/Support/Casting.h")));

  // Format 1 stored the message only within a signature, which might name the pass.
  for (const std::string& stored : {of(first), std::string("LLVM: crash in greedy: Assertion no failed")}) {
    const KnownList list = read(replace_all(std::string(entry), R"("wrong-result", "hang")", R"("crash")") +
                                "signature = '" + stored + "'")
                               .value();
    const Pattern& pattern = list.issues.at(0).symptoms.at(0).pattern;
    EXPECT_TRUE(pattern.fits({"amdgpu"}, second));
    oracles::Outcome other = second;
    other.message = "Assertion `something else' failed.";
    EXPECT_FALSE(pattern.fits({"amdgpu"}, other));
  }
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
  EXPECT_FALSE(shapes_of(subject).contains(ir::Shape::Irreducible));
  EXPECT_TRUE(traits_of(subject).shapes.contains(ir::Shape::Irreducible));
  EXPECT_EQ(traits_of(subject).ops, std::set{ir::Op::Const});
}

TEST(Fingerprint, IgnoresOnlyNamesOrderAndConstants) {
  const auto of = [](const std::string& blocks) {
    return fingerprint(
        ir::parse_case("ravel 1\nfunc @main -> i32 {\n" + replace_all(blocks, "|", "\n") + "\n}\n").value().program);
  };
  const std::string first = "^a:|%x: i32 = lane_id 0|%k: i32 = const 1|%c: i1 = eq %x, %k|cond_br %c, ^b, ^c(%k)|"
                            "^b:|%y: i32 = lshr %x, %k|br ^c(%y)|^c(%r: i32):|return %r";
  EXPECT_EQ(of(first), of("^s:|%n: i32 = const 9|%i: i32 = lane_id 0|%t: i1 = eq %n, %i|cond_br %t, ^e(%n), ^m|"
                          "^e(%v: i32):|return %v|^m:|%two: i32 = const 2|%w: i32 = lshr %i, %two|br ^e(%w)"));
  for (const auto& [from, to] : {std::pair("lshr", "shl"),
                                 {"lshr %x, %k", "lshr %k, %x"},
                                 {"^c(%k)", "^c(%x)"},
                                 {"br ^c(%y)", "return %y"},
                                 {"return %r", "return %x"}})
    EXPECT_NE(of(first), of(replace_all(first, from, to))) << to;
}

TEST(OutcomeJson, KeepsEveryFact) {
  const std::vector<ir::Trace> expected{{{ir::Tag::Yield, 1}, {ir::Tag::Result, UINT64_MAX}}};
  oracles::Outcome outcome = oracles::compare_traces(expected, std::vector<ir::Trace>(1));
  outcome.stalled = true;
  outcome.facts.frame = "a::b";
  outcome.facts.rule = "construct-exit";
  outcome.facts.suspects = {"one", "other"};
  EXPECT_EQ(Json::parse(json_text(outcome)).get<oracles::Outcome>(), outcome);
}

TEST(Pattern, FitsOnlyItsOracleSettingsKindBlameAndDetail) {
  const Pattern pattern = read(std::string(entry) + "settings = { opt = 2 }\ndetail = \"share\"\n")
                              .value()
                              .issues.at(0)
                              .symptoms.at(0)
                              .pattern;
  const ir::OracleChoice choice{"amdgpu", {{"cpu", "gfx900"}, {"opt", "2"}}};
  const oracles::Outcome hang{.verdict = oracles::Verdict::Fail,
                              .kind = Kind::Hang,
                              .detail = "loops share a header",
                              .blame = "fix-irreducible"};
  EXPECT_TRUE(pattern.fits(choice, hang));
  EXPECT_FALSE(pattern.fits({"amdgpu", {{"opt", "0"}}}, hang));
  EXPECT_FALSE(pattern.fits({"llvm-cfg", choice.settings}, hang));
  std::array others{hang, hang, hang, hang};
  others[0].verdict = oracles::Verdict::Internal;
  others[1].kind = Kind::Crash;
  others[2].blame = "structurizecfg";
  others[3].detail = "one header";
  for (const oracles::Outcome& other : others)
    EXPECT_FALSE(pattern.fits(choice, other));
}

TEST(KnownIssue, ASymptomTakesWhatItLeavesOutFromItsIssue) {
  const KnownIssue issue = read(std::string(entry) + "cure = 'c'\n[[issue.symptom]]\nblame = ['ccp', 'sccp']\n"
                                                     "[[issue.symptom]]\ncure = { opt = 0 }\nfixed_in = 'LLVM 23.1'\n")
                               .value()
                               .issues.at(0);
  ASSERT_EQ(issue.symptoms.size(), 2U);
  EXPECT_THAT(issue.symptoms[0].pattern.blame, ::testing::ElementsAre("ccp", "sccp"));
  EXPECT_EQ(issue.symptoms[0].cure, "c");
  EXPECT_EQ(issue.symptoms[1].cure_settings, (ir::Settings{{"opt", "0"}}));
  EXPECT_EQ(issue.lines.last, 15U);
  for (const auto& [number, fixed] :
       {std::pair("22.1.8", false), {"23.0.0git", false}, {"23.1.4", true}, {"100.0", true}, {"", false}})
    EXPECT_EQ(issue.symptoms[1].is_fixed_in({"LLVM", number}), fixed) << number;
  EXPECT_FALSE(issue.symptoms[1].is_fixed_in({"lavapipe", "26"}));
}

TEST(Expectation, CoversATestOnlyWithTheSameWrongOutput) {
  const auto giving = [](uint64_t second_lane) {
    const auto result = [](uint64_t value) { return ir::Trace{{ir::Tag::Result, value}}; };
    oracles::Outcome outcome =
        oracles::compare_traces(std::vector{result(1), result(1)}, std::vector{result(2), result(second_lane)});
    outcome.blame = "driver";
    return outcome;
  };
  const Expectation written{
      "e", "s", "v", {{"vulkan"}, {Kind::WrongResult}, {"driver"}}, "", {{"t", output_digest(giving(1))}}};
  const Expectation expectation = read("format = 2\n" + entry_text(written)).value().expectations.at(0);
  EXPECT_TRUE(expectation.covers("t", {"vulkan"}, giving(1)));
  EXPECT_FALSE(expectation.covers("t", {"vulkan"}, giving(3)));
  EXPECT_FALSE(expectation.covers("u", {"vulkan"}, giving(1)));
}

TEST(KnownIssue, AMistakeIsNamedWithItsPlace) {
  EXPECT_THAT(read(std::string(entry) + "message = 'a'\nby_message = true").error().message,
              HasSubstr("known.toml:11:14: 'by_message' needs"));
  EXPECT_THAT(read(std::string(entry) + "fixed_in = '23'").error().message, HasSubstr("is a project and a number"));
  EXPECT_THAT(read(std::string(entry) + "[[issue.symptom]]\nid = 'b'").error().message, HasSubstr("unknown key 'id'"));
  EXPECT_THAT(read(std::string(entry) + "shape = []").error().message,
              HasSubstr("known.toml:10:9: unknown key 'shape'"));
  EXPECT_THAT(read(std::string(entry) + "shapes = [\"lop\"]").error().message, HasSubstr("'lop' is not a shape"));
  EXPECT_THAT(read(std::string(entry) + "ops = [\"div\"]").error().message, HasSubstr("'div' is not an op"));
  EXPECT_THAT(read(replace_all(std::string(entry), R"("a")", R"("")")).error().message, EndsWith("the id is empty"));
  EXPECT_THAT(read("format = 3").error().message, EndsWith("newer than this Ravel's 2; upgrade Ravel"));
}

} // namespace
} // namespace ravel::triage

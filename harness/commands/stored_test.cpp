// What users stored with a released Ravel must open whole in this one.

#include "harness/commands/commands_testing.h"
#include "oracles/triage/known_file.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;

class Stored : public CommandTest {
protected:
  void SetUp() override {
    const Path samples = std::filesystem::absolute("corpus/stored/format-1");
    CommandTest::SetUp();
    std::filesystem::copy(samples, ".", std::filesystem::copy_options::recursive);
  }

  static Json json_in(const Path& file) { return Json::parse(read_file(file).value()); }

  /// The samples' findings are bugs of LLVM 22.
  static bool has_llvm_22() { return real({"oracles", "--oracle", "llvm-cfg"}).output.contains("LLVM 22."); }

  /// A later Ravel may write more, but none of the old values may be lost or changed.
  static void expect_kept(const Json& then, const Json& now) {
    const Json flat_now = now.flatten();
    const Json flat_then = then.flatten();
    for (const auto& [place, value] : flat_then.items())
      if (!place.ends_with("/format") && !place.ends_with("/ravel"))
        EXPECT_EQ(flat_now.value(place, Json("absent")), value) << place;
  }
};

TEST_F(Stored, ACaseAndBytecodeKeepTheirMeaning) {
  for (const char* file : {"case.rvl", "case.rvb"}) {
    EXPECT_EQ(real({"run", file}).output, "lane 0: result 2751590646\nlane 1: result 23055145\n");
    EXPECT_EQ(real({"check", file, "--oracle", "vm"}).status, Exit::Success);
  }
}

TEST_F(Stored, RunsAndReportsMergeWithNothingLost) {
  for (const auto& runs : {std::vector<std::string>{"campaign", "conformance"}, {"report"}}) {
    std::vector<std::string> words{"report", "--out", "today", "--fail-on-new"};
    words.insert(words.end(), runs.begin(), runs.end());
    const Printed merged = real(words);
    ASSERT_EQ(merged.status, Exit::FailedCheck) << merged.errors;
    for (const char* file : {"summary.json", "conformance.json"})
      expect_kept(json_in(Path("report") / file), json_in(Path("today") / file));
    expect_kept(json_in("report/report.json")["findings"], json_in("today/report.json")["findings"]);
    for (const auto& finding : std::filesystem::directory_iterator("report/findings"))
      EXPECT_EQ(read_file("today/findings" / finding.path().filename() / "reduced.rvl").value(),
                read_file(finding.path() / "reduced.rvl").value());
  }
}

TEST_F(Stored, AConfigurationAndAMatrixApply) {
  const Json summary = real({"fuzz", "--config", "config.toml", "--json"}).json();
  EXPECT_EQ(summary["seed"], 7);
  EXPECT_EQ(summary["oracles"]["structurizer"]["pass"], 8);
  EXPECT_THAT(real({"conform", "--matrix", "matrix.toml", "--oracle", "vm", "--list"}).output,
              ::testing::EndsWith("graphs/2/0006@vm\nloops/swap@vm\n"));
}

TEST_F(Stored, ListsOfIssuesAreRead) {
  EXPECT_EQ(triage::read_known_list("known.toml").value().issues.size(), 3U);
  EXPECT_EQ(triage::read_known_list("expectations.toml").value().expectations.at(0).tests.size(), 1U);
}

TEST_F(Stored, FindingsReplayAndTheirIssuesStillClaimThem) {
  if (!has_llvm_22())
    GTEST_SKIP() << "needs LLVM 22";
  for (const auto& finding : std::filesystem::directory_iterator("campaign/findings")) {
    const Printed run = real({"check", finding.path(), "--no-known", "--known", "known.toml", "--json"});
    EXPECT_EQ(run.status, Exit::FailedCheck) << run.errors;
    EXPECT_EQ(run.json()["results"][0]["known_issue"], finding.path().filename().string());
  }
  const Printed run = real({"conform", "--oracle", "llvm-cfg", "--filter", "llvm-fix-irreducible-latch-value",
                            "--no-known", "--known", "expectations.toml", "--baseline", "conformance"});
  EXPECT_EQ(run.status, Exit::Success) << run.errors;
  EXPECT_THAT(run.output, HasSubstr("expected-fix-irreducible-79d0ae93"));
}

} // namespace
} // namespace ravel::harness::testing

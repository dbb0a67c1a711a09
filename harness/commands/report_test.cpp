#include "harness/campaign/run_folder.h"
#include "harness/commands/commands_testing.h"
#include "harness/conformance/results.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

class Report : public CommandTest {
protected:
  static void fuzz(const std::string& bug, const std::string& out, Words words = {}, const std::string& count = "16") {
    words.insert(words.begin(),
                 {"fuzz", "--oracle", "toy:bug=" + bug, "--seed", "5", "--no-known", "--count", count, "--out", out});
    const Printed run = ravel(words);
    ASSERT_EQ(run.status, Exit::Success) << run.errors;
  }

  static Printed report(Words words) {
    words.insert(words.begin(), {"report", "--no-known", "--json"});
    return ravel(words);
  }

  /// The status and note of the report's one finding.
  static std::string fate(const Words& words) {
    const Printed run = report(words);
    if (run.output.empty() || run.json()["findings"].size() != 1)
      return run.errors + run.output;
    const Json finding = run.json()["findings"][0];
    return finding["status"].get<std::string>() + ": " + finding["note"].get<std::string>();
  }

  /// The parts of a run's results that must not depend on timing.
  static Json results(const Path& folder) {
    Json summary = Json::parse(read_file(folder / "summary.json").value());
    for (const char* key : {"seconds", "configuration"})
      summary.erase(key);
    for (const char* key : {"target_seconds", "harness_seconds", "triage_seconds", "blame_seconds", "buckets"})
      summary["oracles"]["toy"].erase(key);
    for (Json& finding : summary["findings"]) {
      // Which of a cause's cases is reduced depends on which were waiting at the time.
      for (const char* key : {"first_seen_seconds", "case", "tries"})
        finding.erase(key);
      finding.erase("message"); // The toy's message has its process id.
      finding["has_reduced_case"] = exists(folder / finding["path"] / "reduced.rvl");
    }
    return summary;
  }

  static void conform(const Path& folder, uint32_t shard, std::vector<conformance::TestResult> tests) {
    ASSERT_TRUE(make_folders(folder));
    ASSERT_TRUE(conformance::write({.shards = {shard},
                                    .shard_count = 2,
                                    .completed = true,
                                    .versions = {{"toy", "Toy 2"}},
                                    .tests = std::move(tests)},
                                   folder));
  }
};

TEST_F(Report, MergesShardsIntoWhatOneMachineFinds) {
  fuzz("both", "whole", {}, "50");
  for (const std::string shard : {"1", "2", "3"})
    fuzz("both", "all shards/" + shard, {"--shard", shard + "/3"}, "50");
  ASSERT_EQ(results("whole")["findings"].size(), 2U);
  // The second time, the report lies among the shards.
  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(report({"all shards", "--out", "all shards/merged"}).status, Exit::Success);
    EXPECT_EQ(results("all shards/merged"), results("whole"));
  }
  EXPECT_EQ(report({"all shards/merged", "--out", "again", "--fail-on-new"}).status, Exit::FailedCheck);
  EXPECT_EQ(results("again"), results("whole"));
  EXPECT_THAT(report({"again", "all shards/2"}).errors, HasSubstr("would count twice"));
  EXPECT_THAT(ravel({"fuzz", "--oracle", "toy:bug=both", "--no-known", "--out", "again"}).errors,
              HasSubstr("merged by ravel report"));
}

TEST_F(Report, IsNeverGreenWithAShardMissingOrUnfinished) {
  fuzz("none", "one", {"--shard", "1/2"});
  conform("tests", 2, {});
  for (const Words& runs : {Words{"one", "tests"}, {"ravel-report"}}) {
    const Printed run = report(runs);
    EXPECT_EQ(run.status, Exit::NothingDecided);
    EXPECT_EQ(run.errors, "The campaign with seed 5: shard 2 of 2 is missing\nConformance: shard 1 of 2 is missing\n");
    EXPECT_THAT(read_file("ravel-report/summary.md").value(), HasSubstr("The results are incomplete"));
  }
  fuzz("none", "two", {"--shard", "2/2"});
  EXPECT_EQ(report({"one", "two", "--fail-on-new"}).status, Exit::Success);
  Ledger killed = read_ledger("two").value();
  killed.completed = false;
  ASSERT_TRUE(write_ledger(killed, "two"));
  EXPECT_EQ(report({"one", "two"}).errors, "two did not finish\n");
  conform("twin", 2, {});
  EXPECT_EQ(report({"tests", "twin"}).errors, "tests and twin: conformance shard 2/2 is given twice\n");
}

TEST_F(Report, OverwritesOnlyAReport) {
  fuzz("wrong", "run");
  const Json before = results("run");
  EXPECT_THAT(report({"run", "--out", "run"}).errors, HasSubstr("run: the folder is not empty and holds no report"));
  EXPECT_EQ(results("run"), before);
  for (const std::string file : {"index.html", "report.json"}) {
    ASSERT_TRUE(make_folders("my " + file));
    write(Path("my " + file) / file, R"({"format": 1})");
    EXPECT_EQ(report({"run", "--out", "my " + file}).status, Exit::BadInput);
    EXPECT_EQ(read_file(Path("my " + file) / file).value(), R"({"format": 1})");
    EXPECT_THAT(report({"my " + file}).errors, HasSubstr("holds no run"));
  }
  const RunFolder held = RunFolder::claim("held").value();
  EXPECT_THAT(report({"run", "--out", "held"}).errors, HasSubstr("another ravel is using this folder"));

  report({"run"});
  write("ravel-report/notes", "keep");
  fuzz("none", "clean");
  EXPECT_EQ(report({"clean"}).status, Exit::Success);
  EXPECT_FALSE(exists(Path("ravel-report/findings")));
  EXPECT_EQ(read_file("ravel-report/notes").value(), "keep");
}

TEST_F(Report, NamesADamagedRunAndFollowsNoLinkInOne) {
  fuzz("wrong", "run");
  const Path finding = results("run")["findings"][0]["path"];
  write("private", "not for the page");
  remove("run" / finding / "passing.rvl");
  create_symlink(absolute(Path("private")), "run" / finding / "passing.rvl");
  ASSERT_EQ(report({"run"}).status, Exit::Success);
  EXPECT_FALSE(exists("ravel-report" / finding / "passing.rvl"));
  EXPECT_THAT(read_file("ravel-report/index.html").value(), Not(HasSubstr("not for the page")));

  remove_all("run" / finding);
  EXPECT_THAT(report({"run"}).errors, HasSubstr("finding.json: cannot read"));
  write("run/summary.json", R"({"format": 2})");
  EXPECT_THAT(report({"run"}).errors, HasSubstr("upgrade Ravel"));
  EXPECT_THAT(report({"nowhere"}).errors, HasSubstr("nowhere: cannot read the folder"));
  EXPECT_TRUE(exists("ravel-report" / finding));
}

TEST_F(Report, FollowsAFindingUntilAReplayPasses) {
  ASSERT_TRUE(make_folders("mended"));
  fuzz("wrong", "meets");
  fuzz("none", "misses");
  fuzz("wrong", "passes", {"--llvm", "mended"});
  const auto next = [](Words words) {
    words.insert(words.end(), {"--baseline", "ravel-report"});
    return fate(words);
  };
  report({"misses"});
  EXPECT_EQ(next({"meets"}), "new: The baseline did not meet it.");
  EXPECT_EQ(next({"meets"}), "open: The baseline has it too.");
  EXPECT_THAT(next({"misses", "--oracle", "toy:bug=none"}),
              HasSubstr("open: These runs did not meet it. Replayed on Toy 2, it gives"));
  EXPECT_THAT(next({"misses", "--llvm", "mended"}), HasSubstr("not replayed: No verdict: toy has Toy 1 here"));
  EXPECT_EQ(next({"passes", "--llvm", "mended"}), "fixed: Replayed on Toy 1, and it passes.");
  const Printed later = report({"passes", "--baseline", "ravel-report", "--out", "later", "--fail-on-new"});
  EXPECT_EQ(later.status, Exit::Success);
  EXPECT_EQ(later.json()["findings"].size(), 0U);
  EXPECT_EQ(later.json()["history"].size(), 7U);
  EXPECT_EQ(next({"meets"}), "broke: The baseline has it as fixed.");
}

TEST_F(Report, AFindingIsOpenWhileAnyOfItsCasesFails) {
  fuzz("wrong", "first", {"--shard", "1/2"});
  fuzz("wrong", "second", {"--shard", "2/2"});
  fuzz("none", "now");
  const Path path = results("first")["findings"][0]["path"];
  write("first" / path / "reduced.rvl", "ravel 1\nfunc @main -> i32 {\n^a:\n%x: i32 = const 0\nreturn %x\n}\n");
  Json record = Json::parse(read_file("first" / path / "finding.json").value());
  record.erase("variants");
  write("first" / path / "finding.json", record.dump());
  EXPECT_THAT(fate({"now", "--baseline", "first"}), HasSubstr("fixed: "));
  report({"first", "second", "--out", "merged"});
  EXPECT_THAT(fate({"now", "--baseline", "merged"}), HasSubstr("open: "));
}

TEST_F(Report, ReplaysNoProgramThatOnlyAFindingNames) {
  fuzz("wrong,command=mine", "before");
  fuzz("none", "now");
  EXPECT_THAT(fate({"now", "--baseline", "before"}), HasSubstr("not replayed: "));
  EXPECT_THAT(fate({"now", "--baseline", "before", "--oracle", "toy:command=mine"}), HasSubstr("open: "));
}

TEST_F(Report, LetsANewKnownIssueCoverAnEarlierFinding) {
  fuzz("wrong", "before");
  fuzz("none", "now");
  EXPECT_EQ(report({"now", "--baseline", "before", "--fail-on-new"}).status, Exit::FailedCheck);
  ravel({"known", "add", "before" / Path(results("before")["findings"][0]["path"]), "--to", "known.toml"});
  EXPECT_EQ(report({"now", "--baseline", "before", "--fail-on-new", "--known", "known.toml"}).status, Exit::Success);
}

TEST_F(Report, TellsWhatTheListsSayOfAKnownCauseAfterWhatIsNew) {
  fuzz("crash", "first");
  write("known.toml", fmt::format("format = 1\n[[issue]]\nid = 'a'\nsummary = 'It cannot lower.'\noracles = ['toy']\n"
                                  "upstream = 'https://example.org/1'\nkinds = ['crash']\nblame = 'lower'\n"
                                  "message = 'cannot lower'\nversions = '2'\nreproducer = 'first/{}/reduced.rvl'",
                                  results("first")["findings"][0]["path"].get<std::string>()));
  const auto campaign = [](const std::string& bug) {
    return ravel({"fuzz", "--oracle", "toy", "--llvm", bug + " build", "--seed", "5", "--no-known", "--known",
                  "known.toml", "--count", "40", "--out", bug});
  };
  build("both build", "both");
  const Printed run = campaign("both");
  EXPECT_THAT(run.errors, Not(HasSubstr("(known)")));
  // The last report is given no list, and has the summary from the one before.
  for (const Printed& printed : {run, ravel({"report", "both", "--no-known", "--known", "known.toml"}),
                                 ravel({"report", "ravel-report", "--no-known", "--out", "again"})})
    EXPECT_THAT(printed.output,
                ::testing::ContainsRegex("^\n?1 finding needs attention.\n\nNew .1.:\n  Toy: wrong code.*ravel check .*"
                                         "Known causes .1.:.*a +[0-9]+ +It cannot lower. https://example.org/1\n.*"
                                         "target +harness +blame +triage"));
  EXPECT_THAT(read_file("again/index.html").value(), HasSubstr("href='more-findings/1.html#finding-a-"));
  EXPECT_THAT(read_file("again/more-findings/1.html").value(), HasSubstr("href='../findings/a-"));

  const Printed unread = ravel({"report", "first", "--known", "absent.toml", "--out", "again"});
  EXPECT_EQ(unread.status, Exit::Success);
  EXPECT_THAT(unread.errors, HasSubstr("may lack their summaries: absent.toml"));
  EXPECT_FALSE(exists(Path("again/more-findings")));

  build("none build", "none");
  EXPECT_THAT(campaign("none").errors, HasSubstr("1 known issue does not show on these tools, and is dropped;"));
}

TEST_F(Report, SaysWhichConformanceCasesBrokeAndWereFixed) {
  using enum conformance::Status;
  const oracles::Outcome wrong = oracles::fail(oracles::Kind::WrongResult, "1 is not 2");
  conform("before/1", 1, {{"a", "toy", "", Pass}, {"b", "toy", "", NewFailure, wrong}});
  conform("before/2", 2, {{"c", "toy", "", Pass}, {"d", "toy", "", NewFailure, wrong}});
  conform("now/1", 1, {{"a", "toy", "", NewFailure, wrong}, {"b", "toy", "", Pass}});
  conform("now/2", 2, {{"d", "toy", "", Skipped, oracles::skipped("too big")}, {"e", "toy", "", NewFailure, wrong}});
  const Printed run = report({"now", "--baseline", "before", "--fail-on-new"});
  EXPECT_EQ(run.status, Exit::FailedCheck);
  const Json headlines = run.json()["headlines"];
  for (const auto& [group, name] : {std::pair("broke", "a"), {"fixed", "b"}, {"unchecked", "d"}, {"new", "e"}}) {
    ASSERT_EQ(headlines[group].size(), 1U) << group;
    EXPECT_EQ(headlines[group][0]["case"], name);
  }
  EXPECT_EQ(conformance::read("ravel-report").value().tests.size(), 4U);
}

} // namespace
} // namespace ravel::harness::testing

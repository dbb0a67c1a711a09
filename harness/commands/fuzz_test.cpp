#include "harness/campaign/run_folder.h"
#include "harness/commands/commands_testing.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

class Fuzz : public CommandTest {
protected:
  static Printed fuzz(const std::string& bug, const std::string& out, const Words& more = {"--count", "40"}) {
    Words words{"fuzz", "--oracle", "toy:bug=" + bug, "--seed", "5", "--no-known", "--json", "--out", out};
    words.insert(words.end(), more.begin(), more.end());
    return ravel(words);
  }

  /// The parts of a run's results that must not depend on timing.
  static Json results(const Printed& run, const Path& folder) {
    const Json summary = run.json();
    Json kept{{"by_setting", summary["oracles"]["toy"]["by_setting"]}, {"unexamined", summary["unexamined"]}};
    for (const Json& finding : summary["findings"])
      kept[finding["id"]] = {finding["hits"], finding["blocks"], exists(folder / finding["path"] / "reduced.rvl")};
    return kept;
  }
};

TEST_F(CommandTest, LeavesOutWhatABuildLacksUnlessItIsNamed) {
  ASSERT_TRUE(make_folders("lacking"));
  const Printed run = ravel({"fuzz", "--oracle", "toy", "--llvm", "lacking", "--no-known", "--count", "32", "--json"});
  EXPECT_THAT(run.errors, ::testing::HasSubstr("toy does not draw what Toy 1 lacks: opt=1"));
  EXPECT_EQ(run.json()["oracles"]["toy"]["pass"], 32);
  EXPECT_EQ(ravel({"oracles", "--oracle", "toy", "--llvm", "lacking", "--json"}).json()["oracles"][0]["lacks"],
            Json::array({"opt=1"}));
  const Printed named = ravel({"fuzz", "--oracle", "toy:opt=1", "--llvm", "lacking", "--no-known", "--count", "1"});
  EXPECT_EQ(named.status, Exit::BadInput);
  EXPECT_THAT(named.errors, ::testing::HasSubstr("this toy has no level 1"));
}

TEST_F(Fuzz, FilesEachBugOnceWithAWholeFolder) {
  const Printed run = fuzz("both", "run");
  ASSERT_EQ(run.status, Exit::Success) << run.errors;
  const Json summary = run.json();
  EXPECT_EQ(summary, Json::parse(read_file("run/summary.json").value()));
  EXPECT_EQ(summary["programs"], 40);
  std::map<std::string, int> blocks;
  int hits = 0;
  for (const Json& finding : summary["findings"]) {
    blocks[finding["signature"]] = finding["blocks"];
    hits += finding["hits"].get<int>();
    EXPECT_EQ(finding["settings"]["opt"], "0");
    const Path folder = "run" / Path(finding["path"]);
    for (const char* file : {"original.rvl", "reduced.rvl", "passing.rvl", "repro.toy", "cfg.dot", "report.md"})
      EXPECT_TRUE(exists(folder / file)) << file;
    EXPECT_EQ(ravel({"check", folder}).status, Exit::FailedCheck);
    EXPECT_EQ(ravel({"check", folder / "original.rvl"}).status, Exit::FailedCheck);
    EXPECT_EQ(ravel({"check", folder / "passing.rvl"}).status, Exit::Success);
  }
  EXPECT_EQ(blocks, (std::map<std::string, int>{{"Toy: crash in lower: error cannot lower", 2},
                                                {"Toy: wrong code in lower (loop)", 3}}));
  EXPECT_EQ(hits, summary["oracles"]["toy"]["fail"]);
  EXPECT_EQ(hits + summary["oracles"]["toy"]["pass"].get<int>(), 40);
}

TEST_F(Fuzz, GivesTheSameResultsWithAnyJobsAndWhenCarriedOn) {
  const Json alone = results(fuzz("wrong", "one", {"--count", "40", "--jobs", "1"}), "one");
  EXPECT_EQ(results(fuzz("wrong", "four", {"--count", "40", "--jobs", "4"}), "four"), alone);
  fuzz("wrong", "twice", {"--count", "13"});
  EXPECT_EQ(results(fuzz("wrong", "twice"), "twice"), alone);
}

TEST_F(Fuzz, ShardsShareTheCasesOut) {
  const Json whole = fuzz("none", "whole", {"--count", "50"}).json()["oracles"]["toy"]["by_setting"];
  std::map<std::string, int> passes;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    const Json part = fuzz("none", std::string(1, shard[0]), {"--count", "50", "--shard", shard}).json();
    for (const auto& [setting, tally] : part["oracles"]["toy"]["by_setting"].items())
      passes[setting] += tally["pass"].get<int>();
  }
  ASSERT_EQ(passes.size(), 3U);
  for (const auto& [setting, count] : passes)
    EXPECT_EQ(whole[setting]["pass"], count);
}

TEST_F(Fuzz, KeepsRavelsOwnFaultsApartFromFindings) {
  const Printed run = fuzz("own", "run", {"--count", "16", "--fail-on-new"});
  EXPECT_EQ(run.status, Exit::FailedCheck);
  EXPECT_EQ(run.json()["findings"].size(), 0U);
  EXPECT_EQ(run.json()["internal"].at(0)["blame"], "emit");
}

TEST_F(Fuzz, DoesNotFileAFailureThatAFreshWorkerLacks) {
  const Json summary = fuzz("stateful", "run", {"--count", "40", "--jobs", "1"}).json();
  EXPECT_EQ(summary["findings"].size(), 0U);
  EXPECT_GT(summary["oracles"]["toy"]["undecided_reasons"]["a failure did not repeat in a fresh worker"], 0);
}

TEST_F(Fuzz, KnowsAnIssueOnlyWhileItsReproducerFails) {
  const Json first = fuzz("wrong", "first", {"--count", "16"}).json();
  const std::string id = first["findings"].at(0)["id"];
  ASSERT_EQ(ravel({"known", "add", "first/findings/" + id, "--to", "my lists/known.toml"}).status, Exit::Success);
  EXPECT_THAT(read_file("my lists/known.toml").value(), ::testing::ContainsRegex("wrong-result.*poison.*hang"));
  const Words with_list{"--count", "16", "--fail-on-new", "--known", "my lists/known.toml"};
  EXPECT_EQ(fuzz("wrong", "new", {"--count", "16", "--fail-on-new"}).status, Exit::FailedCheck);
  const Printed known = fuzz("wrong", "known", with_list);
  EXPECT_EQ(known.status, Exit::Success);
  EXPECT_EQ(known.json()["findings"].at(0)["known_issue"], id);
  EXPECT_TRUE(
      ravel({"known", "add", "known" / Path(known.json()["findings"][0]["path"]), "--json"}).json()["added"].empty());
  EXPECT_EQ(fuzz("both", "another", with_list).status, Exit::FailedCheck);
  EXPECT_EQ(fuzz("none", "mended", with_list).json()["dropped_known_issues"], Json::array({id}));
}

TEST_F(Fuzz, DoesNotReduceWhatItsMessageMakesKnown) {
  const std::string reproducer =
      "first/findings/" + fuzz("crash", "first").json()["findings"].at(0)["id"].get<std::string>();
  write("known.toml",
        fmt::format("format = 1\n[[issue]]\nid = 'a'\nsummary = 's'\noracles = ['toy']\nkinds = ['crash']\n"
                    "blame = 'lower'\nmessage = 'cannot lower'\nversions = '2'\nreproducer = '{}/reduced.rvl'",
                    reproducer));
  const Json finding = fuzz("crash", "known", {"--count", "40", "--known", "known.toml"}).json()["findings"].at(0);
  EXPECT_EQ(finding["known_issue"], "a");
  EXPECT_EQ(finding["tries"], 0);
  EXPECT_THAT(read_file(Path("known") / finding["path"] / "report.md").value(), HasSubstr("issue's own reproducer"));
}

TEST_F(Fuzz, CallsAFailureThatTheBaselineLacksARegression) {
  ASSERT_TRUE(make_folders("old"));
  write("old/opt", "");
  const Json summary = fuzz("wrong", "run", {"--count", "8", "--against", "old"}).json();
  EXPECT_EQ(summary["findings"].at(0)["regressed"], true);
}

TEST_F(Fuzz, RefusesAFolderThatItMustNotWriteTo) {
  ASSERT_TRUE(make_folders("mine"));
  write("mine/notes", "keep");
  EXPECT_THAT(fuzz("none", "mine").errors, HasSubstr("mine: the folder is not empty and holds no run"));
  fuzz("none", "run", {"--count", "1"});
  EXPECT_THAT(fuzz("wrong", "run").errors, HasSubstr("run: holds a different campaign"));
  const RunFolder held = RunFolder::claim("run").value();
  EXPECT_THAT(fuzz("none", "run").errors, HasSubstr("run: another ravel is using this folder"));
  EXPECT_EQ(ravel({"fuzz", "--oracle", "absent", "--no-known"}).status, Exit::NothingDecided);
}

TEST_F(Fuzz, LosesNothingToAKillAtAnyMoment) {
  const Words size{"--count", "64"};
  const Json unbroken = results(fuzz("wrong", "unbroken", size), "unbroken");
  Choices choices(1);
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      setenv("TMPDIR", std::filesystem::current_path().c_str(), 1); // What the child leaves is then removed too.
      fuzz("wrong", "killed", size);
      _exit(0);
    }
    usleep(choices.below(60'000));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    if (const auto ledger = read_ledger("killed"))
      for (const auto& [id, filed] : ledger->findings)
        ASSERT_EQ(ravel({"check", "killed" / filed.finding.folder()}).status, Exit::FailedCheck);
  }
  EXPECT_EQ(results(fuzz("wrong", "killed", size), "killed"), unbroken);
}

} // namespace
} // namespace ravel::harness::testing

// Runs that must not be green, although nothing new has been found.

#include "harness/campaign/campaign.h"
#include "harness/campaign/case_source.h"
#include "harness/campaign/shortfalls.h"
#include "harness/commands/commands_testing.h"
#include "harness/conformance/results.h"

#include <fcntl.h>
#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

class FalseGreen : public OneCaseTest {
protected:
  static Printed with(Words words, const Words& more, Registry registry = toy_registry()) {
    words.insert(words.end(), more.begin(), more.end());
    return ravel(words, registry);
  }
  static Printed fuzz(const Words& more) {
    return with({"fuzz", "--seed", "5", "--count", "24", "--no-known", "--fail-on-new"}, more);
  }
};

TEST_F(FalseGreen, CheckNeedsEveryOracleAndEveryFileDecided) {
  const Words both{"check", "cases/a.rvl", "--oracle", "toy", "--oracle"};
  EXPECT_EQ(with(both, {"toy:bug=unsure"}).status, Exit::NothingDecided);
  EXPECT_EQ(with(both, {"toy:bug=declines"}).status, Exit::NothingDecided);
  EXPECT_EQ(with(both, {"toy:bug=unsure", "--bisect"}).status, Exit::BisectSkip);
  write("wide.rvl", std::string(switching) + "group_size 8 1 1\n");
  EXPECT_EQ(ravel({"check", "cases/a.rvl", "wide.rvl"}).status, Exit::NothingDecided);
  EXPECT_EQ(ravel({"check", "cases/a.rvl", "--bisect", "--no-such-flag"}).status, Exit::BisectSkip);
}

TEST_F(FalseGreen, CheckNamesEachOracleThatItLeavesOut) {
  const Printed run = ravel({"check", "cases/a.rvl", "--json"});
  EXPECT_EQ(run.status, Exit::Success);
  EXPECT_THAT(run.errors, HasSubstr("cases/a.rvl: absent: left out: install it"));
  EXPECT_EQ(run.json()["left_out"].size(), 2U);
}

TEST_F(FalseGreen, ABrokenOracleIsNotAnAbsentOne) {
  std::vector<oracles::OracleInfo> registry = toy_registry();
  using Opening = oracles::OrUnavailable<std::unique_ptr<oracles::Oracle>>;
  for (const auto open : {+[](const oracles::Tools&) -> Opening { return oracles::broken({"it is damaged"}); },
                          +[](const oracles::Tools&) -> Opening { std::abort(); }}) {
    registry[1].open = open;
    for (const Words& words : {Words{"check", "cases/a.rvl"},
                               {"fuzz", "--count", "1"},
                               {"conform", "--cases", "cases", "--matrix", "matrix.toml"}})
      EXPECT_EQ(with(words, {"--no-known"}, registry).status, Exit::NothingDecided) << words[0];
  }
}

TEST_F(FalseGreen, EachOracleMustDecideMostOfItsCases) {
  for (const auto& [bug, reason] : {std::pair("unsure", "decided 0 of 24 cases, under 90%: it cannot tell (24)"),
                                    {"often-unsure", "under 90%: it cannot tell"},
                                    {"declines", "checked no case: it declines everything (24)"}}) {
    const Printed run = fuzz({"--oracle", "toy", "--oracle", fmt::format("toy:bug={}", bug), "--out", bug});
    EXPECT_EQ(run.status, Exit::NothingDecided) << bug;
    EXPECT_THAT(run.errors, HasSubstr(reason));
    const Printed report = ravel({"report", bug, "--fail-on-new"});
    EXPECT_EQ(report.status, Exit::NothingDecided) << bug;
    EXPECT_THAT(report.errors, HasSubstr(reason));
  }
}

TEST_F(FalseGreen, ConformanceMustDecideNineTestsInTen) {
  for (const char* name : {"b", "c", "d", "e"})
    write(fmt::format("cases/{}.rvl", name), switching);
  // The third case of a worker fails, and passes when it is tried again alone.
  const Printed run = conform({"--oracle", "toy:bug=stateful", "--jobs", "1"});
  EXPECT_EQ(run.status, Exit::NothingDecided);
  EXPECT_THAT(run.output, HasSubstr("decided 4 of 5 tests, under 90%: a failure did not repeat"));
}

TEST_F(FalseGreen, AnotherBuildOfOneVersionIsAnotherCampaign) {
  build("nightly", "none");
  const Words words{"--oracle", "toy", "--llvm", "nightly", "--out", "run"};
  ASSERT_EQ(fuzz(words).status, Exit::Success);
  ASSERT_EQ(fuzz(words).status, Exit::Success);
  ASSERT_EQ(conform({"--llvm", "nightly", "--shard", "1/2", "--out", "tests/1"}).status, Exit::Success);
  build("nightly", "wrong");
  EXPECT_THAT(fuzz(words).errors, HasSubstr("holds a different campaign"));
  ASSERT_EQ(conform({"--llvm", "nightly", "--shard", "2/2", "--out", "tests/2"}).status, Exit::Success);
  EXPECT_THAT(ravel({"report", "tests"}).errors, HasSubstr("on different builds of Toy 1"));
}

TEST_F(FalseGreen, OnlyTheSameSymptomOnTheBaselineIsAlreadyThere) {
  for (const auto& [bug, status] : {std::pair("crash", Exit::Success),
                                    {"garble", Exit::FailedCheck},
                                    {"unsure", Exit::FailedCheck},
                                    {"declines", Exit::FailedCheck},
                                    {"own", Exit::FailedCheck}}) {
    build("old", bug);
    EXPECT_EQ(fuzz({"--oracle", "toy:bug=crash", "--against", "old", "--out", bug}).status, status) << bug;
    EXPECT_EQ(ravel({"report", bug, "--fail-on-new"}).status, status) << bug;
    const Printed checked = ravel({"check", "cases/a.rvl", "--oracle", "toy:bug=crash", "--against", "old"});
    EXPECT_EQ(checked.output.contains("already there"), status == Exit::Success) << bug;
  }
  build("old", "crash");
  EXPECT_EQ(fuzz({"--oracle", "toy", "--llvm", "old", "--against", "old"}).status, Exit::FailedCheck);
}

TEST_F(FalseGreen, AKnownBugOfBothBuildsHidesNoRegression) {
  write("reproducer.rvl", std::string(switching) + "oracle toy\n");
  write("known.toml", "format = 2\n[[issue]]\nid = 'a'\nsummary = 's'\noracles = ['toy']\nkinds = ['crash']\n"
                      "blame = 'lower'\ncure = { opt = '1' }\nversions = '2'\nreproducer = 'reproducer.rvl'");
  write("loop.rvl", "ravel 1\nfunc @main -> i32 {\n^a:\n%x: i32 = const 5\nbr ^b\n^b:\n"
                    "switch %x, ^c, 1: ^b, 2: ^c\n^c:\nreturn %x\n}\n");
  build("old", "crash-at-2");
  build("new", "both-at-2");
  const Words same{"loop.rvl",  "--oracle", "toy",        "--llvm",  "new",
                   "--against", "old",      "--no-known", "--known", "known.toml"};
  EXPECT_EQ(with({"check", "--json"}, same).json()["results"][0]["against"], "regressed");
  const Printed reduced = with({"reduce", "--out", "finding"}, same);
  ASSERT_EQ(reduced.status, Exit::Success) << reduced.errors;
  EXPECT_EQ(Json::parse(read_file("finding/finding.json").value())["regressed"], true);
}

TEST_F(FalseGreen, ATestThatBrokeIsRedWhateverItResembles) {
  write("cases/b.rvl", switching);
  write("reproducer.rvl", std::string(switching) + "oracle toy\n");
  write("known.toml", "format = 1\n[[issue]]\nid = 'a'\nsummary = 's'\noracles = ['toy']\nkinds = ['crash']\n"
                      "blame = 'lower'\nmessage = 'cannot lower'\nversions = '2'\nreproducer = 'reproducer.rvl'");
  build("new", "crash");
  ASSERT_EQ(conform({"--out", "before"}).status, Exit::Success);
  ASSERT_EQ(conform({"--llvm", "new", "--known", "known.toml", "--out", "now"}).status, Exit::Success);
  const Printed report = ravel({"report", "now", "--baseline", "before", "--fail-on-new"});
  EXPECT_EQ(report.status, Exit::FailedCheck);
  EXPECT_THAT(report.output, HasSubstr("2 conformance failures need attention"));
  EXPECT_EQ(conform({"--llvm", "new", "--known", "known.toml", "--baseline", "before"}).status, Exit::FailedCheck);
}

TEST_F(FalseGreen, ARunWithoutASummaryIsIncomplete) {
  conform({"--out", "night/conformance"});
  ASSERT_TRUE(make_folders("night/campaign"));
  EXPECT_THAT(ravel({"report", "night"}).errors, HasSubstr("night/campaign has no summary"));
  fuzz({"--oracle", "toy:bug=crash", "--out", "night/campaign"});
  std::filesystem::remove("night/campaign/summary.json");
  EXPECT_EQ(ravel({"report", "night"}).status, Exit::NothingDecided);
  EXPECT_EQ(ravel({"report", "night", "--fail-on-new"}).status, Exit::FailedCheck);
}

TEST_F(FalseGreen, AnOpenFindingThatCannotBeReplayedIsAGap) {
  build("nightly", "crash");
  fuzz({"--llvm", "nightly", "--out", "before"});
  build("nightly", "none");
  fuzz({"--llvm", "nightly", "--out", "now"});
  build("other", "wrong");
  const Words report{"report", "now", "--baseline", "before", "--fail-on-new", "--llvm"};
  EXPECT_EQ(with(report, {"nightly"}).status, Exit::Success);
  const Printed elsewhere = with(report, {"other"});
  EXPECT_EQ(elsewhere.status, Exit::NothingDecided);
  EXPECT_THAT(elsewhere.errors, HasSubstr("another build of Toy 1"));
}

TEST_F(FalseGreen, ABuildThatCannotBeIdentifiedIsRefused) {
  build("nameless", "none");
  for (const Printed& run : {fuzz({"--llvm", "nameless"}), conform({"--llvm", "nameless"})}) {
    EXPECT_EQ(run.status, Exit::BadInput);
    EXPECT_THAT(run.errors, HasSubstr("toy: its build could not be identified"));
  }
}

TEST_F(FalseGreen, AnEarlierFindingIsNotKnownByAnIssueThatTheBuildLacks) {
  fuzz({"--oracle", "toy:bug=crash", "--out", "before"});
  fuzz({"--oracle", "toy", "--out", "now"});
  build("other", "none");
  write("known.toml", "format = 1\n[[issue]]\nid = 'a'\nsummary = 's'\noracles = ['toy']\nkinds = ['crash']\n"
                      "blame = 'lower'\nmessage = 'cannot lower'\nversions = '2'\nreproducer = 'reproducer.rvl'");
  const Words report{"report", "now", "--baseline", "before", "--fail-on-new", "--known", "known.toml"};
  write("reproducer.rvl", std::string(switching) + "oracle toy\n");
  EXPECT_EQ(with(report, {}).status, Exit::Success);
  EXPECT_EQ(with(report, {"--llvm", "other"}).status, Exit::NothingDecided);
  write("reproducer.rvl", "ravel 1\noracle toy\nfunc @main -> i32 {\n^a:\n%x: i32 = const 5\nreturn %x\n}\n");
  EXPECT_EQ(with(report, {}).status, Exit::FailedCheck);
}

TEST_F(FalseGreen, AStalledTargetIsAHang) {
  const Printed run = ravel({"check", "cases/a.rvl", "--no-known", "--oracle", "toy:bug=stall", "--timeout", "0.1"});
  EXPECT_EQ(run.status, Exit::FailedCheck);
  EXPECT_THAT(run.output, HasSubstr("fail (hang) in lower"));
}

TEST_F(FalseGreen, AStallThatDoesNotRepeatIsNoPass) {
  const Printed run = ravel({"check", "cases/a.rvl", "--oracle", "toy:bug=stall-once", "--timeout", "0.1"});
  EXPECT_EQ(run.status, Exit::NothingDecided);
  EXPECT_THAT(run.output, HasSubstr("a failure did not repeat"));
}

TEST_F(FalseGreen, ConfigurationsThatGoMissingAreNoticed) {
  build("lacking", "none");
  write("matrix.toml", "format = 1\n[[row]]\noracle = 'toy:opt=0'\n[[row]]\noracle = 'toy:opt=1'\n");
  EXPECT_EQ(conform({"--llvm", "lacking", "--filter", "*@*opt=1"}).status, Exit::NothingDecided);
  ASSERT_EQ(conform({"--out", "before"}).status, Exit::Success);
  ASSERT_EQ(conform({"--llvm", "lacking", "--out", "now"}).status, Exit::Success);
  EXPECT_EQ(conform({"--llvm", "lacking", "--baseline", "before"}).status, Exit::NothingDecided);
  EXPECT_THAT(ravel({"report", "now", "--baseline", "before"}).errors,
              HasSubstr("toy:opt=1 passed tests in the baseline, and is now missing"));
  ASSERT_TRUE(make_folders("empty"));
  EXPECT_EQ(ravel({"report", "now", "--baseline", "empty"}).status, Exit::BadInput);
}

TEST_F(FalseGreen, OnlyAShardBeyondTheLastCaseMayCheckNothing) {
  EXPECT_EQ(fuzz({"--oracle", "toy", "--shard", "9/9", "--out", "idle"}).status, Exit::Success);
  Ledger starved = read_ledger("idle").value();
  starved.oracles.at("toy").idle = false;
  EXPECT_THAT(shortfalls(starved), ElementsAre("toy checked no case"));
}

TEST_F(FalseGreen, TwoBuildsThatFailEverythingAlikeShowNothing) {
  build("old", "crash");
  ASSERT_EQ(fuzz({"--oracle", "toy:bug=crash", "--against", "old"}).status, Exit::Success);
  Ledger ledger = read_ledger("ravel-out").value();
  ledger.oracles.at("toy").tally[oracles::Verdict::Pass] = 0;
  EXPECT_THAT(loose_ends(ledger), ElementsAre(HasSubstr("toy passed no case")));
}

TEST_F(FalseGreen, ACheckThatIsStuckAtTheEndIsCounted) {
  const std::vector<oracles::OracleInfo> registry = toy_registry();
  Pool pool(registry, {.timeout_seconds = 1000});
  pool.set_case_maker(std::bind_front(&CaseSource::make, CaseSource{.seed = 5}));
  const Opening opening = open_oracles(pool, std::array{Selection{{"toy", {{"bug", "stall"}}}}});
  // The campaign ends once the worker has been silent for longer than the grace.
  constexpr double grace = 0.5;
  uint64_t counted = 0;
  double since = wall_seconds();
  const auto on_progress = [&](const Ledger& so_far, std::string_view) {
    if (std::exchange(counted, so_far.tally().total()) != so_far.tally().total())
      since = wall_seconds();
    if (wall_seconds() > since + (2 * grace))
      pool.deadline = 0;
  };
  Ledger ledger;
  KnownOnBuilds known({});
  ASSERT_TRUE(run_campaign(pool, opening.present, {pool, known}, ledger, ".", {.grace_seconds = grace}, {on_progress}));
  EXPECT_THAT(loose_ends(ledger), ElementsAre(HasSubstr("toy was still stuck on 1 case(s)")));
  EXPECT_EQ(ravel({"report", "."}).status, Exit::NothingDecided);
}

TEST_F(FalseGreen, EveryOracleGetsCasesHoweverShortTheTime) {
  const Printed run = ravel({"fuzz", "--oracle", "toy:opt=0", "--oracle", "toy:opt=1", "--oracle", "toy:opt=2",
                             "--jobs", "1", "--time", "0.000001", "--no-known"});
  EXPECT_EQ(run.status, Exit::Success) << run.errors;
}

TEST_F(FalseGreen, ACaseMayHaveItsExtensionInCapitalsOrLieBehindALink) {
  ASSERT_TRUE(make_folders("elsewhere"));
  write("elsewhere/B.RVL", switching);
  std::filesystem::create_directory_symlink("../elsewhere", "cases/more");
  std::filesystem::create_directory_symlink("../cases", "elsewhere/back");
  EXPECT_EQ(conform({"--oracle", "toy", "--list"}).output, "a@toy\nmore/B@toy\n");
}

TEST_F(FalseGreen, AnErrorLeavesNoEarlierGreenResults) {
  write("ravel.toml", "aaa = 1\njunit = 'junit.xml'\nout = 'run'\n");
  const Words files{"--out", "run", "--junit", "junit.xml"};
  for (Words mistake : {Words{"--llvm", "not built"}, {"--graphs", "x"}, {"--flag"}, {"--config", "ravel.toml"}}) {
    ASSERT_EQ(conform(files).status, Exit::Success);
    if (mistake[0] != "--config")
      mistake.insert(mistake.end(), files.begin(), files.end());
    EXPECT_EQ(conform(mistake).status, Exit::BadInput);
    EXPECT_THAT(read_file("junit.xml").value(), HasSubstr("<error message=\"the latest run stopped")) << mistake[0];
    EXPECT_FALSE(conformance::read("run")->green()) << mistake[0];
    EXPECT_EQ(conformance::read("run")->tests.size(), 1U);
  }
}

TEST_F(FalseGreen, CheckSaysThatAFindingIsFromAnotherBuild) {
  build("mine", "crash");
  ASSERT_EQ(ravel({"reduce", "cases/a.rvl", "--llvm", "mine", "--out", "found"}).status, Exit::Success);
  EXPECT_EQ(ravel({"check", "found", "--llvm", "mine", "--json"}).json()["results"][0]["found_on"], "");
  build("mine", "none");
  for (const char* file : {"found", "found/reduced.rvl"}) {
    const Printed mended = ravel({"check", file, "--llvm", "mine"});
    EXPECT_EQ(mended.status, Exit::Success);
    EXPECT_THAT(mended.output, HasSubstr("it was found on another build, Toy 1 with --llvm"));
    EXPECT_EQ(ravel({"check", file}).status, Exit::NothingDecided);
  }
}

TEST_F(FalseGreen, OutputThatCannotBeWrittenIsAnError) {
  for (const Words& words : {Words{"ravel", "emit", "cases/a.rvl", "--as", "case"},
                             {"ravel", "check", "cases/a.rvl", "--json"},
                             {"ravel", "gen", "--blocks", "500"}}) {
    const auto run = [&](bool closed) {
      closed ? close(STDOUT_FILENO) : dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO);
      _exit(std::to_underlying(run_command_line(words, toy_registry())));
    };
    EXPECT_EXIT(run(false), ::testing::ExitedWithCode(2), "cannot write") << words[1];
    EXPECT_EXIT(run(true), ::testing::ExitedWithCode(2), "cannot write") << words[1];
  }
}

} // namespace
} // namespace ravel::harness::testing

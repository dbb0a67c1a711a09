#include "harness/commands/commands_testing.h"
#include "ir/parse.h"
#include "support/json.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;

class Commands : public CommandTest {
protected:
  void SetUp() override {
    CommandTest::SetUp();
    write("a case.rvl", switching);
  }

  static Printed check(const std::string& bug, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"check", "a case.rvl", "--no-known", "--oracle", "toy:bug=" + bug});
    return ravel(more);
  }
};

TEST_F(Commands, CheckSurvivesACrashAHangAndGreed) {
  EXPECT_EQ(check("none").output, "a case.rvl: toy: pass\n");
  EXPECT_THAT(check("crash").output, HasSubstr("toy: fail (crash) in lower: error: cannot lower"));
  EXPECT_THAT(check("spin", {"--timeout", "0.05"}).output, HasSubstr("fail (hang) in lower: did not finish"));
  for (const char* bug : {"hoard", "hoard-in-child"})
    EXPECT_THAT(check(bug, {"--memory", "300"}).output, HasSubstr("fail (crash) in lower: out of memory")) << bug;
}

TEST_F(Commands, CheckExitsAsDocumented) {
  EXPECT_EQ(check("none").status, Exit::Success);
  EXPECT_EQ(check("crash").status, Exit::FailedCheck);
  EXPECT_EQ(check("crash", {"missing.rvl"}).status, Exit::BadInput);
  EXPECT_EQ(check("own").status, Exit::NothingDecided);
  EXPECT_EQ(check("killed").status, Exit::NothingDecided);
  EXPECT_EQ(check("none", {"--oracle", "absent"}).status, Exit::NothingDecided);
  EXPECT_EQ(check("crash", {"--bisect"}).status, Exit::FailedCheck);
  EXPECT_EQ(check("own", {"--bisect"}).status, Exit::BisectSkip);
  EXPECT_EQ(check("crash", {"--bisect", "--llvm", "not built"}).status, Exit::BisectSkip);
  EXPECT_EQ(check("crash", {"--bisect", "--symptom", "wrong code in lower"}).status, Exit::BisectSkip);
}

TEST_F(Commands, CheckSearchesFoldersAndClosesWithATable) {
  std::filesystem::create_directories("tests/deep");
  std::filesystem::create_directories("tests/.git");
  for (const char* name : {"tests/b.rvl", "tests/deep/a.RVL", "tests/.git/hidden.rvl"})
    write(name, switching);
  write("tests/a.rvl", std::string(ir::simplest_case));
  write("tests/notes.mir", "---");
  std::filesystem::create_symlink("../a case.rvl", "tests/link.rvl");
  const std::vector<std::string> words{"check", "tests", "--no-known", "--oracle", "toy:bug=crash", "--jobs", "3"};
  const Printed run = ravel(words);
  EXPECT_EQ(run.status, Exit::FailedCheck);
  EXPECT_THAT(run.output, ::testing::StartsWith("tests/a.rvl: toy: pass\ntests/b.rvl: toy: fail"));
  EXPECT_THAT(run.output, ::testing::EndsWith("oracle  pass  fail  known  skipped  undecided  internal\n"
                                              "toy     1     2     0      0        0          0\n"
                                              "failed: tests/b.rvl\nfailed: tests/deep/a.RVL\n"
                                              "3 files: 1 passed, 2 failed, 0 not decided\n"
                                              "Passed over, as links or other formats: 1 .mir, 1 .rvl\n"));
  const Json totals = Json::parse(ravel({"check", "tests", "--oracle", "toy", "--json"}).output).at("totals");
  EXPECT_EQ(totals.at("passed"), 3);
}

TEST_F(Commands, CheckOfAFolderWithNothingToCheckIsNotGreen) {
  std::filesystem::create_directories("empty");
  write("empty/notes.txt", "");
  const Printed run = check("none", {"empty"});
  EXPECT_EQ(run.status, Exit::BadInput);
  EXPECT_THAT(run.errors, HasSubstr("empty: the folder has no finding, and no file that Ravel takes"));
}

TEST_F(Commands, CheckNamesAFormatThatItDoesNotTake) {
  write("test.mir", "---\nname: f\n");
  write("kernel.hsaco", std::string("\177ELF\0\1", 6));
  write("notes.xyz", "text");
  write("case.txt", switching);
  const auto errors = [](const char* file) { return ravel({"check", file, "--oracle", "toy"}).errors; };
  EXPECT_THAT(errors("test.mir"),
              HasSubstr("does not take LLVM's machine IR (.mir); give the IR that it was made from. It takes .rvl"));
  EXPECT_THAT(errors("kernel.hsaco"), HasSubstr("does not take machine code (.hsaco)"));
  EXPECT_THAT(errors("notes.xyz"), HasSubstr("does not take .xyz files"));
  EXPECT_EQ(errors("case.txt"), "");
}

TEST_F(Commands, CheckNamesOnlyAKnownIssueThatThisBuildHas) {
  write("known.toml", R"(format = 1
[[issue]]
id = "no-switches"
summary = "It cannot lower a switch"
oracles = ["toy"]
kinds = ["crash"]
blame = "lower"
message = "cannot lower"
versions = "Toy 2"
reproducer = "reproducer.rvl"
)");
  const auto named = [](std::string_view reproducer) {
    write("reproducer.rvl", replace_all(std::string(reproducer), "ravel 1\n", "ravel 1\noracle toy\n"));
    return check("crash", {"--known", "known.toml", "--json"}).json()["results"][0]["known_issue"];
  };
  EXPECT_EQ(named(switching), "no-switches");
  EXPECT_EQ(named("ravel 1\nfunc @main -> i32 {\n^a:\n  %x: i32 = const 5\n  return %x\n}\n"), "");
}

TEST_F(Commands, CheckComparesWithABaseline) {
  ASSERT_TRUE(make_folders("old"));
  write("old/opt", "");
  EXPECT_EQ(check("crash", {"--against", "old", "--json"}).json()["results"][0]["against"], "regressed");
}

TEST_F(Commands, AMistakeIsNamedWithWhatIsValid) {
  EXPECT_EQ(ravel({"check", "a case.rvl", "--oracle", "tyo"}).errors,
            "no oracle is called 'tyo'; there are toy, absent, vulkan\n");
  EXPECT_THAT(ravel({"fuzz", "--oracle", "toy:opt=9"}).errors, HasSubstr("use one of 0, 1, 2"));
  EXPECT_THAT(ravel({"fuzz", "--time", "soon"}).errors, HasSubstr("--time takes a time such as 90s"));
  EXPECT_THAT(ravel({"fuzz", "--memory", "4"}).errors, HasSubstr("--memory takes megabytes, at least 100"));
  EXPECT_THAT(ravel({"fuzz", "--count", "-1"}).errors, HasSubstr("--count takes a whole number"));
  EXPECT_THAT(ravel({"fuzz", "--shard", "0/2"}).errors, HasSubstr("I from 1 to N"));
  EXPECT_THAT(ravel({"fuz"}).errors, HasSubstr("'fuz' is not a command"));
  write("bad.rvl", "ravel 1\nfunc @main -> i32 {\n^a:\n  return %x\n}\n");
  EXPECT_EQ(ravel({"run", "bad.rvl"}).errors, "bad.rvl:4:10: '%x' is not defined\n");
}

TEST_F(Commands, AFuzzersInputNeedsItsTarget) {
  for (const char* name : {"crash-1", "clusterfuzz-testcase-toy_fuzzer-1", "input.bin"})
    write(name, "\x01\xff raw bytes");
  for (const char* name : {"crash-1", "input.bin"}) {
    const Printed unknown = ravel({"check", name});
    EXPECT_EQ(unknown.status, Exit::BadInput);
    EXPECT_THAT(unknown.errors, HasSubstr("--oracle NAME or --fuzzer BINARY"));
    EXPECT_EQ(ravel({"check", name, "--oracle", "toy"}).status, Exit::Success);
  }
  EXPECT_THAT(ravel({"check", "clusterfuzz-testcase-toy_fuzzer-1"}).output, HasSubstr("toy: pass"));
}

TEST_F(Commands, AMistypedCaseIsNotTakenForAFuzzersBytes) {
  write("case.txt", std::string(switching) + "oops\n");
  EXPECT_THAT(ravel({"check", "case.txt", "--oracle", "toy"}).errors, HasSubstr("case.txt:13:1"));
  ASSERT_TRUE(make_folders("pottoy_fuzzer"));
  for (const auto& [name, text] : {std::pair("kernel.cl", "kernel void f() {}\n"),
                                   {"empty", ""},
                                   {"pottoy_fuzzer/notes", "text\n"},
                                   {"crash-newer", "ravel 3\n"},
                                   {"crash-cut.log", "ASSERTION FAILED: [toy] wrong code in lower\n"}}) {
    write(name, text);
    EXPECT_EQ(ravel({"check", name, "--oracle", "toy"}).status, Exit::BadInput) << name;
  }
}

TEST_F(Commands, APastedLogGivesItsCase) {
  write("log.txt", fmt::format("#1 pulse\n---- ravel case ----\n{}---- end ----\n==1== ERROR\n", switching));
  EXPECT_EQ(ravel({"check", "log.txt", "--no-known", "--oracle", "toy:bug=crash"}).status, Exit::FailedCheck);
}

TEST_F(Commands, AnotherProgramIsRefusedAsAFuzzer) {
  EXPECT_THAT(check("none", {"--fuzzer", "/bin/true"}).errors, HasSubstr("not one of Ravel's differential"));
}

TEST_F(Commands, AnExtensionMayBeInCapitals) {
  write("BUG.LL", "define void @f() {\n  ret void\n}\n");
  EXPECT_THAT(ravel({"check", "BUG.LL"}).errors, HasSubstr("no oracle in this build takes .ll files"));
}

TEST_F(Commands, ACommandInAFileIsNeverRun) {
  write("foreign.rvl", std::string(switching) + "oracle toy:command=reboot\n");
  const Printed refused = ravel({"check", "foreign.rvl"});
  EXPECT_EQ(refused.status, Exit::BadInput);
  EXPECT_THAT(refused.errors, HasSubstr("is not taken from a file"));
}

TEST_F(Commands, AConfigurationYieldsToTheCommandLine) {
  write("ravel.toml",
        "\xEF\xBB\xBF# größe\r\noracle = [\"toy:bug=crash\"]\r\n\r\n\tno-known = true\r\ntime = \"5m\"\r\n");
  EXPECT_EQ(ravel({"check", "a case.rvl", "--config", "ravel.toml"}).status, Exit::FailedCheck);
  EXPECT_EQ(check("none", {"--config", "ravel.toml"}).status, Exit::Success);
  write("ravel.toml", "orcale = \"toy\"\n");
  EXPECT_THAT(check("none", {"--config", "ravel.toml"}).errors, HasSubstr("ravel.toml:1:1: unknown key 'orcale'"));
}

TEST_F(Commands, RunAndGenPrintCasesAndTraces) {
  EXPECT_EQ(ravel({"run", "a case.rvl"}).output, "lane 0: emit 10, result 10\n");
  EXPECT_THAT(ravel({"emit", "a case.rvl", "--as", "dot"}).output, HasSubstr("f0b0 -> f0b1 [color=red"));
  write("made.rvl", ravel({"gen", "--seed", "7"}).output);
  EXPECT_EQ(ravel({"run", "made.rvl"}).status, Exit::Success);
}

TEST_F(Commands, GeneratedBytecodeIsLiftedForAnOracleThatTakesOnlyCases) {
  write("text.rvb", ravel({"gen", "--bytecode", "--seed", "3", "--lanes", "1", "--blocks", "3"}).output);
  ASSERT_EQ(ravel({"gen", "--bytecode", "--seed", "3", "--lanes", "1", "--blocks", "3", "--out", "made"}).status,
            Exit::Success);
  EXPECT_THAT(ravel({"run", "text.rvb"}).output, HasSubstr("lane 0: "));
  EXPECT_EQ(ravel({"run", "made/3-000000.rvb"}).output, ravel({"run", "text.rvb"}).output);
  EXPECT_THAT(ravel({"check", "made/3-000000.rvb", "--oracle", "toy"}).output, HasSubstr("toy: pass"));
  EXPECT_EQ(ravel({"gen", "--bytecode", "--stats"}).status, Exit::BadInput);
}

TEST_F(Commands, ToNameABuildIsToAskForItsOracle) {
  write("driver.json", "{}");
  EXPECT_EQ(ravel({"check", "a case.rvl"}).status, Exit::Success);
  EXPECT_EQ(ravel({"check", "a case.rvl", "--icd", "driver.json"}).status, Exit::NothingDecided);
  EXPECT_EQ(ravel({"check", "a case.rvl", "--icd", "driver.json", "--bisect"}).status, Exit::BisectSkip);
  EXPECT_EQ(ravel({"fuzz", "--count", "1", "--icd", "driver.json"}).status, Exit::NothingDecided);
}

TEST_F(Commands, GenObeysItsOptions) {
  const Json stats = ravel({"gen", "--stats", "--count", "30", "--family", "reducible", "--avoid", "switch,call",
                            "--lanes", "5", "--json"})
                         .json();
  EXPECT_EQ(stats["cases"], 30);
  EXPECT_EQ(stats["families"]["reducible"], 1);
  EXPECT_EQ(stats["mean_lanes"], 5);
  EXPECT_EQ(stats["shapes"]["switch"], 0);
  EXPECT_EQ(stats["shapes"]["call"], 0);
  EXPECT_GT(stats["shapes"]["loop"], 0.5);
  EXPECT_THAT(ravel({"gen", "--avoid", "swich"}).errors, HasSubstr("'swich' is not a shape; there are switch, call"));
  EXPECT_THAT(ravel({"gen", "--family", "odd"}).errors, HasSubstr("there are structured, acyclic"));
  EXPECT_THAT(ravel({"gen", "--family", "irreducible", "--avoid", "loop"}).errors, HasSubstr("exclude each other"));
}

TEST_F(Commands, ReduceUsesTheUsersOwnTest) {
  const Printed reduced = ravel({"reduce", "a case.rvl", "--test", "grep -q add", "--out", "my finding/"});
  ASSERT_EQ(reduced.status, Exit::Success) << reduced.errors;
  EXPECT_EQ(read_file("my finding/reduced.rvl").value(),
            "ravel 1\n\nfunc @main -> i32 {\n^b0:\n  %0: i32 = const 0\n  %1: i32 = add %0, %0\n  return %1\n}\n");
  const std::string report = read_file("my finding/report.md").value();
  EXPECT_THAT(report, HasSubstr("\ngrep -q add repro.rvl\n"));
  EXPECT_THAT(report, ::testing::Not(HasSubstr("ravel check")));
  EXPECT_THAT(read_file("my finding/repro.rvl").value(), HasSubstr("add %0, %0"));
  EXPECT_THAT(ravel({"reduce", "a case.rvl", "--test", "true", "--out", "my finding"}).errors,
              HasSubstr("already exists"));
}

TEST_F(Commands, ReduceGivesTheUsersOwnTestAnyFeature) {
  write("narrow.rvl", "ravel 2\nfunc @main -> i8 {\n^a:\n%x: i8 = const 7\n%y: i8 = udiv %x, %x\nreturn %y\n}\n");
  const Printed reduced = ravel({"reduce", "narrow.rvl", "--test", "grep -q udiv", "--out", "found"});
  ASSERT_EQ(reduced.status, Exit::Success) << reduced.errors;
  EXPECT_THAT(read_file("found/reduced.rvl").value(), HasSubstr("i32 = udiv"));
}

TEST_F(Commands, ReduceSaysAtOnceThatAnInputDoesNotFail) {
  const Printed refused = ravel({"reduce", "a case.rvl", "--oracle", "toy"});
  EXPECT_EQ(refused.status, Exit::BadInput);
  EXPECT_EQ(refused.errors, "a case.rvl: it does not fail, so there is nothing to reduce\n  toy: pass\n");
}

TEST_F(Commands, ReduceCallsAFlakyFailureFlaky) {
  // The case is interesting on its first two runs only: the first check, and one of the two that confirm it.
  const std::string twice = "sh -c 'mkdir one || mkdir two' sh";
  const Printed reduced = ravel({"reduce", "a case.rvl", "--test", twice, "--json"});
  EXPECT_EQ(reduced.json()["flaky"], true);
  EXPECT_EQ(reduced.json()["fully_reduced"], false);
}

} // namespace
} // namespace ravel::harness::testing

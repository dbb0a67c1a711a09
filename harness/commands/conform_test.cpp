#include "harness/commands/commands_testing.h"
#include "harness/conformance/out_folder.h"
#include "harness/conformance/results.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;
using Table = std::map<std::string, std::string>;

constexpr const char* plain = "func @main -> i32 {\n^a:\n%x: i32 = const 0\nreturn %x\n}\n";
constexpr const char* loop =
    "func @main -> i1 {\n^a:\n%x: i1 = const 0\nbr ^b\n^b:\ncond_br %x, ^b, ^c\n^c:\nreturn %x\n}\n";
constexpr const char* chooser =
    "func @main -> i32 {\n^a:\n%x: i32 = const 0\nswitch %x, ^b, 1: ^b\n^b:\nreturn %x\n}\n";

class Conform : public CommandTest {
protected:
  void SetUp() override {
    CommandTest::SetUp();
    ASSERT_TRUE(make_folders("my cases") && make_folders("mended"));
    add("plain", plain);
    add("loop", loop);
    add("switch", chooser);
    add("wide", std::string("group_size 8 1 1\n") + plain);
    write("matrix.toml", "format = 1\n");
  }

  static void add(const std::string& name, const std::string& text) {
    write("my cases/" + name + ".rvl", "ravel 1\n" + text);
  }

  static Printed conform(const std::string& bug, const Words& more = {}) {
    Words words{"conform", "--cases", "my cases", "--matrix", "matrix.toml", "--no-known", "--jobs", "1"};
    if (!bug.empty())
      words.insert(words.end(), {"--oracle", "toy:bug=" + bug});
    words.insert(words.end(), more.begin(), more.end());
    return ravel(words);
  }

  static Table table(const Printed& run, const char* list = "tests", const char* key = "case",
                     const char* value = "status") {
    Table found;
    for (const Json all = run.json(); const Json& entry : all[list])
      found[entry[key]] = entry[value];
    return found;
  }
};

TEST_F(Conform, IsGreenOnASoundToolAndNamesWhatIsMissing) {
  const Printed run = conform("", {"--json"});
  EXPECT_EQ(run.status, Exit::Success) << run.errors;
  EXPECT_EQ(table(run), (Table{{"plain", "pass"}, {"loop", "pass"}, {"switch", "pass"}, {"wide", "skipped"}}));
  EXPECT_EQ(run.json()["configurations"]["toy"]["version"], "Toy 2");
  EXPECT_EQ(table(run, "missing", "name", "reason"), (Table{{"absent", "install it"}, {"vulkan", "install it"}}));
}

TEST_F(Conform, FilesNewFailuresAndExitsWithOne) {
  const Printed run = conform("both", {"--out", "run", "--junit", "xml/junit.xml"});
  EXPECT_EQ(run.status, Exit::FailedCheck);
  EXPECT_THAT(read_file("xml/junit.xml").value(), HasSubstr(R"(tests="4" failures="2" errors="0" skipped="1")"));
  const conformance::Results results = conformance::read("run").value();
  EXPECT_EQ(results_json(results), read_file("run/conformance.json").value());
  ASSERT_EQ(results.findings.size(), 2U);
  for (const auto& [id, finding] : results.findings)
    EXPECT_EQ(ravel({"check", "run" / finding.folder()}).status, Exit::FailedCheck);
  EXPECT_THAT(run.output, HasSubstr(replay_command(results, results.tests.at(0))));
  EXPECT_EQ(table(conform("both", {"--filter", results.tests.at(0).name(), "--json"})),
            (Table{{"loop", "new-failure"}}));
}

TEST_F(Conform, IsNeverGreenByAccident) {
  EXPECT_EQ(conform("none", {"--oracle", "absent", "--junit", "junit.xml"}).status, Exit::NothingDecided);
  EXPECT_THAT(read_file("junit.xml").value(), HasSubstr("<error message=\"absent was asked for, but is missing"));
  EXPECT_EQ(conform("", {"--filter", "wide"}).status, Exit::NothingDecided);
  EXPECT_EQ(conform("none", {"--min-decided", "75"}).status, Exit::Success);
  EXPECT_EQ(conform("none", {"--min-decided", "76"}).status, Exit::NothingDecided);
  EXPECT_EQ(conform("own").status, Exit::NothingDecided);
  EXPECT_EQ(conform("none", {"--filter", "plain", "--filter", "lopo"}).status, Exit::BadInput);
}

TEST_F(Conform, ShowsAFailureThatDoesNotRepeatAsFlaky) {
  add("switch-2", chooser);
  add("switch-3", chooser);
  const Printed run = conform("stateful", {"--min-decided", "50"});
  EXPECT_EQ(run.status, Exit::Success);
  EXPECT_THAT(run.output, HasSubstr("Flaky:\n  switch-3@toy:bug=stateful (undecided)"));
}

TEST_F(Conform, AShardWithNoneOfTheTestsIsGreen) {
  for (const char* shard : {"1/2", "2/2"})
    EXPECT_EQ(conform("none", {"--shard", shard, "--filter", "switch"}).status, Exit::Success) << shard;
}

TEST_F(Conform, ShardsMergeIntoTheWholeRun) {
  write("matrix.toml",
        "format = 1\n[[row]]\noracle = 'toy'\ngraphs = 2\n[[row]]\noracle = 'toy:opt=0'\ncases = ['l*']");
  std::vector<conformance::Results> parts;
  for (const char* shard : {"1/2", "2/2", "1/1"}) {
    conform("wrong", {"--shard", shard, "--out", "run"});
    parts.push_back(conformance::read("run").value());
    EXPECT_FALSE(parts.back().tests.empty());
  }
  const auto lines = [](const conformance::Results& results, bool with_status) {
    std::string text;
    for (const conformance::TestResult& test : results.tests)
      text += fmt::format("{}{}\n", test.name(), with_status ? name(test.status) : "");
    return text;
  };
  EXPECT_EQ(lines(conformance::merge(std::span(parts).first(2)).value(), true), lines(parts[2], true));
  EXPECT_EQ(conform("wrong", {"--list"}).output, lines(parts[2], false));
  EXPECT_EQ(conform("", {"--list", "--filter", "*@*opt=0"}).output, "loop@toy:opt=0\n");
}

TEST_F(Conform, ExpectationsCoverTheirOwnTestsAlone) {
  const std::string own = "# Our driver.\r\nformat = 1\r\n";
  write("known.toml", own);
  EXPECT_EQ(conform("both", {"--update-known", "known.toml"}).status, Exit::Success);
  const std::string written = read_file("known.toml").value();
  EXPECT_TRUE(written.starts_with("# Our driver.\r\nformat = 2\r\n"));
  EXPECT_EQ(conform("both", {"--update-known", "known.toml", "--filter", "loop"}).status, Exit::Success);
  EXPECT_EQ(read_file("known.toml").value(), written);

  const Words known{"--known", "known.toml", "--json"};
  EXPECT_EQ(conform("both", known).status, Exit::Success);
  const Printed mended = conform("both", {"--known", "known.toml", "--json", "--llvm", "mended"});
  EXPECT_EQ(mended.status, Exit::Success);
  EXPECT_EQ(table(mended)["loop"], "unexpected-pass");
  // Another case that fails alike, and a listed one that fails in another way.
  add("loop-2", loop);
  add("switch", loop);
  Table statuses = table(conform("both", known));
  EXPECT_EQ(statuses["loop"], "known-failure");
  EXPECT_EQ(statuses["loop-2"], "new-failure");
  EXPECT_EQ(statuses["switch"], "new-failure");
  EXPECT_EQ(ravel({"fuzz", "--oracle", "toy:bug=wrong", "--count", "20", "--seed", "5", "--no-known", "--known",
                   "known.toml", "--fail-on-new"})
                .status,
            Exit::FailedCheck);

  conform("both", {"--update-known", "known.toml", "--llvm", "mended"});
  EXPECT_THAT(read_file("known.toml").value(), Not(HasSubstr("[[issue]]")));
}

TEST_F(Conform, WrongCodeWithNoCureIsKnownOnlyByItsReducedCaseAndALiveReproducer) {
  write("known.toml", "format = 1\n[[issue]]\nid = 'i'\nsummary = 's'\noracles = ['toy']\nversions = '2'\n"
                      "kinds = ['wrong-result']\nblame = 'lower'\nshapes = ['loop']\n"
                      "reproducer = 'my cases/repro.rvl'\n");
  const auto status = [](const char* test, Words more = {}) {
    more.insert(more.end(), {"--known", "known.toml", "--json", "--filter", test});
    return table(conform("wrong", more))[test];
  };
  add("repro", std::string("oracle toy\n") + loop);
  add("mixed", "func @main -> i1 {\n^a:\n%x: i1 = const 0\n%y: i64 = const 7\nemit %y\nbr ^b\n^b:\n"
               "cond_br %x, ^b, ^c\n^c:\nreturn %x\n}\n");
  EXPECT_EQ(status("mixed"), "known-failure");
  write("other-output.toml", "format = 2\n[[issue]]\nid = 'e'\nsummary = 's'\noracles = ['toy']\nversions = '2'\n"
                             "kinds = ['wrong-result']\nblame = 'lower'\ntests = [['mixed@toy:bug=wrong', '0']]\n");
  EXPECT_EQ(status("mixed", {"--known", "other-output.toml"}), "new-failure");
  EXPECT_EQ(status("repro", {"--llvm", "mended"}), "unexpected-pass");
  write("other-driver.toml", "format = 2\n[[issue]]\nid = 'o'\nsummary = 's'\noracles = ['toy']\nversions = '2'\n"
                             "project = 'another'\nkinds = ['wrong-result']\nblame = 'lower'\n"
                             "reproducer = 'my cases/theirs.rvl'\n");
  add("theirs", std::string("oracle toy\n") + loop);
  EXPECT_EQ(status("theirs", {"--llvm", "mended", "--known", "other-driver.toml"}), "pass");
  add("repro", "oracle toy\nfunc @main -> i1 {\n^a:\n%x: i1 = const 0\nbr ^b\n^b:\nemit %x\ncond_br %x, ^b, "
               "^c\n^c:\nreturn %x\n}\n");
  EXPECT_EQ(status("mixed"), "new-failure");
  add("repro", std::string("oracle toy\n") + plain);
  EXPECT_EQ(status("mixed"), "new-failure");
}

TEST_F(Conform, ComparesWithAnEarlierRunOrCampaign) {
  const auto changes = [](const Printed& run) { return table(run, "changes", "name", "change"); };
  conform("both", {"--out", "bad"});
  Table fixed = changes(conform("both", {"--baseline", "bad", "--llvm", "mended", "--filter", "loop", "--json"}));
  EXPECT_EQ(fixed["loop@toy:bug=both"], "fixed");
  EXPECT_EQ(fixed["switch@toy:bug=both"], "not-replayed");

  const Json campaign = ravel({"fuzz", "--oracle", "toy:bug=wrong", "--count", "20", "--seed", "5", "--no-known",
                               "--out", "campaign", "--json"})
                            .json();
  const std::string finding = campaign["findings"].at(0)["path"];
  // The finding's own settings count, and not this run's.
  EXPECT_EQ(changes(conform("none", {"--baseline", "campaign", "--json"})), (Table{{finding, "still-fails"}}));
  EXPECT_EQ(changes(conform("none", {"--baseline", "campaign", "--json", "--llvm", "mended"}))[finding], "fixed");
  EXPECT_EQ(changes(conform("", {"--baseline", "campaign", "--json", "--oracle", "absent"}))[finding], "not-replayed");
  EXPECT_EQ(conform("none", {"--out", "campaign"}).status, Exit::BadInput);
}

TEST_F(Conform, RefusesBadInputAndLosesNothing) {
  const auto complaint = [](const Words& more = {}) {
    const Printed run = conform("", more);
    EXPECT_EQ(run.status, Exit::BadInput);
    return run.errors;
  };
  EXPECT_THAT(complaint({"--out", "my cases"}), HasSubstr("holds no conformance run"));
  EXPECT_THAT(complaint({"--baseline", "mended"}), HasSubstr("not a run's folder"));
  EXPECT_THAT(complaint({"--update-known", "my cases/loop.rvl"}), HasSubstr("loop.rvl:1:"));
  conform("", {"--out", "run"});
  EXPECT_THAT(complaint({"--out", "run", "--baseline", "run/"}), HasSubstr("its own baseline"));
  const auto lock = conformance::claim_folder("run");
  EXPECT_THAT(complaint({"--out", "run"}), HasSubstr("another ravel"));
  write("run/conformance.json", R"({"format": 99})");
  EXPECT_THAT(complaint({"--baseline", "run"}), HasSubstr("newer"));

  for (const auto& [text, words] : Table{{"format = 2", "newer"},
                                         {"format = 1\n[[row]]\noracle = 'toy:opt=9'", ":3:1: '9' is not a value"},
                                         {"format = 1\n[[row]]\ngraph = 3", "a row has oracle, cases"},
                                         {"format = 1\n[[row]]\ngraphs = 9", "takes 0 to 5"}}) {
    write("matrix.toml", text);
    EXPECT_THAT(complaint(), HasSubstr(words));
  }
  write("matrix.toml", "\xEF\xBB\xBF"
                       "format = 1\r\n");
  add("loop", std::string("oracle toy:command=true\n") + loop);
  EXPECT_THAT(complaint(), HasSubstr("can run a program"));
  add("loop", std::string("expect 0: result 1\n") + loop);
  EXPECT_THAT(complaint(), HasSubstr("loop.rvl:2:"));
}

} // namespace
} // namespace ravel::harness::testing

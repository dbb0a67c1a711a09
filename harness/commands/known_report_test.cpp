// `ravel known report`, on the toy and on the shipped list.

#include "harness/commands/commands_testing.h"
#include "harness/commands/known_replay.h"
#include "oracles/registry/registry.h"
#include "oracles/triage/known_file.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace ravel::harness::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

constexpr std::string_view crash = "oracles = ['toy']\nkinds = ['crash']\nblame = 'lower'\nreproducer = 'case.rvl'\n";

class KnownReport : public CommandTest {
protected:
  static void know(std::string_view keys) {
    ASSERT_TRUE(make_folders("lists"));
    write("lists/case.rvl", std::string(switching) + "oracle toy:bug=crash\n");
    write("lists/known.toml",
          fmt::format("format = 2\n[[issue]]\nid = 'toy-lower-switch'\nsummary = 'It cannot <b>lower</b> a `switch`.'\n"
                      "versions = 'Toy 1 and 2'\nupstream = 'https://example.org/issues/a_1'\n"
                      "about.evidence = 'The output, read'\n{}",
                      keys));
  }

  static Printed report(Words more = {}, const std::string& id = "toy-lower-switch") {
    more.insert(more.begin(), {"known", "report", id, "--no-known", "--known", "lists/known.toml"});
    return ravel(more);
  }

  static std::string written(const Path& folder = "ravel-issue") { return read_file(folder / "report.md").value(); }
};

TEST_F(KnownReport, WritesAFindingsFolderWithTheRecordAsText) {
  know(crash);
  const Printed printed = report({"--out", "out", "--json"});
  ASSERT_EQ(printed.status, Exit::Success) << printed.errors;
  EXPECT_EQ(printed.json()["known_issue"], "toy-lower-switch");
  EXPECT_THAT(written("out"),
              AllOf(HasSubstr("It cannot \\<b\\>lower\\</b\\> a `switch`."), HasSubstr("- Seen on: Toy 1 and 2\n"),
                    HasSubstr("- Evidence: The output, read\n"), HasSubstr("<https://example.org/issues/a_1>"),
                    HasSubstr("This is on Toy 2."), HasSubstr("toy text")));
  EXPECT_EQ(ravel({"check", "out", "--no-known"}).status, Exit::FailedCheck);
  EXPECT_THAT(report({"--out", "out"}).errors, HasSubstr("is not an empty folder"));
}

TEST_F(KnownReport, TriesOnlyTheBuildThatIsNamedAndSaysWhatItTried) {
  know(crash);
  build("fixed", "none");
  const Printed printed = report({"--llvm", "fixed"});
  EXPECT_EQ(printed.status, Exit::NothingDecided);
  EXPECT_THAT(printed.errors, AllOf(HasSubstr("case.rvl on Toy 1 gives pass"), Not(HasSubstr("on Toy 2")),
                                    HasSubstr("Its record names Toy 1 and 2"), HasSubstr("--llvm BINDIR")));
  EXPECT_FALSE(std::filesystem::exists("ravel-issue"));
}

TEST_F(KnownReport, DoesNotTakeAnotherFailureForTheIssue) {
  know(std::string(crash) + "message = 'cannot select'\n");
  const Printed printed = report();
  EXPECT_EQ(printed.status, Exit::NothingDecided);
  EXPECT_THAT(printed.errors, HasSubstr("which was not shown to be this issue"));
}

TEST_F(KnownReport, DoesNotLeadWithASourceThatPasses) {
  know(std::string(crash) + "about.source = 'source.rvl'\n");
  write("lists/source.rvl", std::string(switching) + "oracle toy\n");
  ASSERT_EQ(report().status, Exit::Success);
  EXPECT_THAT(written(), AllOf(HasSubstr("did not show there: source.rvl on Toy 2 gives pass"),
                               Not(HasSubstr("ordinary source"))));
}

TEST_F(KnownReport, ReplaysTheFileOfARecordWithNoSymptom) {
  know("about.file = 'case.rvl'\nsymptom = []\n");
  ASSERT_EQ(report().status, Exit::Success);
  EXPECT_THAT(written(), AllOf(HasSubstr("toy text"), HasSubstr("any failure of its file")));

  build("fixed", "none");
  EXPECT_EQ(report({"--out", "passes", "--llvm", "fixed"}).status, Exit::NothingDecided);
  EXPECT_THAT(written("passes"), AllOf(HasSubstr("from the record alone"), HasSubstr("case.rvl on Toy 1 gives pass"),
                                       HasSubstr("switch %x")));
}

TEST_F(KnownReport, QuotesNoFileFromOutsideTheListsFolder) {
  write("private.ll", "a secret");
  know("symptom = []\n");
  std::filesystem::create_symlink("../private.ll", "lists/link.ll");
  const std::string whole_path = std::filesystem::absolute("private.ll");
  for (const std::string& path : std::vector<std::string>{"../private.ll", whole_path, "link.ll", "", "absent.ll"}) {
    know(fmt::format("about.file = '{}'\nsymptom = []\n", path));
    const Printed printed = report();
    EXPECT_EQ(printed.status, Exit::BadInput) << path;
    EXPECT_THAT(printed.errors, HasSubstr("must name a file within the list's folder")) << path;
  }
  EXPECT_FALSE(std::filesystem::exists("ravel-issue"));
}

TEST_F(KnownReport, WritesARecordWithNoFileAsItIs) {
  know("symptom = []\n");
  ASSERT_EQ(report().status, Exit::Success);
  EXPECT_THAT(written(), AllOf(HasSubstr("The output, read"), HasSubstr("from the record alone")));
}

TEST_F(KnownReport, NamesTheIdsThatAreNearAnUnknownOne) {
  know(crash);
  const Printed misspelt = report({}, "toy-lower-swich");
  EXPECT_EQ(misspelt.status, Exit::BadInput);
  EXPECT_THAT(misspelt.errors, HasSubstr("the nearest are toy-lower-switch"));
  EXPECT_THAT(report({}, "zebra").errors, AllOf(HasSubstr("no known issue is called"), Not(HasSubstr("nearest"))));
  EXPECT_THAT(ravel({"known", "report"}).errors, HasSubstr("takes the id of one issue"));
}

class ShippedReports : public CommandTest {
protected:
  bool has_fetched(std::initializer_list<const char*> names) const {
    return std::ranges::all_of(names, [&](const char* name) { return exists(root / ".targets" / name); });
  }

  const Path root = std::filesystem::current_path();
  const Path list = root / "corpus/known-issues.toml";
  const triage::KnownList shipped = triage::read_known_list(list).value();
  const std::vector<oracles::OracleInfo> registry = oracles::registered_oracles();
};

TEST_F(ShippedReports, EachFileThatARecordNamesIsThere) {
  for (const triage::KnownIssue& issue : shipped.issues)
    for (const char* key : {"source", "file"})
      EXPECT_TRUE(!issue.about.contains(key) || exists(list.parent_path() / issue.about.at(key))) << issue.id;
}

TEST_F(ShippedReports, OneLeadsWithSourceOnTheNewestBuild) {
  if (!has_fetched({"glslang", "spirv-tools-latest"}) || find_oracle(registry, "spirv-opt").value()->summary.empty())
    GTEST_SKIP() << "needs SPIRV-Tools, and scripts/get glslang spirv-tools-latest";
  const Printed printed = ravel({"known", "report", "spirv-opt-unroll-last-check", "--out", "out"}, registry);
  ASSERT_EQ(printed.status, Exit::Success) << printed.errors;
  EXPECT_THAT(printed.output, HasSubstr("--spirv-tools"));
  EXPECT_THAT(read_file("out/report.md").value(), HasSubstr("while (n++ < 2)"));
  EXPECT_EQ(read_file("out/source.comp").value(),
            read_file(root / "corpus/sources/spirv-opt-unroll-last-check.comp").value());
  EXPECT_THAT(read_file("out/as-found.md").value(), HasSubstr("repro.spvasm"));
}

TEST_F(ShippedReports, EachSourceFailsOnTheNewestBuildThatHasItsIssue) {
  // Several sources show their issues only on the newest release.
  if (!has_fetched({"glslang", "llvm-23", "mesa-latest", "radv", "spirv-tools-latest", "swiftshader"}))
    GTEST_SKIP() << "needs the builds that scripts/test fetches";
  for (const char* oracle : {"amdgpu", "spirv-opt", "vulkan"})
    if (find_oracle(registry, oracle).value()->summary.empty())
      GTEST_SKIP() << "needs a Ravel that was built with the oracle " << oracle;

  Pool pool(registry, {.jobs = 2});
  size_t shown = 0;
  for (const triage::KnownIssue& issue : shipped.issues) {
    const IssueFiles files = files_of(issue, list).value();
    if (files.source.empty())
      continue;
    // A later release may fix the issue.
    const std::optional<Failure> failure = replay_issue(pool, issue, files, OracleOptions()).value().failure;
    if (!failure)
      continue;
    const auto source = replay_source(pool, issue, files.source, failure->selection);
    EXPECT_TRUE(source) << issue.id << ": " << source.error().why;
    ++shown;
  }
  EXPECT_GT(shown, 0U);
  fmt::print("{} sources were checked\n", shown);
}

} // namespace
} // namespace ravel::harness::testing

// Findings that are tried from source, on toys and on a real driver.

#include "harness/commands/commands_testing.h"
#include "oracles/registry/registry.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// The toy behind a front end. The oracle's setting `front` says what becomes of the toy's bug.
class SourceToy final : public oracles::Oracle {
public:
  explicit SourceToy(const oracles::Tools& tools) : toy_(tools) {}
  std::string version() const override { return "Toy 2 with its front end"; }
  oracles::Release release() const override { return toy_.release(); }

  oracles::OrOutcome<oracles::Plan> plan(const oracles::Request& request) override {
    RAVEL_LET(plan, toy_.plan(request));
    if (request.settings.at("command") == "another-pass")
      plan.stages.back().name = "parse";
    plan.reproducer = [](const oracles::Circumstances&) {
      return oracles::Reproducer{.file_name = "repro.src",
                                 .text = "a <b> program\n",
                                 .command = "toycc repro.src",
                                 .attachments = {{"host.src", "a host\n"}}};
    };
    return std::move(plan);
  }

private:
  Toy toy_;
};

class FromSource : public CommandTest {
protected:
  /// Reduces a crash of the toy, which is tried from source with this check. Returns the finding's record of that
  /// trial.
  static Json reduce(const ir::OracleChoice& check) {
    static ir::OracleChoice chosen;
    chosen = check;
    std::vector<oracles::OracleInfo> registry = toy_registry();
    oracles::OracleInfo source = registry[0];
    source.name = "source";
    source.open = [](const oracles::Tools& tools) -> Result<std::unique_ptr<oracles::Oracle>> {
      return std::make_unique<SourceToy>(tools);
    };
    registry[0].from_source = [](const ir::Settings&) { return std::vector{chosen}; };
    registry.push_back(std::move(source));

    std::filesystem::remove_all("found");
    write("a.rvl", switching);
    const Printed reduced =
        ravel({"reduce", "a.rvl", "--oracle", "toy:bug=crash", "--no-known", "--out", "found", "--json"}, registry);
    EXPECT_EQ(reduced.status, Exit::Success) << reduced.errors;
    return reduced.json()["from_source"];
  }

  static std::string text(const Path& file) { return read_file(file).value_or(""); }
};

TEST_F(FromSource, TheReportAndThePageLeadWithTheSource) {
  const Json tried = reduce({"source", {{"bug", "crash"}}});
  EXPECT_EQ(tried["result"], "shows");
  EXPECT_EQ(tried["reproducer"], "repro.src");
  EXPECT_THAT(text("found/report.md"), HasSubstr("It shows from ordinary source"));
  EXPECT_THAT(text("found/report.md"), HasSubstr("toycc repro.src"));
  EXPECT_THAT(text("found/as-found.md"), HasSubstr("toyc repro.toy"));
  EXPECT_THAT(text("found/source.rvl"), HasSubstr("oracle source"));
  EXPECT_EQ(text("found/host.src"), "a host\n");

  const Path home = Path("run/findings") / Json::parse(text("found/finding.json"))["id"].get<std::string>();
  ASSERT_TRUE(make_folders(home.parent_path()));
  std::filesystem::rename("found", home);
  ravel({"report", "run", "--out", "page", "--no-known"});
  const std::string page = text("page/index.html");
  EXPECT_LT(page.find("a &#60;b&#62; program"), page.find("Reduced case"));
  EXPECT_LT(page.find("a host"), page.find("Reduced case"));
}

TEST_F(FromSource, AnotherFailureDoesNotCount) {
  for (const ir::Settings& settings : {ir::Settings{{"bug", "none"}}, ir::Settings{{"bug", "garble"}},
                                       ir::Settings{{"bug", "crash"}, {"command", "another-pass"}}}) {
    EXPECT_EQ(reduce({"source", settings})["result"], "does not show") << settings.at("bug");
    EXPECT_THAT(text("found/report.md"), HasSubstr("It was tried from source, and did not show"));
    EXPECT_THAT(text("found/report.md"), Not(HasSubstr("toycc")));
  }
}

TEST_F(FromSource, SaysWhyItCouldNotBeTried) {
  EXPECT_EQ(reduce({"absent"}), (Json{{"result", "not tried"}, {"why", "the oracle absent cannot run: install it"}}));
  EXPECT_THAT(text("found/report.md"), HasSubstr("It could not be tried from source"));
  EXPECT_EQ(reduce({"source", {{"bug", "unsure"}}})["result"], "not tried");
}

class RealSource : public FromSource {
protected:
  Path shipped_ = std::filesystem::absolute("corpus/regressions/vulkan-read-after-divergent-loop.rvl");
};

TEST_F(RealSource, ShowsABugOfSwiftShader) {
  const std::vector<oracles::OracleInfo> registry = oracles::registered_oracles();
  if (ravel({"check", shipped_, "--oracle", "glsl:device=swiftshader"}, registry).status != Exit::FailedCheck)
    GTEST_SKIP() << "needs glslang, and a SwiftShader with this bug";
  const Printed reduced =
      ravel({"reduce", shipped_, "--oracle", "vulkan:device=swiftshader", "--no-known", "--out", "found", "--json"},
            registry);
  EXPECT_THAT(reduced.json()["from_source"].value("why", ""), HasSubstr("the cure value-from-loop removes both"));
  EXPECT_THAT(text("found/report.md"), HasSubstr("```glsl\n"));
  const Json replayed = ravel({"check", "found/repro.comp", "--no-known", "--json"}, registry).json()["results"][0];
  EXPECT_EQ(replayed["verdict"], "fail");
  EXPECT_EQ(replayed["blame"], "driver");
}

} // namespace
} // namespace ravel::harness::testing

// The examples of docs/own-tools.md, and what a user's chain of commands can do wrong.

#include "harness/commands/commands_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Words = std::vector<std::string>;

class OwnTools : public CommandTest {
protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (real({"oracles", "--oracle", "spirv-opt", "--oracle", "llvm-cfg"}).status != Exit::Success)
      GTEST_SKIP() << "needs LLVM and SPIRV-Tools";
    std::filesystem::copy(source_ / "examples", ".", std::filesystem::copy_options::recursive);
    std::filesystem::copy(source_ / "corpus/conformance/ops/wrapping-i32.rvl", "case.rvl");
  }

  static void program(const Path& path, const std::string& script) {
    write(path, "#!/bin/sh\n" + script + '\n');
    permissions(path, std::filesystem::perms::owner_all);
  }

  /// The example translator, with a script as its first tool.
  static void translator(const std::string& script) {
    program("dis", "[ \"$1\" = --version ] && exec echo 1.2\n" + script);
    std::string text = read_file("translator/round-trip.toml").value();
    constexpr std::string_view project = "project = \"SPIRV-Tools\"";
    write("own.toml", text.replace(text.find(project), project.size(),
                                   "project = \"Mine\"\nprogram = \"./dis\"\nunsupported_statuses = [9]"));
  }

  /// Checks a case with a tool that runs these shell lines only on a module with a subtraction, which the simplest case
  /// lacks.
  static Printed check_with(const std::string& lines) {
    translator("spirv-dis \"$@\"\ngrep -q OpISub \"$3\" || exit 0\n" + lines);
    return real({"check", "case.rvl", "--target", "own.toml"});
  }

  static Json campaign(const std::string& file, const std::string& blocks = "8", const std::string& seed = "1") {
    const Printed run =
        real({"fuzz", "--target", file, "--seed", seed, "--count", "30", "--blocks", blocks, "--out", "run"});
    EXPECT_EQ(run.status, Exit::Success) << run.errors;
    return Json::parse(read_file("run/summary.json").value());
  }

private:
  Path source_ = std::filesystem::current_path();
};

TEST_F(OwnTools, TheExampleTranslatorPasses) {
  const Json oracles = campaign("translator/round-trip.toml")["oracles"];
  EXPECT_EQ(oracles.size(), 1);
  EXPECT_EQ(oracles["round-trip"]["pass"], 30);
}

TEST_F(OwnTools, TheExampleRunnerPassesAndAWrongOneIsCaught) {
  EXPECT_EQ(campaign("runner/jit.toml")["oracles"]["jit"]["pass"], 30);
  program("wrong", "sed -i 's/= sub /= add /' \"$1\"\nexec runner/run-kernel \"$@\"");
  write("wrong", replace_all(read_file("wrong").value(), "runner/", std::filesystem::absolute("runner/").string()));
  const Printed reduced =
      real({"reduce", "case.rvl", "--target", "runner/jit.toml", "--tool", "run-kernel=wrong", "--out", "found"});
  EXPECT_EQ(reduced.status, Exit::Success) << reduced.errors;
  EXPECT_THAT(reduced.output, HasSubstr("--tool run-kernel=/"));
  const std::string report = read_file("found/report.md").value();
  EXPECT_THAT(report, StartsWith("# lli: wrong code"));
  EXPECT_THAT(report, HasSubstr("It fails while the bug is there"));
  EXPECT_THAT(report, Not(HasSubstr("define i32 @main")));
  EXPECT_THAT(report, HasSubstr("\n< "));
  EXPECT_EQ(real({"check", "found/repro.ll", "--target", "runner/jit.toml"}).status, Exit::Success);
}

#ifdef RAVEL_EXAMPLE_PLUGIN
TEST_F(OwnTools, TheExamplePluginsWrongPassTakesTheBlame) {
  std::filesystem::copy(RAVEL_EXAMPLE_PLUGIN, "plugin/libmy_passes.so");
  const Json findings = campaign("plugin/plugin.toml", "24", "2")["findings"];
  size_t shown = 0;
  for (const Json& finding : findings) {
    if (finding["known"])
      continue;

    const std::string report = read_file(Path("run/findings") / finding["id"].get<std::string>() / "report.md").value();
    EXPECT_THAT(report, StartsWith("# my-passes: wrong code from fold-phis"));
    EXPECT_THAT(report, HasSubstr("-load-pass-plugin=./libmy_passes.so"));
    // Not every report has this, since a run of `lli` cannot show poison.
    shown += report.contains("It fails while the bug is there") ? 1 : 0;
  }
  EXPECT_GT(shown, 0);

  write("plugin/libmy_passes.so", "no library");
  const Printed damaged = real({"check", "case.rvl", "--target", "plugin/plugin.toml"});
  EXPECT_EQ(damaged.status, Exit::NothingDecided);
  EXPECT_THAT(damaged.errors + damaged.output, HasSubstr("cannot load"));
}
#endif

TEST_F(OwnTools, WrongCodeAfterAFormThatNothingJudgesNamesBothTools) {
  translator(R"(spirv-dis "$@" && sed -i s/OpISub/OpIAdd/ "$3")");
  ASSERT_EQ(real({"reduce", "case.rvl", "--target", "own.toml", "--out", "found"}).status, Exit::Success);
  const std::string report = read_file("found/report.md").value();
  EXPECT_THAT(report, StartsWith("# Mine or SPIRV-Tools: wrong code on input"));
  EXPECT_THAT(report, HasSubstr("any of spirv-dis, spirv-as"));
  EXPECT_THAT(report, Not(HasSubstr(std::filesystem::current_path().string())));
  EXPECT_THAT(read_file("found/stage-2-spirv-dis.spvasm").value_or(""), HasSubstr("OpIAdd"));

  // The finding remembers the file, but only the user may name it.
  EXPECT_THAT(real({"check", "found"}).errors, HasSubstr("name yours with --target"));
  EXPECT_EQ(real({"check", "found", "--target", "runner/jit.toml"}).status, Exit::BadInput);
  EXPECT_EQ(real({"emit", "case.rvl", "--as", "bytecode", "--target", "own.toml"}).status, Exit::Success);
  EXPECT_EQ(real({"check", "found", "--target", "own.toml"}).status, Exit::FailedCheck);
  write("config.toml", "target = [\"own.toml\"]\n");
  EXPECT_EQ(real({"check", "found/repro.spvasm", "--config", "config.toml"}).status, Exit::FailedCheck);
}

TEST_F(OwnTools, EachWayToEndGetsItsVerdict) {
  EXPECT_THAT(check_with("kill -SEGV $$").output, HasSubstr("fail (crash) in spirv-dis: Segmentation fault"));
  EXPECT_THAT(check_with("echo nonsense > \"$3\"").output, HasSubstr("fail (invalid-output)"));
  EXPECT_THAT(check_with("sh -c 'kill -SEGV $$'; exit $?").output,
              HasSubstr("fail (crash) in spirv-dis: Segmentation fault"));
  EXPECT_THAT(check_with("exit 9").output, HasSubstr("skipped"));
  EXPECT_THAT(check_with("rm \"$3\"").output, HasSubstr("undecided: spirv-dis wrote nothing"));
}

TEST_F(OwnTools, AMistypedCommandIsNoFinding) {
  translator("echo 'error: no such option' >&2; exit 1");
  const Printed always = real({"fuzz", "--target", "own.toml", "--count", "2", "--out", "run"});
  EXPECT_NE(always.status, Exit::Success);
  EXPECT_THAT(always.errors, HasSubstr("does not pass even the simplest case: error: no such option"));

  translator("spirv-dis \"$@\"\n! grep -q 'Version: 1.4' \"$3\"");
  EXPECT_THAT(real({"check", "case.rvl", "--target", "own.toml", "--oracle", "round-trip:spirv=1.4"}).output,
              HasSubstr("undecided: with these settings"));
}

TEST_F(OwnTools, ConformanceTakesEveryRouteAndAnEditIsAnotherBuild) {
  const Words fuzz{"fuzz", "--target", "translator/round-trip.toml", "--seed", "1", "--count", "1", "--out", "run"};
  ASSERT_EQ(real(fuzz).status, Exit::Success);
  write("translator/round-trip.toml",
        read_file("translator/round-trip.toml").value() +
            "[[route]]\nname = \"other\"\njudge = \"crashes\"\nstep = [{ command = [\"spirv-dis\"] }]\n");
  EXPECT_EQ(real(fuzz).status, Exit::BadInput);
  EXPECT_THAT(real({"conform", "--target", "translator/round-trip.toml", "--list"}).output,
              HasSubstr("@round-trip:route=other"));
}

TEST_F(OwnTools, AToolIsNamedOnceAndMustExist) {
  const auto said = [](const std::string& tool) { return real({"oracles", "--llvm", ".", "--tool", tool}).errors; };
  EXPECT_THAT(said("nagga=x"), HasSubstr("no tool is called 'nagga'; there are llvm,"));
  EXPECT_THAT(said("naga"), HasSubstr("--tool takes NAME=PATH"));
  EXPECT_THAT(said("naga=x"), HasSubstr("x: no such file"));
  EXPECT_THAT(said("llvm=."), HasSubstr("named twice"));
}

} // namespace
} // namespace ravel::harness::testing

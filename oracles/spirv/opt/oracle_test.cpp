#include "fuzzers/structured/declared.h"
#include "oracles/activity.h"
#include "oracles/cured_check.h"
#include "oracles/reproducing/script.h"
#include "oracles/spirv/opt/passes.h"
#include "oracles/spirv/tools/spirv_testing.h"
#include "support/files.h"

#include <gmock/gmock.h>

namespace ravel::oracles {

OracleInfo spirv_opt_oracle();

namespace {

using spirv::testing::replacing;
using ::testing::HasSubstr;
using testing::must;

class SpirvOpt : public ::testing::Test {
protected:
  Request request(Settings settings) const {
    return testing::request(info, ir::testing::parse(spirv::testing::counting_loop), std::move(settings));
  }
  Request file_request(std::string text, Settings settings = {}) const {
    return {Input::from_bytes(Format::SpirvText, std::move(text), "x.spvasm"),
            with_fallbacks(std::move(settings), info.settings)};
  }
  std::string emitted_text() const { return must(must(make_plan(*oracle, plain)).reproducer({})).text; }

  OracleInfo info = spirv_opt_oracle();
  std::unique_ptr<Oracle> oracle = must(info.open({}));
  Request plain = request({});
};

TEST_F(SpirvOpt, PresetsPassOnGeneratedCases) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Settings given{{"passes", seed % 2 == 0 ? "O" : "Os"}};
    EXPECT_EQ(check(*oracle, spirv::testing::drawn_request(info, *oracle, seed, given)), pass()) << "seed " << seed;
  }
}

TEST_F(SpirvOpt, ACureThatAddsPreheadersKeepsTheModuleValidAndRight) {
  const Edit add_preheaders = find_cure(info, "one-block-preheader")->edit.before;
  const Settings settings = with_fallbacks({{"passes", "strip-debug"}, {"input", "declared"}}, info.settings);
  const ir::Limits limits = oracle->limits(settings);
  int changed = 0;
  for (uint64_t seed = 0; seed < 3000 && changed < 20; ++seed) {
    Choices choices(seed);
    Request edited =
        testing::request(info, fuzzers::generate_declared_case(choices, {.limits = limits, .blocks = 16}), settings);
    const auto module = run_until(must(make_plan(*oracle, edited)), edited.input, "spirv");
    if (!module || !add_preheaders(**module) || !check(*oracle, edited).passed())
      continue;
    ++changed;
    EXPECT_EQ(add_preheaders(*add_preheaders(**module)), nullptr) << "seed " << seed;
    edited.edits = {{"strip-debug", add_preheaders}};
    EXPECT_EQ(check(*oracle, edited), pass()) << "seed " << seed;
  }
  EXPECT_EQ(changed, 20);
}

TEST_F(SpirvOpt, EveryDrawnPassExists) {
  Choices choices(1);
  for (int n = 0; n < 200; ++n) {
    const auto admitted = oracle->admit(request(oracle->draw(choices, {})));
    ASSERT_TRUE(admitted) << admitted.error().message;
  }
  EXPECT_THAT(oracle->admit(request({{"passes", "ccp,polish"}})).error().message, HasSubstr("'polish'"));
  EXPECT_EQ(spirv::pass_flag("loop-unroll-partial<2>"), "--loop-unroll-partial=2");
  EXPECT_EQ(spirv::pass_flag("--ccp"), "--ccp");
  EXPECT_EQ(spirv::pass_flag("Os"), "-Os");
}

TEST_F(SpirvOpt, EditsOfOnePassRunInTheirOrderAndAreUndoneInReverse) {
  std::string order;
  const auto note = [&](char letter) {
    return [&order, letter](const Artifact& /*module*/) {
      order += letter;
      return ArtifactPtr();
    };
  };
  Request edited = request({{"passes", "ccp"}});
  edited.edits = {{"ccp", note('a'), note('A')}, {"ccp", note('b'), note('B')}};
  EXPECT_EQ(check(*oracle, edited), pass());
  EXPECT_EQ(order, "abBA");
}

TEST_F(SpirvOpt, BlamesThePassWithAPlantedFault) {
  const Request passes = request({{"passes", "cfg-cleanup,ccp,merge-blocks"}});
  const std::tuple<const char*, const char*, Kind> faults[] = {
      {"OpISub", "OpShiftRightLogical", Kind::WrongResult},
      {"OpISub", "OpIMul", Kind::Hang},
      {"OpConstant %uint 3", "OpUndef %uint", Kind::Poison},
      {"OpLoopMerge", ";", Kind::InvalidOutput},
      {"OpISub", "OpFSub", Kind::InvalidOutput},
  };
  EXPECT_EQ(check(*oracle, passes), pass());
  for (const auto& [from, to, kind] : faults) {
    const Outcome outcome = testing::check_with_fault(*oracle, passes, "ccp", replacing(from, to));
    EXPECT_TRUE(outcome.failed() && outcome.kind == kind && outcome.blame == "ccp") << to << ": " << outcome;
  }
}

TEST_F(SpirvOpt, NarrowsAPresetToItsFirstWrongPass) {
  // A build whose -O is three passes, of which the second is wrong.
  const TemporaryFolder folder = must(TemporaryFolder::create());
  const auto program = [&](const char* name, std::string_view script) {
    ASSERT_TRUE(write_file(folder.path() / name, fmt::format("#!/bin/sh\n{}\n", script)));
    std::filesystem::permissions(folder.path() / name, std::filesystem::perms::owner_all);
  };
  const auto wrong = replacing("OpISub", "OpShiftRightLogical")(
      must(run_until(must(make_plan(*oracle, plain)), plain.input, "spirv")));
  ASSERT_TRUE(write_file(folder.path() / "wrong.spv", wrong->bytes()));
  program("spirv-val", R"([ "$1" = --version ] && echo 'SPIRV-Tools v2099.1' || cat >/dev/null)");
  // Like the real one, it prints warnings on its standard output.
  program("spirv-opt", R"sh(for output; do :; done
echo 'warning: a function was not inlined'
case "$*" in
--help) printf '\n  -O\n\t\tfirst\n\t\tsecond=4\n\t\tthird\n  -Os\n\t\tother\n' ;;
*' -O '* | *--second=4*) cat >/dev/null; cp "$(dirname "$0")/wrong.spv" "$output" ;;
*) cat >"$output" ;;
esac)sh");

  const auto mock = must(info.open({.paths = {{"spirv-tools", folder.path()}}}));
  EXPECT_EQ(mock->version(), "SPIRV-Tools 2099.1");
  const Outcome outcome = check(*mock, plain);
  EXPECT_TRUE(outcome.kind == Kind::WrongResult && outcome.blame == "second" && outcome.exact_blame) << outcome;
}

TEST_F(SpirvOpt, AnOutputThatCannotBeWrittenIsNoBugOfTheOptimizer) {
  const TemporaryFolder folder = must(TemporaryFolder::create());
  const auto program = [&](const char* name, std::string_view script) {
    ASSERT_TRUE(write_file(folder.path() / name, fmt::format("#!/bin/sh\n{}\n", script)));
    std::filesystem::permissions(folder.path() / name, std::filesystem::perms::owner_all);
  };
  program("spirv-val", "echo 'SPIRV-Tools v2099.1'");
  for (const char* script :
       {R"(for output; do :; done; : >"$output")", "echo 'error: could not write to file' >&2; exit 1"}) {
    program("spirv-opt", script);
    EXPECT_EQ(check(*must(info.open({.paths = {{"spirv-tools", folder.path()}}})), plain).verdict, Verdict::Undecided)
        << script;
  }
}

TEST_F(SpirvOpt, TheRunningPassIsOnRecordForACrash) {
  static ActivityRecord record;
  publish_activity_to(&record);
  const std::vector<std::string> flags{"--ccp", "--scalar-replacement=7"};
  ASSERT_TRUE(spirv::Toolchain().optimize(spirv::testing::assemble(emitted_text()), flags, "spv1.3"));
  EXPECT_STREQ(record.name.data(), "scalar-replacement");
}

TEST_F(SpirvOpt, RunsAUsersCommand) {
  const auto run = [&](const char* command) { return check(*oracle, request({{"command", command}})); };
  EXPECT_EQ(run(R"(cp "$1" "$2")"), pass());
  EXPECT_EQ(run("cat"), pass());
  EXPECT_EQ(run("head -c 100").kind, Kind::InvalidOutput);
  EXPECT_EQ(run("exit 3").kind, Kind::Crash);
  EXPECT_EQ(run("exit 3").blame, "command");
  EXPECT_EQ(run("true").verdict, Verdict::Undecided);
  EXPECT_EQ(run("no-such-optimizer").verdict, Verdict::Undecided);
}

TEST_F(SpirvOpt, JudgesAUsersModuleAgainstItself) {
  const Request file = file_request(emitted_text(), {{"passes", "ccp"}});
  EXPECT_TRUE(oracle->admit(file));
  EXPECT_TRUE(check(*oracle, file).passed());
  const Outcome outcome = testing::check_with_fault(*oracle, file, "ccp", replacing("OpISub", "OpShiftRightLogical"));
  EXPECT_TRUE(outcome.failed() && outcome.blame == "ccp") << outcome;

  const Request library = file_request("OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450");
  EXPECT_EQ(check(*oracle, library).verdict, Verdict::Undecided);
  EXPECT_THAT(oracle->admit(file_request("OpCapability Linkage\nOpMemoryModel Logical GLSL450")).error().message,
              HasSubstr("x.spvasm: this oracle takes only valid modules"));
}

TEST_F(SpirvOpt, TheReproducerRuns) {
  if (!run_command({{"spirv-opt", "--version"}}))
    GTEST_SKIP() << "spirv-opt is not in PATH";
  for (const Settings& settings : {Settings{{"passes", "ccp,O"}}, Settings{{"command", R"(spirv-opt -O "$1" -o "$2")"}},
                                   Settings{{"command", "spirv-opt -O - -o -"}}}) {
    const Request shown = request(settings);
    const Reproducer reproducer = must(must(make_plan(*oracle, shown)).reproducer({}));
    const std::string before_amber = reproducer.command.substr(0, reproducer.command.rfind(" &&\n"));
    const CommandRun run = run_beside(reproducer, before_amber + " && cat repro.amber").value();
    const std::string& script = run.output;
    EXPECT_FALSE(run.failed) << script;
    EXPECT_THAT(script, HasSubstr("OpLoopMerge"));
    EXPECT_THAT(script, ::testing::Not(HasSubstr("OpFunctionCall")));
    EXPECT_THAT(script, HasSubstr("EXPECT output IDX 0 EQ"));
  }
}

TEST_F(SpirvOpt, RefusesACommandThatCannotWork) {
  EXPECT_TRUE(oracle->admit(request({{"command", "cat"}})));
  EXPECT_THAT(oracle->admit(request({{"command", "exit 1"}})).error().message, HasSubstr("even on an empty shader"));
}

} // namespace
} // namespace ravel::oracles

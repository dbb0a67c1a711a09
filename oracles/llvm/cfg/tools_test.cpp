// The oracle on a user's folder of tools.

#include "fuzzers/generators/generate.h"
#include "oracles/llvm/cfg/oracle.h"
#include "oracles/llvm/toolchain/tools_testing.h"
#include "oracles/oracle_testing.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using llvm_ir::testing::WrappedTools;
using ::testing::HasSubstr;
using testing::must;
using ::testing::Not;

const OracleInfo info = llvm_cfg_oracle();

std::unique_ptr<Oracle> open(const std::string& folder) { return must(info.open({.paths = {{"llvm", folder}}})); }

Request counting(const std::string& passes) {
  return testing::request(info, ir::testing::parse(R"(
    input 5
    func @main -> i32 {
    ^entry:
      %id: i32 = input 0
      %step: i32 = const 1234
      %sum: i32 = add %id, %step
      emit %sum
      return %sum
    })"),
                          passes.empty() ? Settings() : Settings{{"passes", passes}});
}

Request regression(const std::string& name) {
  const ir::Case subject = must(ir::parse_case(must(read_file(fmt::format("corpus/regressions/{}.rvl", name)))));
  return testing::request(info, subject, subject.oracle->settings);
}

TEST(LlvmCfgTools, DrawAndJudgeAsTheLinkedLibraryDoes) {
  const auto linked = open("");
  const auto tools = open(RAVEL_LLVM_TOOLS);
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Choices choices(seed);
    Choices same(seed);
    const Settings settings = draw_choices(choices, linked->draw(choices, {}), *linked, info.settings);
    ASSERT_EQ(draw_choices(same, tools->draw(same, {}), *tools, info.settings), settings);
    const Request request = testing::request(
        info, fuzzers::generate_case(choices, {.limits = linked->limits(settings), .blocks = 10}), settings);
    const Outcome expected = check(*linked, request);
    const Outcome outcome = check(*tools, request);
    EXPECT_EQ(std::tie(outcome.verdict, outcome.kind, outcome.blame, outcome.message),
              std::tie(expected.verdict, expected.kind, expected.blame, expected.message))
        << seed;
  }
}

TEST(LlvmCfgTools, BlameKnownBugsAsTheLinkedLibraryDoes) {
  const WrappedTools silent(RAVEL_LLVM_TOOLS, {{"opt", R"(exec "$tool" "$@" 2>/dev/null)"}});
  const WrappedTools merging(RAVEL_LLVM_TOOLS, {{"opt", R"(exec "$tool" "$@" 2>&1)"}});
  for (const char* name : {"llvm-fix-irreducible-stale-loops-kept", "llvm-fix-irreducible-dead-entry-cycle",
                           "llvm-fix-irreducible-latch-phi", "llvm-structurizecfg-hoist"}) {
    const Outcome expected = check(*open(""), regression(name));
    const Outcome outcome = check(*open(RAVEL_LLVM_TOOLS), regression(name));
    EXPECT_EQ(std::tie(outcome.verdict, outcome.blame, outcome.message),
              std::tie(expected.verdict, expected.blame, expected.message))
        << name;
    for (const WrappedTools* wrapped : {&silent, &merging})
      EXPECT_EQ(check(*open(wrapped->folder()), regression(name)).verdict, expected.verdict) << name;
  }
}

TEST(LlvmCfgTools, StartOneProcessForAllOfACasesPasses) {
  const WrappedTools wrapped(RAVEL_LLVM_TOOLS, {});
  const auto oracle = open(wrapped.folder());
  const Request request = counting("sroa,licm,lower-switch,fix-irreducible,unify-loop-exits,structurizecfg,gvn,adce");
  EXPECT_EQ(check(*oracle, request), pass());
  const size_t before = wrapped.runs("opt");
  EXPECT_EQ(check(*oracle, request), pass());
  EXPECT_EQ(wrapped.runs("opt") - before, 1U);
}

TEST(LlvmCfgTools, BlameThePassThatAWrapperBreaks) {
  const auto outcome = [](std::string_view deed) {
    const WrappedTools broken(RAVEL_LLVM_TOOLS, {{"opt", WrappedTools::when("*gvn,*verify*", deed)}});
    const Outcome found = check(*open(broken.folder()), counting("sroa,lower-switch,gvn,adce,sink"));
    return fmt::format("{} {} in {}", name(found.verdict), name(found.kind), found.blame);
  };
  EXPECT_EQ(outcome(R"("$tool" "$@" | sed 's/, 1234/, 12/')"), "fail wrong-result in gvn");
  EXPECT_EQ(outcome("kill -SEGV $$"), "fail crash in gvn");
}

TEST(LlvmCfgTools, VerifyWithinAnItemOfManyPasses) {
  Request request = regression("llvm-fix-irreducible-dead-entry-phi");
  request.settings["passes"] = "cgscc(function(lower-switch,fix-irreducible,simplifycfg))";
  EXPECT_EQ(check(*open(RAVEL_LLVM_TOOLS), request).verdict, check(*open(""), request).verdict);
}

TEST(LlvmCfgTools, KeepACrashThatDoesNotRepeat) {
  const WrappedTools flaky(
      RAVEL_LLVM_TOOLS,
      {{"opt",
        WrappedTools::when("*gvn,*verify*", R"([ -e "$0.seen" ] || { : >"$0.seen"; kill -SEGV $$; }; "$tool" "$@")")}});
  EXPECT_TRUE(check(*open(flaky.folder()), counting("sroa,gvn,sink")).failed());
}

TEST(LlvmCfgTools, HaveAPassThatCrashesOnEverything) {
  for (const char* deed : {"kill -SEGV $$", "echo 'LLVM ERROR: oops' >&2; false", "sh -c 'kill -ABRT $$'"}) {
    const WrappedTools broken(RAVEL_LLVM_TOOLS, {{"opt", WrappedTools::when("*gvn*", deed)}});
    const Outcome outcome = check(*open(broken.folder()), counting("sroa,gvn,sink"));
    EXPECT_TRUE(outcome.failed()) << deed;
    EXPECT_EQ(outcome.blame, "gvn") << deed;
  }
}

TEST(LlvmCfgTools, LeaveOutWhatTheBuildLacks) {
  const WrappedTools lacking(RAVEL_LLVM_TOOLS, {{"opt", WrappedTools::when("*mergereturn*|*gvn-sink*|*amdgcn*",
                                                                           "echo 'unknown to me' >&2; false")}});
  const auto oracle = open(lacking.folder());
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Choices choices(seed);
    const Settings settings = draw_choices(choices, oracle->draw(choices, {}), *oracle, info.settings);
    EXPECT_THAT(settings.at("passes"), Not(::testing::ContainsRegex("mergereturn|gvn-sink")));
    EXPECT_EQ(settings.at("target"), "none");
  }
  EXPECT_EQ(check(*oracle, counting("")), pass());
  EXPECT_THAT(oracle->offers("passes", "sroa,mergereturn").error().message,
              HasSubstr("cannot run 'mergereturn': unknown to me"));
  EXPECT_EQ(check(*oracle, counting("sroa,mergereturn")).verdict, Verdict::Skipped);
}

TEST(LlvmCfgTools, AreMissingIfTheyOnlyPrintTheirVersion) {
  const WrappedTools broken(RAVEL_LLVM_TOOLS, {{"opt", WrappedTools::when("*passes*", "kill -ILL $$")}});
  EXPECT_THAT(info.open({.paths = {{"llvm", broken.folder()}}}).error().message, HasSubstr("Illegal instruction"));
}

} // namespace
} // namespace ravel::oracles

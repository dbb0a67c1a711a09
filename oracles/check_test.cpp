#include "oracles/oracle_testing.h"

#include <gtest/gtest.h>

namespace ravel::oracles {
namespace {

// The artifact is a word. It is right as long as it says "good".

Outcome judge_word(const Artifact& artifact) {
  if (artifact.bytes() == "strange")
    return undecided("a strange word");
  return artifact.bytes() == "good" ? pass() : fail(Kind::WrongResult, artifact.bytes());
}

Plan sound_plan() {
  const auto keep = [](ArtifactPtr word) -> OrOutcome<ArtifactPtr> { return word; };
  return {{{"emit", Owner::Ravel, keep, {}, judge_word},
           {"first", Owner::Target, keep, {}, judge_word},
           {"second", Owner::Target, keep}},
          {"run", Owner::Ravel, judge_word}};
}

testing::Fault say(const char* word) {
  return [word](ArtifactPtr) { return make_artifact(Format::LlvmText, word); };
}

Outcome run(const Plan& plan) { return run_plan(plan, Input::from_bytes(Format::LlvmText, "good", "word")); }

TEST(RunPlan, BlamesTheFirstStageThatIsWrong) {
  EXPECT_EQ(run(sound_plan()), pass());
  for (const auto& [stage, verdict] :
       {std::pair("emit", Verdict::Internal), {"first", Verdict::Fail}, {"second", Verdict::Fail}}) {
    Plan plan = sound_plan();
    testing::plant(plan, stage, say("bad"));
    EXPECT_EQ(run(plan).verdict, verdict);
    EXPECT_EQ(run(plan).blame, stage);
  }
}

TEST(RunPlan, BlamesADriverOnlyWhenItsInputIsKnownToBeRight) {
  Plan plan = sound_plan();
  plan.execution = {"driver", Owner::Target, [](const Artifact&) { return fail(Kind::Hang, "stuck"); }};
  EXPECT_EQ(run(plan).blame, "driver");
  testing::plant(plan, "emit", say("strange"));
  EXPECT_EQ(run(plan).verdict, Verdict::Undecided);
}

TEST(RunPlan, NarrowsAStageToAPassOrSaysThatItCannot) {
  Plan plan = sound_plan();
  testing::plant(plan, "second", say("bad"));
  plan.stages[2].narrow = [](ArtifactPtr input, Outcome outcome) {
    outcome.blame = "a pass that was given " + input->bytes();
    return std::optional(outcome);
  };
  EXPECT_EQ(run(plan).blame, "a pass that was given good");
  plan.stages[2].narrow = [](ArtifactPtr, const Outcome&) { return std::optional<Outcome>(); };
  EXPECT_EQ(run(plan).blame, "second");
  EXPECT_FALSE(run(plan).exact_blame);
}

TEST(Settings, AMistakeIsNamedWithTheValidOnes) {
  const std::vector<SettingSpec> specs{{.name = "opt", .values = {"0", "2"}, .fallback = "2"}};
  EXPECT_EQ(validate({"o", {{"otp", "2"}}}, specs).error().message, "oracle 'o' has no setting 'otp'; it has opt");
  EXPECT_EQ(validate({"o", {{"opt", "9"}}}, specs).error().message,
            "'9' is not a value of o's setting 'opt'; use one of 0, 2");
  EXPECT_EQ(list_items("a, loop(b,c),d<e,f>"), (std::vector<std::string>{"a", "loop(b,c)", "d<e,f>"}));
}

TEST(ToolFailure, IsNoCrashIfTheToolWasKilled) {
  EXPECT_EQ(tool_failure(run_command({{"sh", "-c", "kill -KILL $$"}}).value()).verdict, Verdict::Undecided);
  EXPECT_EQ(tool_failure(run_command({{"sh", "-c", "sh -c 'kill -KILL $$'; exit"}}).value()).verdict,
            Verdict::Undecided);
  EXPECT_EQ(tool_failure(run_command({{"sh", "-c", "kill -SEGV $$"}}).value()).verdict, Verdict::Fail);
}

TEST(ToolFailure, IsNoCrashIfTheToolNeverStarted) {
  EXPECT_EQ(tool_failure(run_command({{"sh", "-c", "/no/such/opt"}}).value()).verdict, Verdict::Undecided);
  EXPECT_EQ(tool_failure(run_command({{"sh", "-c", "exit 2"}}).value()).verdict, Verdict::Fail);
}

} // namespace
} // namespace ravel::oracles

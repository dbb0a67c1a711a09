#include "fuzzers/targets/runtime/differential.h"
#include "fuzzers/targets/runtime/feedback.h"
#include "fuzzers/targets/runtime/robustness.h"
#include "ir/case_testing.h"
#include "ir/print.h"
#include "support/features.h"

#include <gtest/gtest.h>

#include <csignal>
#include <set>

namespace ravel::fuzzers {
namespace {

using namespace oracles;

/// A compiler of one pass, which does as it is told.
Differential target_that(std::function<void()> in_pass, Outcome verdict = pass()) {
  class Planted final : public Oracle {
  public:
    explicit Planted(Plan plan) : plan_(std::move(plan)) {}
    std::string version() const override { return "1"; }
    OrOutcome<Plan> plan(const Request&) override { return plan_; }

  private:
    Plan plan_;
  };
  const auto transform = [in_pass = std::move(in_pass)](ArtifactPtr input) -> OrOutcome<ArtifactPtr> {
    in_pass();
    return input;
  };
  const Plan plan{{{"fold", Owner::Target, transform}},
                  {"run", Owner::Ravel, [verdict = std::move(verdict)](const Artifact&) { return verdict; }}};
  const auto open = [plan](const Tools&) -> Result<std::unique_ptr<Oracle>> { return std::make_unique<Planted>(plan); };
  return Differential({{.name = "planted", .open = open}}, true);
}

TEST(Differential, KeepsOnlyWhatPasses) {
  EXPECT_TRUE(target_that([] {}).fuzz("any bytes"));
  EXPECT_FALSE(target_that([] {}, undecided("no idea")).fuzz("any bytes"));
}

TEST(DifferentialDeathTest, AFailureLeadsWithItsSymptomAndPrintsTheCase) {
  EXPECT_DEATH(target_that([] {}, fail(Kind::WrongResult, "1 is not 2")).fuzz("any bytes"),
               "^ASSERTION FAILED: \\[planted\\] wrong code in fold\n.*1 is not 2.*oracle planted.*func @main");
}

TEST(DifferentialDeathTest, ACrashPrintsThePassAndTheCase) {
  EXPECT_DEATH(target_that([] { std::raise(SIGSEGV); }).fuzz("any bytes"), "kind: crash\nblame: fold.*func @main");
}

TEST(DifferentialDeathTest, AnExitBecomesASignal) {
  EXPECT_EXIT(target_that([] { std::exit(1); }).fuzz("any bytes"), ::testing::KilledBySignal(SIGILL),
              "ASSERTION FAILED: \\[planted\\] crash in fold\n");
}

TEST(Feedback, TellsGraphsApartAndNotTheirNumbers) {
  const auto features = [](std::string_view target, int number) {
    static std::set<uint64_t> noted;
    feature_sink = [](uint64_t feature) { noted.insert(feature); };
    note_request({Input::from_case(ir::testing::parse(fmt::format(R"(func @main -> i32 {{
^a:
  %no: i1 = const 0
  %x: i32 = const {}
  br ^b
^b:
  cond_br %no, {}, ^c
^c:
  return %x
}})",
                                                                  number, target)))
                      .value()});
    return std::exchange(noted, {});
  };
  EXPECT_EQ(features("^b", 1), features("^b", 2));
  EXPECT_NE(features("^b", 1), features("^c", 1));
}

TEST(Robustness, DamagedInputsAreSurvived) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Choices choices(seed);
    std::string text = print(generate_case(choices, {.blocks = 6}));
    std::string bytecode = decode_bytecode(text.substr(text.size() / 2));
    for (std::string* bytes : {&text, &bytecode})
      (*bytes)[choices.below(bytes->size())] = choices.pick(std::string_view("01%^\n"));
    EXPECT_NO_THROW(exercise_case_parser(text));
    EXPECT_NO_THROW(exercise_bytecode(bytecode));
    EXPECT_NO_THROW(exercise_spirv_reader("\x03\x02\x23\x07" + bytecode));
  }
}

} // namespace
} // namespace ravel::fuzzers

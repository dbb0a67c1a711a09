// Generated cases on real targets. These have real bugs, so a case may fail, but only if the classifier proves that a
// shipped known issue is the cause. The cases run in workers, since a known issue may be a crash or a hang.

#include "harness/campaign/case_source.h"
#include "harness/campaign/opened.h"
#include "harness/findings/examiner.h"
#include "ir/print.h"
#include "oracles/oracle_testing.h"
#include "oracles/registry/registry.h"
#include "oracles/triage/known_file.h"

#include <gmock/gmock.h>

namespace ravel::harness {
namespace {

using oracles::testing::must;

struct Sample {
  std::string name;
  ir::OracleChoice choice;
  uint64_t cases = 0;
  /// A case may be undecided only if the reason starts with these words. Left out, each case must be decided.
  std::optional<std::string> may_be_undecided;
};

std::ostream& operator<<(std::ostream& out, const Sample& sample) { return out << sample.name; }

/// The case with an `oracle` line, which makes `ravel check` use the same settings.
std::string replayable_text(const Failure& failure) {
  ir::Case subject = failure.input.parsed_case().value();
  subject.oracle = failure.selection.choice;
  return ir::print(subject);
}

/// Checks small generated cases on one oracle. Unlike a campaign, it does not steer them round the known issues.
class SampleRun {
public:
  explicit SampleRun(Sample sample) : sample_(std::move(sample)) {
    pool_.set_case_maker(
        [](oracles::Oracle& oracle, const oracles::OracleInfo& info, const ir::Settings& given, uint64_t number) {
          return CaseSource{.generator = {.blocks = 12}}.make(oracle, info, given, number);
        });
    const Selection selection{sample_.choice, {.optional_targets = std::filesystem::absolute(".targets")}};
    if (const auto probed = probe(pool_, selection); !probed)
      missing_ = probed.error();
    else
      oracle_ = open_oracles(pool_, {&selection, 1}).present.at(0);
  }

  /// Why the oracle cannot run here, if it cannot.
  const std::optional<oracles::Unavailable>& missing() const { return missing_; }

  /// Checks the cases, and describes each whose outcome the test does not accept.
  std::vector<std::string> unexplained() {
    std::vector<std::string> found;
    for (uint64_t number = 0; number < sample_.cases; ++number) {
      const Failure checked = check(number);
      passes_ += checked.outcome.passed() ? 1 : 0;
      if (!is_explained(checked))
        found.push_back(fmt::format("case {}: {}\n{}", number, ::testing::PrintToString(checked.outcome),
                                    replayable_text(checked)));
    }
    return found;
  }

  uint64_t passes() const { return passes_; }

private:
  Failure check(uint64_t number) {
    const auto ask = [&](Job::Task task) {
      return pool_.run({.task = task, .selection = oracle_.selection, .first = number});
    };
    Failure checked = oracle_.failure({}, ask(Job::Task::Fuzz).outcome);
    if (!checked.outcome.passed()) {
      // A worker that died has not sent its case.
      const Reply generated = ask(Job::Task::Generate);
      checked.input = generated.input.value();
      checked.selection.choice.settings = generated.settings.value();
    }
    return checked;
  }

  bool is_explained(const Failure& checked) {
    const oracles::Outcome& outcome = checked.outcome;
    if (outcome.verdict == oracles::Verdict::Undecided)
      return sample_.may_be_undecided && outcome.message.starts_with(*sample_.may_be_undecided);
    return outcome.passed() || (outcome.failed() && is_known(checked));
  }

  /// Some issues can claim a failure only once it is reduced.
  bool is_known(const Failure& failure) {
    const triage::Classification classified = must(examiner_.classify(failure));
    return classified.known != nullptr ||
           (classified.reduction_may_tell && !must(examiner_.reduce(failure, classified, {})).finding.is_new());
  }

  Sample sample_;
  std::vector<oracles::OracleInfo> registry_ = oracles::registered_oracles();
  Pool pool_{registry_, {}};
  KnownOnBuilds known_{must(triage::read_known_list("corpus/known-issues.toml")).issues};
  Examiner examiner_{pool_, known_};
  std::optional<oracles::Unavailable> missing_;
  Opened oracle_;
  uint64_t passes_ = 0;
};

class GeneratedCases : public ::testing::TestWithParam<Sample> {};

TEST_P(GeneratedCases, PassOrFailByAKnownCause) {
  SampleRun run(GetParam());
  if (const auto& missing = run.missing()) {
    ASSERT_FALSE(missing->broken) << missing->message;
    GTEST_SKIP() << missing->message;
  }
  for (const std::string& description : run.unexplained())
    ADD_FAILURE() << description;
  EXPECT_GT(run.passes(), 0U);
}

// AMDGPU's GlobalISel and gfx950 are left out. LLVM 22 has known issues there that have no cure, and such an issue can
// claim no case but its own reproducer.
const Sample samples[] = {
    {"LlvmCfg", {"llvm-cfg"}, 100},
    {"Gfx942", {"amdgpu", {{"cpu", "gfx942"}, {"isel", "dag"}}}, 12},
    {"Gfx1201", {"amdgpu", {{"cpu", "gfx1201"}, {"isel", "dag"}}}, 12},
    {"SpirvVal", {"spirv-val"}, 600, "the specification leaves"},
    {"SystemDriver", {"vulkan"}, 12},
    {"SwiftShader", {"vulkan", {{"device", "swiftshader"}}}, 12},
    {"NewMesa", {"vulkan", {{"device", "mesa-latest"}}}, 6},
    {"ValidationLayer", {"vulkan", {{"validation", "on"}}}, 8},
};

INSTANTIATE_TEST_SUITE_P(, GeneratedCases, ::testing::ValuesIn(samples), ::testing::PrintToStringParamName());

TEST(GeneratedCasesOnABrokenTarget, AreNotTakenForKnownCauses) {
  // This command takes the empty function that Ravel first tries it on, and crashes on any case.
  const std::string command = R"(ir=$(cat); case "$ir" in *store*) kill -SEGV $$;; esac; echo "$ir")";
  SampleRun run({"Broken", {"llvm-cfg", {{"command", command}}}, 2});
  if (const auto& missing = run.missing()) {
    ASSERT_FALSE(missing->broken) << missing->message;
    GTEST_SKIP() << missing->message;
  }
  EXPECT_THAT(run.unexplained(),
              ::testing::AllOf(::testing::SizeIs(2), ::testing::Each(::testing::HasSubstr("fail crash [command]"))));
}

} // namespace
} // namespace ravel::harness

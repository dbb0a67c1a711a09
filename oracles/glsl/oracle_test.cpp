#include "oracles/glsl/front/glslang.h"
#include "oracles/glsl/oracle.h"
#include "oracles/reproducing/script.h"
#include "oracles/spirv/tools/spirv_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using spirv::testing::replacing;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::must;

/// Each lane reads a word in a loop that it leaves in a round of its own, and stores that word after the loop.
constexpr std::string_view read_after_loop = R"(#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) buffer Results { uint results[]; };
void main() {
  uint lane = gl_LocalInvocationIndex;
  uint rounds = lane;
  uint word;
  do {
    word = words[lane] + 1u;
  } while (rounds-- != 0u);
  results[lane] = word;
}
)";

testing::Fault rewriting(std::string from, std::string to) {
  return [from = std::move(from), to = std::move(to)](ArtifactPtr source) {
    EXPECT_THAT(source->bytes(), HasSubstr(from));
    return make_artifact(Format::Glsl, replace_all(source->bytes(), from, to));
  };
}

class Glsl : public ::testing::Test {
protected:
  void SetUp() override {
    auto opened = info.open(tools);
    if (!opened)
      GTEST_SKIP() << opened.error().message;
    oracle = *std::move(opened);
  }

  Request request(Settings settings = {}) const {
    return testing::request(info, ir::testing::parse(spirv::testing::counting_loop), std::move(settings));
  }
  Request file_request(std::string_view text, Settings settings = {}) const {
    return {Input::from_bytes(Format::Glsl, std::string(text), "x.comp"),
            with_fallbacks(std::move(settings), info.settings)};
  }
  bool has(const Settings& driver) const { return oracle->admit(request(driver)).has_value(); }

  /// The oracle with a glslang that runs this script before the real one. The script finds the source in `$file`.
  std::unique_ptr<Oracle> with_wrapper(std::string_view script, const Tools& others) const {
    const Path wrapper = folder.path() / "glslang";
    EXPECT_TRUE(
        write_file(wrapper, fmt::format("#!/bin/sh\nfor word; do case $word in *.comp) file=$word ;; esac; done\n"
                                        "if [ -n \"$file\" ]; then {}; fi\nexec '{}' \"$@\"\n",
                                        script, must(glsl::Glslang::open(tools))->program().string())));
    std::filesystem::permissions(wrapper, std::filesystem::perms::owner_all);
    return must(info.open(others.with("glslang", wrapper)));
  }

  OracleInfo info = glsl_oracle();
  Tools tools{.optional_targets = std::filesystem::absolute(".targets")};
  std::unique_ptr<Oracle> oracle;
  TemporaryFolder folder = must(TemporaryFolder::create());
};

TEST_F(Glsl, GeneratedCasesPass) {
  // Releases of spirv-opt have known bugs that a generated case may meet.
  const Settings given{{"spirv", "1.3"}, {"lanes", "apart"}, {"passes", "none"}};
  for (uint64_t seed = 0; seed < 8; ++seed)
    EXPECT_EQ(check(*oracle, spirv::testing::drawn_request(info, *oracle, seed, given)), pass()) << seed;
}

TEST_F(Glsl, AWarmGlslangGivesTheOrdinaryModule) {
  const auto glslang = must(glsl::Glslang::open(tools));
  const auto ordinary = [&](const std::string& source) {
    return must(glslang->compile(source, 3, glsl::Author::User));
  };
  const std::string first(read_after_loop);
  const std::string second = replace_all(first, "+ 1u", "* 3u");
  glsl::WarmGlslang warm(glslang->command(3));
  EXPECT_EQ(warm.compile(second), std::nullopt);
  warm.learn(first, ordinary(first));
  if (!warm.compile(first))
    GTEST_SKIP() << "this glslang cannot be paused";
  EXPECT_EQ(warm.compile(first + "nonsense"), std::nullopt);
  EXPECT_EQ(warm.compile(second), ordinary(second));

  glsl::WarmGlslang misled(glslang->command(3));
  misled.learn(first, ordinary(second));
  EXPECT_EQ(misled.compile(first), std::nullopt);
}

TEST_F(Glsl, WrongSourceIsRavelsFault) {
  for (const char* wrong : {"256u * 6u", "nonsense"}) {
    const Outcome outcome = testing::check_with_fault(*oracle, request(), "glsl", rewriting("256u * 3u", wrong));
    EXPECT_TRUE(outcome.verdict == Verdict::Internal && outcome.blame == "glsl") << wrong << ": " << outcome;
  }
}

TEST_F(Glsl, AWrongGlslangIsBlamedOnlyIfAnotherIsRight) {
  const std::string miscompiling = "sed -i 's/256u . 3u/256u * 6u/' \"$file\"";
  const Outcome outcome = check(*with_wrapper(miscompiling, tools), request());
  EXPECT_TRUE(outcome.failed() && outcome.blame == "glslang" && outcome.exact_blame) << outcome;
  EXPECT_THAT(outcome.facts.projects, ElementsAre("glslang"));
  if (!glsl::Glslang::open({}))
    EXPECT_EQ(check(*with_wrapper(miscompiling, {}), request()).verdict, Verdict::Internal);
}

TEST_F(Glsl, ACrashOfGlslangNeedsNoOtherBuild) {
  const Outcome outcome = check(*with_wrapper("kill -SEGV $$", {}), request());
  EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::Crash && outcome.blame == "glslang") << outcome;
}

TEST_F(Glsl, BlamesEachProjectForItsOwnStage) {
  for (const Settings& driver : {Settings(), Settings{{"device", "any"}}}) {
    if (!has(driver))
      continue;
    const Request plain = request(driver);
    EXPECT_EQ(check(*oracle, plain), pass());
    for (const auto& [stage, project] : {std::pair("glslang", "glslang"), {"-O", "SPIRV-Tools"}})
      for (const auto& [to, kind] :
           {std::pair("OpShiftRightLogical", Kind::WrongResult), {"OpFSub", Kind::InvalidOutput}}) {
        const Outcome outcome = testing::check_with_fault(*oracle, plain, stage, replacing("OpISub", to));
        EXPECT_TRUE(outcome.failed() && outcome.kind == kind) << stage << ' ' << to << ": " << outcome;
        EXPECT_THAT(outcome.facts.projects, ElementsAre(project));
      }
  }
}

TEST_F(Glsl, ADriverHasTheLastWord) {
  for (const auto& [driver, blame] :
       {std::pair(Settings{{"device", "any"}}, "driver"), {{{"chip", "gfx1030"}}, "radv"}}) {
    if (!has(driver))
      continue;
    const Request plain = request(driver);
    EXPECT_EQ(check(*oracle, plain), pass());
    EXPECT_NE(oracle->release().project, "SPIRV-Tools");

    // The driver is handed another module than the one that was judged.
    Plan plan = must(make_plan(*oracle, plain));
    const auto fault = replacing("OpISub", "OpShiftRightLogical");
    if (Stage& last = plan.stages.back(); last.name == blame)
      last.transform = [fault, run = last.transform](ArtifactPtr module) { return run(fault(std::move(module))); };
    else
      plan.execution.run = [fault, run = plan.execution.run](const Artifact& module) {
        return run(*fault(spirv::make_module_artifact(module.bytes())));
      };
    const Outcome outcome = run_plan(plan, plain.input);
    EXPECT_TRUE(outcome.failed() && outcome.blame == blame && outcome.facts.projects.empty()) << outcome;
  }
}

TEST_F(Glsl, RefusesADriverThatIsNotThere) {
  EXPECT_FALSE(has({{"device", "abacus"}}));
  EXPECT_FALSE(has({{"chip", "gfx1"}}));
  EXPECT_FALSE(has({{"chip", "gfx1030"}, {"device", "any"}}));
}

TEST_F(Glsl, ChecksAUsersShader) {
  const Request file = file_request(read_after_loop);
  EXPECT_TRUE(oracle->admit(file));
  EXPECT_EQ(check(*oracle, file).verdict, Verdict::Pass);
  const Outcome outcome = testing::check_with_fault(*oracle, file, "-O", replacing("OpIAdd", "OpIMul"));
  EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::WrongResult) << outcome;

  EXPECT_EQ(check(*oracle, file_request(read_after_loop, {{"passes", "none"}})).verdict, Verdict::Undecided);
  EXPECT_EQ(check(*oracle, file_request(replace_all(read_after_loop, "word = words", "lane = words"))).verdict,
            Verdict::Undecided);
  EXPECT_THAT(oracle->admit(file_request(replace_all(read_after_loop, "= lane", "= lain"))).error().message,
              ::testing::StartsWith("x.comp:7: 'lain'"));
}

TEST_F(Glsl, TheReproducerRuns) {
  const Request plain = request();
  const Reproducer reproducer = must(must(make_plan(*oracle, plain)).reproducer({}));
  EXPECT_THAT(reproducer.text, HasSubstr("\nvoid main() {"));
  const std::string before_amber = reproducer.command.substr(0, reproducer.command.rfind(" &&\n"));
  const auto run = run_beside(reproducer, before_amber + " && cat repro.run.amber");
  if (!run)
    GTEST_SKIP() << "SPIRV-Tools' programs are missing";
  EXPECT_FALSE(run->failed) << run->output;
  EXPECT_THAT(run->output, HasSubstr("OpPhi"));
  EXPECT_THAT(run->output, HasSubstr("EXPECT output IDX 0 EQ"));
}

} // namespace
} // namespace ravel::oracles

#include "fuzzers/generators/generate.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/opencl/clang.h"
#include "oracles/opencl/opencl_testing.h"
#include "support/replace.h"

namespace ravel::oracles::testing {
namespace {

using ::testing::HasSubstr;

Fault replacing(const std::string& before, const std::string& after) {
  return [=](const ArtifactPtr& artifact) {
    EXPECT_THAT(artifact->bytes(), HasSubstr(before));
    return make_artifact(artifact->format(), replace_all(artifact->bytes(), before, after));
  };
}

/// A folder of the linked LLVM's tools, whose Clang is a script round the real one, `$clang`.
class WrappedBuild {
public:
  explicit WrappedBuild(std::string_view script) {
    const Path real = llvm_ir::Toolchain().tool_folders().front();
    for (const char* tool : {"opt", "llc"})
      create_symlink(real / tool, folder_.path() / tool);
    const Path clang = folder_.path() / "clang";
    EXPECT_TRUE(write_file(
        clang, fmt::format("#!/bin/sh\nclang={}\n{}\nexec $clang \"$@\"\n", (real / "clang").string(), script)));
    permissions(clang, std::filesystem::perms::owner_all);
  }

  Tools tools() const { return {.paths = {{"llvm", folder_.path()}}}; }

private:
  TemporaryFolder folder_ = must(TemporaryFolder::create());
};

TEST_F(OpenCl, EachLevelPasses) {
  for (const char* text : {"opt=0", "opt=1,cpu=gfx900", "opt=2,cpu=gfx1100,wave=64", "opt=3,cpu=gfx942,std=2.0",
                           "opt=s,cpu=gfx1201", "opt=z,style=nested"}) {
    const Outcome outcome = check(*oracle, looping(text));
    EXPECT_TRUE(outcome.passed()) << text << ": " << outcome;
  }
}

TEST_F(OpenCl, GeneratedCasesPass) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Choices choices(seed);
    const Settings drawn =
        with_fallbacks(draw_choices(choices, oracle->draw(choices, {}), *oracle, info.settings), info.settings);
    const ir::Case subject = fuzzers::generate_case(choices, {.limits = oracle->limits(drawn), .blocks = 5});
    const Outcome outcome = check(*oracle, request(info, subject, drawn));
    EXPECT_TRUE(outcome.passed()) << seed << ": " << outcome;
  }
}

TEST_F(OpenCl, SourceThatClangRejectsIsRavelsFault) {
  const Outcome outcome = check_with_fault(*oracle, looping(), "opencl", replacing(" ^ ", " ^^ "));
  EXPECT_EQ(outcome.verdict, Verdict::Internal) << outcome;
  EXPECT_EQ(outcome.blame, "opencl");
}

TEST_F(OpenCl, WrongSourceIsNeverClangsFault) {
  const Fault fault = replacing(" ^ ", " | ");
  const Outcome alone = check_with_fault(*oracle, looping(), "opencl", fault);
  EXPECT_THAT(alone.verdict, ::testing::AnyOf(Verdict::Internal, Verdict::Undecided)) << alone;
  // The linked LLVM's Clang gives a second reading of the source, beside this build's.
  const WrappedBuild build("");
  const Outcome outcome = check_with_fault(*must(info.open(build.tools())), looping(), "opencl", fault);
  EXPECT_EQ(outcome.verdict, Verdict::Internal) << outcome;
  EXPECT_EQ(outcome.blame, "opencl");
}

TEST_F(OpenCl, AFrontEndIsBlamedIfAnotherReadsTheSourceRightly) {
  const WrappedBuild build(R"(case "$*" in *disable-llvm-passes*) $clang "$@" | sed 's/= xor /= or /'; exit;; esac)");
  const Outcome outcome = check(*must(info.open(build.tools())), looping());
  EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::WrongResult && outcome.exact_blame) << outcome;
  EXPECT_EQ(outcome.blame, "clang");
}

TEST_F(OpenCl, WrongOptimizedIrBlamesTheOptimizer) {
  const Outcome outcome = check_with_fault(*oracle, looping(), "optimized", replacing("= xor ", "= or "));
  EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::WrongResult) << outcome;
  EXPECT_EQ(outcome.blame, "optimized");
}

TEST_F(OpenCl, TheOptimizersBlameIsNarrowedToAPass) {
  // This Clang goes wrong as soon as `sroa` has run.
  const WrappedBuild build(R"(case "$*" in *disable-llvm-passes* | *--version* | *-MM*) ;; *)
    text=$(cat)
    case "$*" in *bisect-limit*)
      echo "$text" | $clang "$@" 2>&1 >/dev/null | grep -iq ': running pass.*sroa' || { echo "$text" | $clang "$@"; exit; };;
    esac
    echo "$text" | sed 's/ ^ / | /' | $clang "$@"; exit;;
  esac)");
  const Outcome outcome = check(*must(info.open(build.tools())), looping());
  EXPECT_TRUE(outcome.failed() && outcome.exact_blame) << outcome;
  EXPECT_EQ(outcome.blame, "sroa");
}

TEST_F(OpenCl, WhatIsJudgedIsTheCodeOfClangsOneCommand) {
  const WrappedBuild build(R"(case "$*" in *' -c '*) sed 's/ ^ / | /' | $clang "$@"; exit;; esac)");
  const auto faulty = must(info.open(build.tools()));
  // llc compiles the same IR rightly, which must neither name a pass nor make an edit look like a cure.
  Request edited = looping("opt=0");
  edited.edits = {{"structurizecfg", [](const Artifact& module) { return llvm_ir::module_artifact(module.bytes()); }}};
  for (const Request& asked : {looping("opt=0"), edited}) {
    const Outcome outcome = check(*faulty, asked);
    EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::WrongResult && !outcome.exact_blame) << outcome;
    EXPECT_EQ(outcome.blame, "amdgpu");
  }
}

TEST_F(OpenCl, ACrashOfTheFrontEndIsClangsFault) {
  const WrappedBuild build(R"(case "$*" in -O3*)
    echo '#pragma clang __debug llvm_fatal_error' | $clang -x cl -fsyntax-only -fno-crash-diagnostics -; exit;; esac)");
  const Outcome outcome = check(*must(info.open(build.tools())), looping("opt=3"));
  EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::Crash) << outcome;
  EXPECT_EQ(outcome.blame, "clang");
  EXPECT_THAT(outcome.message, ::testing::StartsWith("LLVM ERROR:"));
}

TEST_F(OpenCl, AMissingClangIsAbsentAndAFailingOneIsBroken) {
  const WrappedBuild build(R"(case "$*" in *--version*) ;; *) exit 1;; esac)");
  EXPECT_TRUE(info.open(build.tools()).error().broken);
  std::filesystem::remove(Path(build.tools().path("llvm")) / "clang");
  const Unavailable absent = info.open(build.tools()).error();
  EXPECT_FALSE(absent.broken);
  EXPECT_THAT(absent.message, HasSubstr("needs Clang"));
}

TEST_F(OpenCl, AFileIsHeldToItsUnoptimizedIr) {
  const Request asked = file("kernel void k(global uint *a) { a[get_global_id(0)] ^= 6; }", "launch=8,args=random(8)");
  EXPECT_TRUE(oracle->admit(asked));
  EXPECT_TRUE(check(*oracle, asked).passed());
  const Outcome outcome = check_with_fault(*oracle, asked, "optimized", replacing("= xor ", "= or "));
  EXPECT_TRUE(outcome.failed() && outcome.blame == "optimized") << outcome;
  EXPECT_EQ(check(*oracle, file("kernel void k(global uint *a) { uint x; if (x) *a = 1; }")).verdict,
            Verdict::Undecided);
}

TEST_F(OpenCl, ABadFileIsRefusedWithItsPlace) {
  const auto refusal = [&](std::string_view source) {
    const Result<> admitted = oracle->admit(file(source));
    return admitted ? "" : admitted.error().message;
  };
  EXPECT_THAT(refusal("kernel void k(global uint *a) {\n  a[get_local_id(0)] = b;\n}"), HasSubstr("k.cl:2:24: error"));
  EXPECT_THAT(refusal("int f(void) { return 1; }"), HasSubstr("no amdgpu_kernel"));
  const TemporaryFolder folder = must(TemporaryFolder::create());
  ASSERT_TRUE(write_file(folder.path() / "private", "a secret\n"));
  const std::string included = refusal(fmt::format("#include \"{}/private\"\n", folder.path().string()));
  EXPECT_THAT(included, HasSubstr("stands alone"));
  EXPECT_THAT(included, ::testing::Not(HasSubstr("secret")));
}

TEST_F(OpenCl, AFileCannotCrashClangOnPurpose) {
  const Outcome outcome =
      check(*oracle, file("#pragma clang __debug crash\nkernel void k(global uint *a) { *a = 1; }", "launch=1"));
  EXPECT_TRUE(outcome.passed()) << outcome;
}

} // namespace
} // namespace ravel::oracles::testing

// Reports and reproducers of real bugs, as a maintainer gets them.

#include "harness/commands/commands_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>

namespace ravel::harness::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Words = std::vector<std::string>;

class Reproducers : public CommandTest {
protected:
  static bool has(const std::string& oracle, std::string_view version = {}) {
    const Printed listed = real({"oracles", "--oracle", oracle});
    return listed.status == Exit::Success && listed.output.contains(version);
  }

  std::string shipped(const std::string& name) const { return regressions_ / (name + ".rvl"); }

  /// The report of a shipped case, whose finding is left in `found`.
  std::string report(const std::string& name) const {
    std::filesystem::remove_all("found");
    const Printed reduced = real({"reduce", shipped(name), "--no-known", "--out", "found"});
    EXPECT_EQ(reduced.status, Exit::Success) << reduced.errors;
    return read_file("found/report.md").value_or("");
  }

  /// A shipped case's reproducer as `ravel emit` writes it, before it is made leaner.
  std::string emitted(const std::string& name) const {
    return real({"emit", shipped(name), "--as", "reproducer"}).output;
  }

  static Printed check(const std::string& file, std::string_view text) {
    write(file, text);
    return real({"check", file, "--no-known", "--json"});
  }

  /// The oracle, verdict and blame of the only check of a file.
  static std::string replay(const std::string& file, std::string_view text) {
    const Json results = check(file, text).json()["results"];
    if (results.size() != 1)
      return results.dump();
    return fmt::format("{} {} {}", results[0].value("oracle", ""), results[0].value("verdict", ""),
                       results[0].value("blame", ""));
  }

private:
  Path regressions_ = std::filesystem::absolute("corpus/regressions");
};

TEST_F(Reproducers, OfAPassIsOneFunctionWhoseCommandFails) {
  if (!has("llvm-cfg", "LLVM 22."))
    GTEST_SKIP() << "needs the bug in LLVM 22";
  const std::string text = report("llvm-fix-irreducible-latch-value");
  EXPECT_THAT(text, StartsWith("# LLVM: wrong code from fix-irreducible on input with an irreducible cycle"));
  EXPECT_THAT(text, ContainsRegex("## To reproduce.*It fails while the bug is there.*result = 1.*result = 0.*"
                                  "## Expected and actual.*irr.guard.*## Why the input is valid.*several entries.*"
                                  "## Where it passes and fails.*<details>.*ravel 1"));
  EXPECT_THAT(text, Not(ContainsRegex("/usr|/tmp")));

  const std::string file = read_file("found/repro.ll").value();
  EXPECT_THAT(file, StartsWith("; RUN: opt -passes=fix-irreducible"));
  EXPECT_THAT(file, HasSubstr("define i32 @test() {"));
  EXPECT_THAT(file, Not(ContainsRegex("trace|poison")));
  EXPECT_EQ(replay("sent.ll", file), "llvm-cfg fail fix-irreducible");
  EXPECT_EQ(replay("sent.ll", "\xEF\xBB\xBF" + replace_all(file, "\n", "\r\n")), "llvm-cfg fail fix-irreducible");
  EXPECT_EQ(replay("sent.ll", replace_all(file, "passes=fix-irreducible", "passes=sroa")), "llvm-cfg pass ");
}

TEST_F(Reproducers, NameWhereWrongAmdgpuCodeFirstGoesWrong) {
  if (!has("amdgpu", "LLVM 22."))
    GTEST_SKIP() << "needs the bugs in LLVM 22";
  // There is one bug for each kind of evidence.
  const std::pair<const char*, const char*> stories[] = {
      {"amdgpu-or-with-all-ones", "goes wrong at `v_mov_b32_e32 v[0-9]+, s[0-9]+`.*The right code has 0xffffffff.*"
                                  "The MIR before and after si-fold-operands.*\n-[^\n]*V_OR_B32"},
      {"amdgpu-fold-after-divergent-loop", "when the lane runs alone. The wave wrote it for other lanes"},
      {"amdgpu-mask-merged-too-early", "goes wrong at `v_readlane_b32.*which nothing has written.*"
                                       "needs registers or scratch that do not start as zero"}};
  for (const auto& [name, story] : stories) {
    const std::string text = report(name);
    EXPECT_THAT(text, ContainsRegex(story));
    EXPECT_THAT(text, ContainsRegex("It fails while the bug is there.*CHECK-NOT: excluded string found.*\n=> .*"
                                    "against the nearest right one"));
    const std::string file = read_file("found/repro.ll").value();
    EXPECT_THAT(file, Not(HasSubstr("trace")));
    EXPECT_THAT(replay("sent.ll", file), StartsWith("amdgpu fail"));
  }
}

TEST_F(Reproducers, OfTheOptimizerRunsOnItsOwnBuffers) {
  if (!has("spirv-opt", "2023.1"))
    GTEST_SKIP() << "needs the bug in SPIRV-Tools 2023.1";
  EXPECT_THAT(report("spirv-opt-signed-min"),
              StartsWith("# SPIRV-Tools spirv-opt: wrong code from ccp on input with smin\n"));
  const std::string file = read_file("found/repro.spvasm").value();
  EXPECT_THAT(file, ContainsRegex("amber -d .*SMin.*;amber EXPECT output IDX 0 EQ 4294967200\n"));
  EXPECT_THAT(file, Not(HasSubstr("OpFunctionCall")));
  EXPECT_EQ(replay("sent.spvasm", file), "spirv-opt fail ccp");
  EXPECT_EQ(replay("sent.spvasm", replace_all(file, "SMin", "UMin")), "spirv-opt pass ");
}

TEST_F(Reproducers, OfEachOracleReplayFromTheFileAlone) {
  const std::array<std::string, 4> rows[] = {{"llvm-spirv", "LLVM 22.", "llvm-spirv-branch-to-entry", "sent.ll"},
                                             {"llvm-coro", "LLVM 22.", "llvm-sccp-recursive-retcon", "sent.ll"},
                                             {"spirv-val", "2023.1", "spirv-val-consecutive-targets", "sent.spvasm"},
                                             {"vulkan", "22.3", "lavapipe-read-after-divergent-loop", "sent.amber"},
                                             {"iree", "3.14", "iree-fma-fold", "sent.mlir"}};
  for (const auto& [oracle, version, name, file] : rows)
    if (has(oracle, version)) {
      const std::string text = emitted(name);
      EXPECT_THAT(replay(file, text), StartsWith(oracle + " fail"));
      EXPECT_THAT(replay(file, "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")), StartsWith(oracle + " fail"));
    }
}

TEST_F(Reproducers, ThatWereEditedAreNeverTakenForTheirCase) {
  if (!has("llvm-coro") || !has("amdgpu"))
    GTEST_SKIP() << "needs LLVM";
  const Printed native = check("sent.ll", replace_all(emitted("llvm-sccp-recursive-retcon"), "noinline", "cold"));
  EXPECT_EQ(native.status, Exit::BadInput);
  EXPECT_THAT(native.errors, HasSubstr("only as its own reproducer, unedited"));

  const std::string module = emitted("llvm-fix-irreducible-latch-value");
  write("sent.ll", replace_all(module, "define", "defnie"));
  EXPECT_EQ(real({"check", "sent.ll", "--oracle", "amdgpu"}).status, Exit::BadInput);
}

TEST_F(Reproducers, KeepNoCommandOfTheirInput) {
  if (!has("llvm-cfg"))
    GTEST_SKIP() << "needs LLVM";
  write("sent.ll", "; RUN: first\n; CHECK: x\ndefine void @f() {\n  ret void ; RUN: second\n}\n");
  const std::string text = real({"emit", "sent.ll", "--oracle", "llvm-cfg", "--as", "reproducer"}).output;
  EXPECT_THAT(text, Not(ContainsRegex("first|CHECK")));
  EXPECT_THAT(text, ContainsRegex("; END\\..*second"));
}

TEST_F(Reproducers, ForAmberAreUndecidedUnlessTheyHaveOneResult) {
  if (!has("vulkan"))
    GTEST_SKIP() << "needs a Vulkan driver";
  write("a.rvl", switching);
  const std::string script = real({"emit", "a.rvl", "--as", "amber"}).output;
  EXPECT_EQ(replay("sent.amber", script), "vulkan pass ");
  EXPECT_THAT(check("sent.amber", replace_all(script, "EQ 2 1 10", "EQ 2 1 11")).output,
              HasSubstr("the script expects what its shader does not compute"));
  // A second group would write the first one's trace, with its own number.
  write("b.rvl", "ravel 2\nfunc @main -> i32 {\n^a:\n  %group: i32 = group_id 0\n  return %group\n}\n");
  const std::string racing =
      replace_all(real({"emit", "b.rvl", "--as", "amber"}).output, "RUN pipeline 1 1 1", "RUN pipeline 2 1 1");
  EXPECT_THAT(check("sent.amber", racing).output, HasSubstr("two lanes race"));
  EXPECT_THAT(check("sent.amber", "#!amber\nIMAGE picture DIM_2D\n").errors, ContainsRegex("sent.amber:2: .*'IMAGE'"));
}

TEST_F(Reproducers, WithABadNoteAreRefused) {
  if (!has("llvm-cfg"))
    GTEST_SKIP() << "needs LLVM";
  const std::pair<const char*, const char*> notes[] = {
      {";ravel-replay 2 llvm-cfg", "sent.ll:4: the reproducer is in format 2"},
      {";ravel-replay llvm-cfg", "sent.ll:4: expected the version 1"},
      {";ravel-replay 1 llvm-cfg:command=touch made; cat", "is not taken from a file"}};
  for (const auto& [note, complaint] : notes) {
    const Printed checked = check("sent.ll", fmt::format("define void @f() {{\n  ret void\n}}\n{}\n", note));
    EXPECT_EQ(checked.status, Exit::BadInput) << note;
    EXPECT_THAT(checked.errors, HasSubstr(complaint));
  }
  EXPECT_FALSE(std::filesystem::exists("made"));
}

} // namespace
} // namespace ravel::harness::testing

// What the oracle asks of a build, and what it does with chips that it cannot emulate.

#include "ir/oracle_choice.h"
#include "oracles/amdgpu/oracle.h"
#include "oracles/emulator/chip.h"
#include "oracles/llvm/toolchain/tools_testing.h"
#include "oracles/oracle_testing.h"

#include <gmock/gmock.h>

#include <set>

namespace ravel::oracles {
namespace {

using llvm_ir::testing::WrappedTools;
using ::testing::HasSubstr;
using testing::must;

const OracleInfo info = amdgpu_oracle();

std::unique_ptr<Oracle> open(const std::string& folder) { return must(info.open({.paths = {{"llvm", folder}}})); }

Request simplest(std::string_view settings) {
  return testing::request(info, must(ir::parse_case(ir::simplest_case)),
                          must(ir::parse_oracle_choice(fmt::format("amdgpu:{}", settings))).settings);
}

TEST(AmdgpuBuilds, DrawOnlyWhatTheyHave) {
  const WrappedTools lacking(
      RAVEL_LLVM_TOOLS,
      {{"llc", WrappedTools::when("*gfx12*|*-global-isel*", R"(echo "'it' is not a recognized processor" >&2)")},
       {"llvm-link", ""}});
  const auto oracle = open(lacking.folder());
  std::set<std::string> drawn;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Choices choices(seed);
    const Settings settings = draw_choices(choices, oracle->draw(choices, {}), *oracle, info.settings);
    drawn.insert({settings.at("cpu"), settings.at("isel"), settings.at("pipeline")});
  }
  EXPECT_THAT(drawn, ::testing::ElementsAre("backend", "dag", "default", "gfx1030", "gfx1100", "gfx900", "gfx90a",
                                            "gfx942", "gfx950"));
  EXPECT_THAT(oracle->offers("cpu", "gfx1201").error().message, HasSubstr("does not take cpu=gfx1201"));
  EXPECT_EQ(check(*oracle, simplest("cpu=gfx1201")).verdict, Verdict::Skipped);
}

TEST(AmdgpuBuilds, HaveAChipThatTheyCrashOn) {
  const WrappedTools broken(RAVEL_LLVM_TOOLS, {{"llc", WrappedTools::when("*gfx12*", "kill -ABRT $$")}});
  EXPECT_TRUE(check(*open(broken.folder()), simplest("cpu=gfx1200")).failed());
}

TEST(AmdgpuBuilds, AreMissingWithoutAnLlcForTheTarget) {
  for (const std::string& llc :
       {std::string(), WrappedTools::when("*amdgcn*", "echo 'unable to get target' >&2; false")}) {
    const WrappedTools lacking(RAVEL_LLVM_TOOLS, {{"llc", llc}});
    EXPECT_THAT(info.open({.paths = {{"llvm", lacking.folder()}}}).error().message,
                HasSubstr("needs an llc with the AMDGPU target"));
  }
}

TEST(AmdgpuBuilds, AreBrokenIfTheirLlcFailsForAnotherReason) {
  for (const std::string& llc :
       {std::string("kill -SEGV $$"), WrappedTools::when("*amdgcn*", "echo 'error: internal' >&2; false")}) {
    const WrappedTools damaged(RAVEL_LLVM_TOOLS, {{"llc", llc}});
    EXPECT_TRUE(info.open({.paths = {{"llvm", damaged.folder()}}}).error().broken) << llc;
  }
}

TEST(AmdgpuBuilds, CompileAndVerifyAChipThatIsNotEmulated) {
  EXPECT_TRUE(validate({"amdgpu", {{"cpu", "gfx1010"}}}, info.settings));
  EXPECT_FALSE(validate({"amdgpu", {{"cpu", "help"}}}, info.settings));
  for (const char* folder : {"", RAVEL_LLVM_TOOLS}) {
    EXPECT_FALSE(open(folder)->offers("cpu", "gfx9999"));
    const Outcome outcome = check(*open(folder), simplest("cpu=gfx1010"));
    EXPECT_EQ(outcome.verdict, Verdict::Undecided);
    EXPECT_THAT(outcome.message, HasSubstr("its code was not run, since the emulator lacks gfx1010"));
  }
  const WrappedTools broken(
      RAVEL_LLVM_TOOLS,
      {{"llc", WrappedTools::when("*gfx1010*-verify-machineinstrs*", "echo '*** Bad machine code: x' >&2; false")}});
  EXPECT_TRUE(check(*open(broken.folder()), simplest("cpu=gfx1010")).failed());
}

TEST(AmdgpuBuilds, FewRegistersKeepTheScratchDescriptorOffTheStackPointer) {
  const auto oracle = open("");
  const ir::Case subject = ir::testing::parse(R"(
    input 3
    func @main -> i32 {
    ^entry:
      %index: i32 = input 0
      return %index
    })");
  for (const char* chip : {"gfx900", "gfx90a", "gfx1030"})
    for (const std::string pipeline : {"backend", "default"}) {
      // A stack slot that cannot be promoted makes the kernel use its descriptor.
      const Request request =
          testing::request(info, subject, {{"cpu", chip}, {"registers", "few"}, {"pipeline", pipeline}});
      Plan plan = must(make_plan(*oracle, request));
      testing::plant(plan, "llvm", [](const ArtifactPtr& module) {
        std::string text = module->bytes();
        text.insert(text.find("  ret void"),
                    "%slot = alloca i32, addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %slot\n");
        return make_artifact(Format::LlvmText, text);
      });
      const std::string assembly = must(run_until(plan, request.input, "amdgpu"))->text();
      EXPECT_THAT(assembly, HasSubstr("buffer_store_dword")) << chip << ' ' << pipeline;
      EXPECT_THAT(assembly, ::testing::Not(HasSubstr("s[32:35]"))) << chip << ' ' << pipeline;
    }
}

TEST(AmdgpuBuilds, TheNewestPassesOnEveryChip) {
  const auto folder = llvm_ir::testing::newest_tools();
  if (!folder)
    GTEST_SKIP() << "needs scripts/get llvm-23";
  const auto oracle = open(*folder);
  for (const amdgpu::Chip& chip : amdgpu::chips)
    for (const char* rest : {"opt=0,values=slots", "wave=64,pipeline=lto,registers=few"})
      EXPECT_EQ(check(*oracle, simplest(fmt::format("cpu={},{}", chip.name, rest))), pass())
          << chip.name << ' ' << rest;
}

} // namespace
} // namespace ravel::oracles

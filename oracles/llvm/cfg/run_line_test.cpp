#include "oracles/llvm/cfg/run_line.h"

#include <gtest/gtest.h>

namespace ravel::llvm_ir {
namespace {

Result<std::vector<RunLine>> lines_in(std::string_view module) {
  return read_run_lines(module, std::vector<std::string>{"gvn", "licm", "loop-unroll", "lower-switch"});
}

Result<ir::Settings> settings_in(std::string_view module) {
  RAVEL_LET(lines, lines_in(module));
  return lines.empty() ? ir::Settings() : lines[0].settings;
}

TEST(RunLine, GivesThePassesHoweverTheyAreWritten) {
  for (const char* module :
       {"; RUN: opt -S --passes=gvn < %s | FileCheck %s -check-prefix=A\r\n", "; RUN: not opt-22 -p gvn %s",
        "; RUN: opt -passes \"gvn\" -o - %s 2>&1", "; RUN:\topt\t-passes=gvn<%s|FileCheck",
        "; RUN: llc < %s\n; RUN: opt -S \\\r\n; RUN:   -passes=gvn\\\n; RUN: %s > %t"})
    EXPECT_EQ(settings_in(module).value(), (ir::Settings{{"passes", "gvn"}})) << module;
  EXPECT_EQ(settings_in("; RUN: /b/opt -mtriple amdgcn-- '-passes=loop-mssa(licm),loop-unroll<O3;partial>' %s").value(),
            (ir::Settings{{"passes", "loop-mssa(licm),loop-unroll<O3;partial>"}, {"target", "amdgpu"}}));
}

TEST(RunLine, TakesTheOldPassManagersFlags) {
  EXPECT_EQ(settings_in("; RUN: opt < %s -lowerswitch -gvn -verify-dom-info -S").value().at("passes"),
            "lower-switch,gvn");
  EXPECT_EQ(settings_in("; RUN: opt -O2 %s").value().at("passes"), "default<O2>");
}

TEST(RunLine, EachThatDiffersIsTakenWithoutItsOtherFlags) {
  const auto lines = lines_in("; RUN: opt -passes=internalize\n; RUN: opt -passes=gvn -enable-pre=0\n"
                              "; RUN: opt -gvn\n; RUN: opt -licm")
                         .value();
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0].left_out, std::vector<std::string>{"-enable-pre"});
  EXPECT_EQ(lines[1].settings.at("passes"), "licm");
}

TEST(RunLine, IsNeverCutShortOrRunOn) {
  EXPECT_TRUE(settings_in("; RUN: opt -passes=gvn " + std::string(3000, ' ') + "-O2").value().empty());
  EXPECT_TRUE(settings_in("; RUN:\nopt -passes=gvn").value().empty());
}

TEST(RunLine, IsOnlyOneOfOpt) {
  for (const char* module : {"", "; RUN:", "; RUN: llc -passes=gvn", "; opt -passes=gvn"})
    EXPECT_TRUE(settings_in(module).value().empty()) << module;
}

TEST(RunLine, IsRefusedIfItMayNotKeepTheModulesMeaning) {
  EXPECT_EQ(settings_in("; RUN: opt -passes=gvn,internalize").error().message, "it has the pass 'internalize'");
  EXPECT_EQ(settings_in("; RUN: opt -S %s").error().message, "it names no passes");
}

} // namespace
} // namespace ravel::llvm_ir

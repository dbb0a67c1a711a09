#include "oracles/llvm/cfg/run_line.h"

#include <gtest/gtest.h>

namespace ravel::llvm_ir {
namespace {

Result<ir::Settings> settings_in(std::string_view module) {
  return run_line_settings(module, std::vector<std::string>{"gvn", "licm", "loop-unroll"});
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

TEST(RunLine, IsOnlyOneOfOpt) {
  for (const char* module : {"", "; RUN:", "; RUN: llc -passes=gvn", "; opt -passes=gvn"})
    EXPECT_TRUE(settings_in(module).value().empty()) << module;
}

TEST(RunLine, IsRefusedIfItMayNotKeepTheModulesMeaning) {
  EXPECT_EQ(settings_in("; RUN: opt -passes=gvn,internalize").error().message, "it has the pass 'internalize'");
  EXPECT_EQ(settings_in("; RUN: opt -passes=gvn -enable-pre=0").error().message, "it has the flag -enable-pre");
  EXPECT_EQ(settings_in("; RUN: opt -S %s").error().message, "it names no passes");
}

} // namespace
} // namespace ravel::llvm_ir

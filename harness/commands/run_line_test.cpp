#include "harness/commands/run_line.h"

#include <gtest/gtest.h>

namespace ravel::harness {
namespace {

ir::Settings settings_in(std::string_view module) {
  return run_line_choice(module).value_or(ir::OracleChoice()).settings;
}

TEST(RunLine, GivesThePassesAndTheTarget) {
  EXPECT_EQ(settings_in("; RUN: opt -S --passes=gvn < %s | FileCheck %s\r\n"), (ir::Settings{{"passes", "gvn"}}));
  EXPECT_EQ(settings_in("; RUN: llc < %s\n; RUN: /b/opt -mtriple=amdgcn-- '-passes=sroa,loop-unroll<O3;partial>' %s"),
            (ir::Settings{{"passes", "sroa,loop-unroll<O3;partial>"}, {"target", "amdgpu"}}));
  EXPECT_EQ(settings_in("; RUN: not opt -passes=\"loop(licm)\"\r\n"), (ir::Settings{{"passes", "loop(licm)"}}));
}

TEST(RunLine, IsOnlyOneOfOptWithPasses) {
  for (const char* module : {"", "; RUN:", "; RUN: opt -O2 -", "; RUN: llc -passes=x", "; opt -passes=gvn"})
    EXPECT_FALSE(run_line_choice(module)) << module;
}

} // namespace
} // namespace ravel::harness

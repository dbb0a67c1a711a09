#include "oracles/llvm/toolchain/diagnostics.h"
#include "oracles/llvm/toolchain/toolchain.h"

#include <gtest/gtest.h>

namespace ravel::llvm_ir {
namespace {

/// Whether a file is bad input, if a tool prints this about it and fails.
bool is_bad_input(const std::string& errors) {
  Finished finished;
  finished.code = 1;
  finished.errors = errors;
  oracles::Stage stage{.transform = [&](const oracles::ArtifactPtr&) -> oracles::OrOutcome<oracles::ArtifactPtr> {
    return std::unexpected(llvm_tool_failure(finished));
  }};
  take_diagnostics_for_bad_input({&stage, 1});
  const oracles::Outcome outcome = stage.transform(nullptr).error();
  EXPECT_NE(outcome.bad_input, outcome.failed());
  return outcome.bad_input;
}

TEST(Diagnostics, OnlyAnOrdinaryErrorIsBadInput) {
  EXPECT_TRUE(is_bad_input("<unknown>:0: error: seed: unsupported initializer for address space\n"));
  EXPECT_FALSE(is_bad_input("error: unsupported call\nStack dump:\n"));
  EXPECT_FALSE(is_bad_input("LLVM ERROR: Cannot select: t5\n"));
  EXPECT_FALSE(is_bad_input("error: Illegal instruction detected: Operand has incorrect register class.\n"));
  EXPECT_FALSE(is_bad_input("llc: error: llc: <stdin>:3:1: error: expected type\n"));
}

} // namespace
} // namespace ravel::llvm_ir

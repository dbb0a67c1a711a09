#include "oracles/amdgpu/oracle.h"
#include "oracles/oracle_testing.h"

#include <gmock/gmock.h>

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;
using testing::must;

const OracleInfo info = amdgpu_oracle();
const Tools builds[] = {{}, {.paths = {{"llvm", RAVEL_LLVM_TOOLS}}}};

/// A module with an empty kernel, which `text` stands before.
Request beside_kernel(std::string_view text) {
  return {Input::from_bytes(Format::LlvmText, fmt::format("{}\ndefine amdgpu_kernel void @k() {{ ret void }}", text),
                            "k.ll"),
          with_fallbacks({}, info.settings)};
}

constexpr std::string_view shader = "define amdgpu_ps float @s(float %x) { ret float %x }";

TEST(Triple, AFileIsCompiledUnderItsOwn) {
  for (const Tools& tools : builds) {
    const auto oracle = must(info.open(tools));
    const Request request = beside_kernel(fmt::format("target triple = \"amdgcn--amdpal\"\n{}", shader));
    EXPECT_THAT(check(*oracle, request).message, HasSubstr("not run, since Ravel launches only amdhsa kernels"));
    EXPECT_THAT(must(must(make_plan(*oracle, request)).reproducer({})).command, HasSubstr("-mtriple=amdgcn--amdpal"));
    EXPECT_THAT(check(*oracle, beside_kernel(shader)).message, HasSubstr("it compiles and verifies"));
    EXPECT_THAT(oracle->admit(beside_kernel("target triple = \"x86_64-linux-gnu\"")).error().message,
                HasSubstr("k.ll: its triple, x86_64-linux-gnu, is not AMDGPU's"));
  }
}

TEST(Triple, ADiagnosticUnderItIsBadInput) {
  for (const Tools& tools : builds) {
    const Outcome outcome =
        check(*must(info.open(tools)), beside_kernel(fmt::format("target triple = \"amdgcn-amd-amdhsa\"\n{}", shader)));
    EXPECT_TRUE(outcome.bad_input) << outcome;
    EXPECT_EQ(outcome.verdict, Verdict::Undecided);
    EXPECT_THAT(outcome.message, HasSubstr("unsupported non-compute shaders with HSA"));
  }
}

} // namespace
} // namespace ravel::oracles

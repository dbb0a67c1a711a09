// Users' shaders, on made-up inputs.

#include "oracles/glsl/front/shader_testing.h"

namespace ravel::oracles {

OracleInfo vulkan_oracle();

namespace {

using glsl::testing::weighted_mean;
using ::testing::HasSubstr;
using testing::must;

class DispatchedShaders : public glsl::testing::ShaderTest {
protected:
  DispatchedShaders() : ShaderTest(vulkan_oracle()) {}
};

TEST_F(DispatchedShaders, CatchFaults) { expect_faults_caught(); }

TEST_F(DispatchedShaders, SatisfyTheValidationLayer) {
  const Request layered = request(weighted_mean, {{"validation", "on"}});
  if (const auto admitted = oracle->admit(layered); !admitted)
    GTEST_SKIP() << admitted.error().message;
  const Outcome outcome = oracles::check(*oracle, layered);
  EXPECT_TRUE(outcome.passed()) << outcome;
}

TEST_F(DispatchedShaders, MayAppendInAnyOrder) {
  const Request append = request(R"(layout(local_size_x = 8) in; layout(binding = 0) buffer B { uint n, list[]; };
    void main() { list[atomicAdd(n, 1)] = 100 + (gl_LocalInvocationIndex ^ 16); })");
  EXPECT_TRUE(check_changed(append, "OpConstant %uint 16", "OpConstant %uint 21").passed());
  EXPECT_EQ(check_changed(append, "OpConstant %uint 100", "OpConstant %uint 99").message,
            "the result depends on the order of atomics");
}

TEST_F(DispatchedShaders, HaveAScriptWithTheirBindingsThatRavelReads) {
  const Request asked = request(weighted_mean);
  const auto& [from, to] = glsl::testing::faults[0];
  const Outcome failure = check_changed(asked, from, to);
  const std::string script = must(must(make_plan(*oracle, asked)).reproducer({failure})).text;
  for (const char* line :
       {"BIND BUFFER_ARRAY buffer0_ buffer1_ AS storage DESCRIPTOR_SET 0 BINDING 2\n",
        "BIND BUFFER buffer3_ AS uniform DESCRIPTOR_SET 2 BINDING 4\n", "BIND BUFFER buffer4_ AS push_constant\n"})
    EXPECT_THAT(script, HasSubstr(line));
  const Request replay{Input::from_bytes(Format::Amber, script, "repro.amber"), asked.settings};
  EXPECT_TRUE(oracles::check(*oracle, replay).passed());
  EXPECT_EQ(check_changed(replay, from, to).message, failure.message);
}

TEST_F(DispatchedShaders, AreSkippedIfTheyNeedImages) {
  EXPECT_EQ(
      check("layout(binding = 0, r32f) uniform image2D a; void main() { imageStore(a, ivec2(0), vec4(1)); }").verdict,
      Verdict::Skipped);
}

} // namespace
} // namespace ravel::oracles

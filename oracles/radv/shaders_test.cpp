// Users' shaders, on made-up inputs.

#include "oracles/glsl/front/shader_testing.h"
#include "oracles/radv/oracle.h"

namespace ravel::oracles {
namespace {

class EmulatedShaders : public glsl::testing::ShaderTest {
protected:
  EmulatedShaders() : ShaderTest(radv_oracle()) {}
};

TEST_F(EmulatedShaders, CatchFaults) { expect_faults_caught(); }

TEST_F(EmulatedShaders, MayNeedAFewOfManyPushConstants) {
  const Request asked =
      request(R"(layout(binding = 0) buffer B { vec4 v; }; layout(push_constant) uniform P { mat4 m; };
    void main() { v.xy = sin((m * v).xz) + 1; })");
  const Outcome sound = oracles::check(*oracle, asked);
  EXPECT_TRUE(sound.passed()) << sound;
  // The right choice of registers may be among those that are not tried.
  EXPECT_EQ(check_changed(asked, "OpFAdd", "OpFSub").verdict, Verdict::Undecided);
}

} // namespace
} // namespace ravel::oracles

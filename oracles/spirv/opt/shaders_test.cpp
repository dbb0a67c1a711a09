// Users' shaders, on made-up inputs.

#include "oracles/glsl/front/shader_testing.h"
#include "oracles/spirv/opt/oracle.h"

namespace ravel::oracles {
namespace {

using ::testing::HasSubstr;

class OptimizedShaders : public glsl::testing::ShaderTest {
protected:
  OptimizedShaders() : ShaderTest(spirv_opt_oracle()) {}
};

std::string compute(std::string_view body) {
  return fmt::format("layout(local_size_x = 8) in; layout(binding = 0) buffer B {{ uint n; uint words[]; }};\n"
                     "void main() {{ uint i = gl_GlobalInvocationID.x; {} }}",
                     body);
}

TEST_F(OptimizedShaders, CatchFaults) { expect_faults_caught(); }

TEST_F(OptimizedShaders, AreUndecidedIfNoInputHasAnEffect) {
  const std::string guarded = compute("if (n * n == 0x12345671u) words[i] = i;");
  EXPECT_EQ(check(guarded), undecided("the shader changes nothing on any made-up input; give it inputs with buffers= "
                                      "and groups="));
  EXPECT_THAT(check(compute("words[i - 1] = i;")).message, HasSubstr("no made-up input can be run: an access is out"));
  EXPECT_THAT(check(compute("if (n == 0) while (words[0] != 0x5a5a) {}")).message, HasSubstr("changes nothing"));
}

TEST_F(OptimizedShaders, TakeWhatIsGivenAndMakeUpTheRest) {
  const Outcome outcome = check(glsl::testing::weighted_mean, {{"buffers", "2.4:[0.5 1.5 -2.0 0 7],push:[0 3 1.0]"}});
  ASSERT_TRUE(outcome.passed()) << outcome;
  EXPECT_EQ(outcome.facts.coverage.value().blocks_run + 1, outcome.facts.coverage.value().blocks);
  for (const auto& [buffers, complaint] : {std::pair{"x:[1]", "'x' is not BINDING"},
                                           {"[1],0:[2]", "0.0 is given twice"},
                                           {"push:[1],[2]", "needs its binding"},
                                           {"[1.5.2]", "is not an integer"}})
    EXPECT_THAT(oracle->admit(request(compute(""), {{"buffers", buffers}})).error().message, HasSubstr(complaint));
}

TEST_F(OptimizedShaders, NeverFailWhereLanesRace) {
  const std::string racing = compute("words[0] = i + 5;");
  EXPECT_TRUE(check(racing).passed());
  EXPECT_EQ(check_changed(request(racing), "OpIAdd", "OpISub").message, "two lanes race for one word");
  EXPECT_TRUE(check_changed(request(compute("words[0] = n + 5;")), "OpIAdd", "OpISub").failed());
}

TEST_F(OptimizedShaders, MayAskForWhatTheOptimizerLacks) {
  const Outcome reconverging =
      check("#extension GL_EXT_maximal_reconvergence : require\n"
            "layout(binding = 0) buffer B { uint word; }; void main() [[maximally_reconverges]] { word += 1; }");
  EXPECT_TRUE(reconverging.passed() || reconverging.verdict == Verdict::Skipped) << reconverging;
  const Outcome unsized =
      check("#extension GL_EXT_nonuniform_qualifier : require\n"
            "layout(binding = 0) buffer B { uint word; } b[]; void main() { b[b[0].word].word = 1; }",
            {{"passes", "graphics-robust-access"}});
  EXPECT_THAT(unsized.message, HasSubstr("a pass declines the module"));
}

TEST_F(OptimizedShaders, MayLoseAnInputThatWasGiven) {
  const Outcome outcome = check("#pragma shader_stage(fragment)\nlayout(location = 0) in vec4 unused;\n"
                                "layout(location = 0) out vec4 colour; void main() { colour = vec4(2); }",
                                {{"buffers", "in.0:[1.0 2.0 3.0 4.0]"}});
  EXPECT_TRUE(outcome.passed()) << outcome;
}

TEST_F(OptimizedShaders, MayLoadAnyWordOfAFixedBlock) {
  const Request asked = request("layout(binding = 0) buffer B { uint a[1000]; };\n"
                                "void main() { uint spare = a[7]; a[0] = a[1] + 1; }");
  EXPECT_TRUE(check_changed(asked, "%int 7", "%int 700").passed());
}

TEST_F(OptimizedShaders, MayHaveOtherBindings) {
  const char* const source = R"(layout(binding = 0) buffer B { uint word; } b[2];
                                void main() { b[1].word = b[0].word + 1; })";
  EXPECT_THAT(check(source, {{"passes", "descriptor-scalar-replacement"}}).message, HasSubstr("other bindings"));
}

TEST_F(OptimizedShaders, MayBeForVerticesAndFragments) {
  constexpr std::string_view vertex = R"(#pragma shader_stage(vertex)
layout(location = 1) in mat2 turn; layout(location = 4) in vec2 place;
layout(location = 0) out float unset; layout(location = 1) out float depth;
void main() { gl_Position = vec4(turn * place, gl_VertexIndex - 2, 1); depth = place.x + place.y; })";
  constexpr std::string_view fragment = R"(#pragma shader_stage(fragment)
layout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour; layout(binding = 0) uniform sampler2D a;
layout(binding = 1) uniform sampler2D b; layout(binding = 2, r32f) uniform image2D marks;
void main() {
  colour = texture(a, uv * 3.0) + dFdx(uv.x) + textureLod(b, uv, 5.0);
  if (uv.y < 0.5) discard;
  imageStore(marks, ivec2(gl_FragCoord.xy), vec4(uv.x - 7.0));
})";
  const std::tuple<std::string_view, const char*, const char*> rows[] = {{vertex, "OpISub", "OpIAdd"},
                                                                         {vertex, "OpFAdd", "OpFMul"},
                                                                         {fragment, "%float 3\n", "%float 3.01\n"},
                                                                         {fragment, "%float 5\n", "%float 4\n"},
                                                                         {fragment, "OpLoad %11 %a", "OpLoad %11 %b"},
                                                                         {fragment, "OpDPdx", "OpDPdy"},
                                                                         {fragment, "OpKill", "OpReturn"},
                                                                         {fragment, "OpFSub", "OpFAdd"}};
  for (const std::string_view source : {vertex, fragment})
    EXPECT_TRUE(check(source).passed()) << check(source);
  for (const auto& [source, from, to] : rows)
    EXPECT_TRUE(check_changed(request(source), from, to).failed()) << from;
}

} // namespace
} // namespace ravel::oracles

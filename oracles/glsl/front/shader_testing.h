#pragma once

#include "ir/oracle_choice.h"
#include "oracles/glsl/front/glslang.h"
#include "oracles/spirv/tools/spirv_testing.h"
#include "support/text.h"

#include <gmock/gmock.h>

namespace ravel::glsl::testing {

using oracles::testing::must;

/// This shader has sets and bindings with gaps, an array of buffers, a uniform buffer, push constants and a
/// specialization constant. Its sums are inexact, and one branch needs a word that no random input has.
constexpr std::string_view weighted_mean = R"(
layout(local_size_x = 16) in;
layout(constant_id = 3) const uint taps = 3;
layout(set = 0, binding = 2) readonly buffer Sources { float words[]; } sources[2];
layout(set = 2, binding = 1) buffer Results { float results[]; };
layout(set = 2, binding = 4) uniform Weights { vec4 weights; uint mode; };
layout(push_constant) uniform Push { float unused; uint count; float gain; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= count) return;
  float sum = 0;
  for (uint n = 0; n < taps; ++n) sum += weights[n] * sources[1].words[i + n];
  if (mode == 0x51de) sum -= sources[0].words[i];
  results[i] = sum * gain / 3.0;
})";

/// Each is a change to that shader's module: a wrong op behind the rare branch, and a slightly wrong constant.
constexpr std::pair<const char*, const char*> faults[] = {{"OpFSub", "OpFAdd"},
                                                          {"OpConstant %float 3\n", "OpConstant %float 3.01\n"}};

/// Checks GLSL on one oracle.
class ShaderTest : public ::testing::Test {
protected:
  explicit ShaderTest(oracles::OracleInfo tested) : info(std::move(tested)) {}

  void SetUp() override {
    const oracles::Tools tools{.optional_targets = ".targets"};
    auto opened = info.open(tools);
    if (!opened || !Glslang::open(tools))
      GTEST_SKIP() << "needs glslang and " << info.name;
    oracle = *std::move(opened);
  }

  oracles::Request request(std::string_view source, oracles::Settings settings = {}) const {
    return {oracles::Input::from_bytes(oracles::Format::Glsl, "#version 450\n" + std::string(source), "x.comp"),
            oracles::with_fallbacks(std::move(settings), info.settings)};
  }

  oracles::Outcome check(std::string_view source, oracles::Settings settings = {}) const {
    return oracles::check(*oracle, request(source, std::move(settings)));
  }

  /// The target is given the module with the first `from` of its text replaced.
  oracles::Outcome check_changed(const oracles::Request& asked, const char* from, const char* to) const {
    return oracles::testing::check_with_fault(*oracle, asked, "spirv", spirv::testing::replacing(from, to));
  }

  /// Passes `weighted_mean` in full, and catches each of its faults with settings that repeat the failure.
  void expect_faults_caught() const {
    const oracles::Outcome sound = check(weighted_mean);
    ASSERT_TRUE(sound.passed()) << sound;
    EXPECT_EQ(sound.facts.coverage.value().blocks_run, sound.facts.coverage.value().blocks);
    for (const auto& [from, to] : faults) {
      const oracles::Outcome wrong = check_changed(request(weighted_mean), from, to);
      ASSERT_TRUE(wrong.failed() && wrong.kind == oracles::Kind::WrongResult) << wrong;
      const auto settings =
          must(ir::parse_oracle_choice("x:" + first_line(wrong.detail.substr(wrong.detail.find("groups=")))));
      EXPECT_EQ(check_changed(request(weighted_mean, settings.settings), from, to).message, wrong.message);
    }
  }

  oracles::OracleInfo info;
  std::unique_ptr<oracles::Oracle> oracle;
};

} // namespace ravel::glsl::testing

#include "harness/commands/commands_testing.h"
#include "pipeline/spirv/emitter/emit.h"
#include "pipeline/spirv/validator/sketch_testing.h"

#include <gmock/gmock.h>

#include <bit>

namespace ravel::harness::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class Validate : public CommandTest {
protected:
  void SetUp() override {
    CommandTest::SetUp();
    write("valid.spv", binary("m2 1 2 | 2 | ret"));
    write("invalid.spv", binary("m4 1 4 | m3 2 3 | 4 | 4 | ret", /*swapped=*/true));
    write("open.spv", binary("ret | 2 3 | ret | ret"));
    write("cut.spv", binary("ret").substr(0, 100));
  }

  static std::string binary(std::string_view graph, bool swapped = false) {
    std::vector<uint32_t> words = spirv::emit(spirv::testing::sketch(graph)).value();
    for (uint32_t& word : words)
      word = swapped ? std::byteswap(word) : word;
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
  }
};

TEST_F(Validate, TheWorstFileGivesTheStatus) {
  EXPECT_EQ(ravel({"validate", "valid.spv"}).status, Exit::Success);
  EXPECT_EQ(ravel({"validate", "valid.spv", "open.spv"}).status, Exit::NothingDecided);
  EXPECT_EQ(ravel({"validate", "invalid.spv", "open.spv"}).status, Exit::FailedCheck);
  const Printed printed = ravel({"validate", "cut.spv", "absent.spv", "valid.spv"});
  EXPECT_EQ(printed.status, Exit::BadInput);
  EXPECT_EQ(printed.output, "valid.spv: valid\n");
  EXPECT_THAT(printed.errors, StartsWith("cut.spv: truncated"));
  EXPECT_THAT(printed.errors, HasSubstr("absent.spv"));
}

TEST_F(Validate, NamesTheRuleAndDrawsTheEdge) {
  const Json result = ravel({"validate", "invalid.spv", "--json"}).json()["results"][0];
  EXPECT_EQ(result["rule"], "construct-exit");
  EXPECT_THAT(result["edge"]["from"].get<std::string>(), HasSubstr("[main.b2]"));
  EXPECT_THAT(result["edge"]["to"].get<std::string>(), HasSubstr("[main.b4]"));
  const Printed drawn = ravel({"validate", "invalid.spv", "--dot"});
  EXPECT_THAT(drawn.output, StartsWith("digraph"));
  EXPECT_THAT(drawn.output, HasSubstr("[style=solid, color=red"));
  EXPECT_THAT(drawn.errors, StartsWith("invalid.spv: invalid: construct-exit: "));
}

TEST_F(Validate, AnEnvironmentBoundsTheVersion) {
  EXPECT_EQ(ravel({"validate", "valid.spv", "--target-env", "vulkan1.1"}).status, Exit::Success);
  EXPECT_THAT(ravel({"validate", "valid.spv", "--target-env", "vulkan1.0"}).output,
              HasSubstr("the module is SPIR-V 1.3, and vulkan1.0 takes at most 1.0"));
  EXPECT_EQ(ravel({"validate", "valid.spv", "--target-env", "vulcan"}).status, Exit::BadInput);
}

TEST_F(Validate, DrawsAModuleWithNoFunctionThatIsTooNew) {
  // This is the header of SPIR-V 1.6, the capability Linkage, and a memory model.
  const uint32_t words[] = {0x07230203, 0x10600, 0, 1, 0, 0x20011, 5, 0x3000e, 0, 1};
  write("library.spv", {reinterpret_cast<const char*>(words), sizeof words});
  EXPECT_THAT(ravel({"validate", "library.spv", "--dot", "--target-env", "vulkan1.0"}).output, StartsWith("digraph"));
}

TEST_F(Validate, TextIsAssembledForTheEnvironmentAndKeepsItsNames) {
  write("same.spvasm", R"(OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%yes = OpConstantTrue %bool
%f = OpFunction %void None %signature
%top = OpLabel
OpBranchConditional %yes %end %end
%end = OpLabel
OpReturn
OpFunctionEnd)");
  const Printed newest = ravel({"validate", "same.spvasm"});
  if (newest.errors.contains("this build has no SPIRV-Tools"))
    GTEST_SKIP() << newest.errors;
  EXPECT_THAT(newest.output, HasSubstr("distinct-targets: in %f, both targets of %top are %end"));
  EXPECT_EQ(ravel({"validate", "same.spvasm", "--target-env", "spv1.5"}).status, Exit::Success);
  write("bad.spvasm", "OpCapability Shader\nOpNothing\n");
  EXPECT_THAT(ravel({"validate", "bad.spvasm"}).errors, StartsWith("bad.spvasm:2:1: "));
}

} // namespace
} // namespace ravel::harness::testing

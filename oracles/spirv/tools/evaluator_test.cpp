// The evaluator's floats, composites and buffer layouts. These tests are here because they need an assembler.

#include "oracles/spirv/tools/amber.h"
#include "oracles/spirv/tools/spirv_testing.h"
#include "support/replace.h"

#include <gmock/gmock.h>

#include <bit>
#include <regex>
#include <tuple>

namespace ravel::spirv {
namespace {

using oracles::Verdict;
using testing::judge_against;
using testing::must;
using Words = std::vector<uint32_t>;

constexpr std::string_view preamble = R"(; env: spv1.5
OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Float16
OpCapability Float64
OpCapability StorageBuffer8BitAccess
OpCapability StorageBuffer16BitAccess
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %buffer %lane
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %lane BuiltIn WorkgroupId
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %block Block
OpDecorate %bytes ArrayStride 1
OpDecorate %tail ArrayStride 8
OpMemberDecorate %padded 0 Offset 2
OpMemberDecorate %padded 1 Offset 8
OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %block 1 Offset 4
OpMemberDecorate %block 2 Offset 8
OpMemberDecorate %block 3 Offset 16
OpMemberDecorate %block 3 RowMajor
OpMemberDecorate %block 3 MatrixStride 16
OpMemberDecorate %block 4 Offset 48
OpMemberDecorate %block 4 ColMajor
OpMemberDecorate %block 4 MatrixStride 16
OpMemberDecorate %block 5 Offset 80
OpMemberDecorate %block 6 Offset 96
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%u8 = OpTypeInt 8 0
%u16 = OpTypeInt 16 0
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%f16 = OpTypeFloat 16
%f32 = OpTypeFloat 32
%f64 = OpTypeFloat 64
%u8x4 = OpTypeVector %u8 4
%u16x4 = OpTypeVector %u16 4
%u32x2 = OpTypeVector %u32 2
%u32x3 = OpTypeVector %u32 3
%vec2 = OpTypeVector %f32 2
%vec3 = OpTypeVector %f32 3
%mat2 = OpTypeMatrix %vec2 2
%mat3x2 = OpTypeMatrix %vec2 3
%mat2x3 = OpTypeMatrix %vec3 2
%two_u32 = OpTypeStruct %u32 %u32
%two_u64 = OpTypeStruct %u64 %u64
%two_f32 = OpTypeStruct %f32 %f32
%two = OpSpecConstant %u32 2
%four = OpSpecConstantOp %u32 IMul %two %two
%bytes = OpTypeArray %u8 %four
%tail = OpTypeRuntimeArray %u32
%padded = OpTypeStruct %u16 %u32
%plain = OpTypeStruct %u16 %u32
%block = OpTypeStruct %u32 %f32 %bytes %mat2 %mat2 %padded %tail
%to_ids = OpTypePointer Input %u32x3
%to_local = OpTypePointer Function %u32
%lane = OpVariable %to_ids Input
)";

/// A valid shader that stores `%r`, which `body` computes, in word 0. In `body`, a semicolon ends a line, and `f32(2)`
/// is a constant. `%a` is (1, 2), `%b` is (3, 4), and `%m` has those as its columns.
Module shader(std::string_view body, std::string_view decorations = "") {
  std::string rest = fmt::format("%a = OpCompositeConstruct %vec2 f32(1) f32(2);%b = OpCompositeConstruct %vec2 f32(3) "
                                 "f32(4);%m = OpCompositeConstruct %mat2 %a %b;{};%out = OpAccessChain %to_u32 %buffer "
                                 "u32(0);OpStore %out %r;OpReturn;OpFunctionEnd",
                                 body);
  std::string text(preamble);
  text.insert(text.find("OpDecorate"), decorations);
  for (const char* type : {"block", "u8", "u32", "f32", "vec2", "mat2", "padded"})
    text += fmt::format("%to_{0} = OpTypePointer StorageBuffer %{0}\n", type);
  text += "%buffer = OpVariable %to_block StorageBuffer\n";
  static const std::regex constant(R"(([uf]\d+)\((.*?)\))");
  std::smatch match;
  for (int n = 0; std::regex_search(rest, match, constant); ++n) {
    text += fmt::format("%constant{} = OpConstant %{} {}\n", n, match.str(1), match.str(2));
    rest = replace_all(rest, match.str(), fmt::format("%constant{}", n));
  }
  text += "%main = OpFunction %void None %signature\n%entry = OpLabel\n";
  text += "%local = OpVariable %to_local Function\n" + replace_all(rest, ";", "\n");
  const std::string bytes = testing::assemble(text);
  if (const auto complaint = must(Toolchain().validate(bytes, "vulkan1.2")))
    ADD_FAILURE() << complaint->detail;
  return must(Module::read(bytes));
}

/// Word n holds the float n, apart from the words of the bytes and of the padded struct's first member.
Words contents() {
  Words words(31);
  for (size_t n = 0; n < words.size(); ++n)
    words[n] = std::bit_cast<uint32_t>(static_cast<float>(n));
  words[2] = words[20] = 0x04030201;
  return words;
}

Evaluation run(std::string_view body, uint32_t groups = 1) {
  return evaluate(shader(body),
                  {.group_count = {groups, 1, 1}, .other_buffers = contents(), .step_budget = 99, .finds_races = true});
}

/// `%r`, or the 32-bit float `%x` if the body has no `%r`. A `~` follows an inexact value.
std::string result_of(const std::string& body) {
  const bool is_float = !body.contains("%r =");
  const Evaluation evaluation = run(is_float ? body + ";%r = OpBitcast %u32 %x" : body);
  if (const auto& incident = evaluation.stop ? evaluation.stop : evaluation.undefined_use)
    return evaluation.stop ? incident->message : "undefined";
  const Cell word = evaluation.buffers.at({0, 0})[0];
  return (is_float ? fmt::format("{}", std::bit_cast<float>(word.bits)) : fmt::format("{:#x}", word.bits)) +
         (has_any(word.marks, Marks::Inexact) ? "~" : "");
}

void expect_results(std::initializer_list<std::pair<const char*, const char*>> rows) {
  for (const auto& [body, expected] : rows)
    EXPECT_EQ(result_of(body), expected) << body;
}

TEST(EvaluatorFloats, AreMarkedJustWhereImplementationsMayDiffer) {
  expect_results({
      {"%p = OpFMul %f32 f32(1.5) f32(-2.25);%x = OpFSub %f32 %p f32(100)", "-103.375"},
      {"%x = OpFAdd %f32 f32(16777214) f32(1)", "16777215"},
      {"%x = OpFAdd %f32 f32(16777216) f32(1)", "16777216~"},
      {"%h = OpFAdd %f16 f16(2046) f16(1);%x = OpFConvert %f32 %h", "2047"},
      {"%h = OpFAdd %f16 f16(2048) f16(3);%x = OpFConvert %f32 %h", "2052~"},
      {"%d = OpFAdd %f64 f64(0x1p52) f64(1);%w = OpConvertFToU %u64 %d;%r = OpUConvert %u32 %w", "0x1"},
      {"%d = OpFAdd %f64 f64(0x1p60) f64(1);%x = OpFConvert %f32 %d", "1.1529215e+18~"},
      // Each step is exact, but another order would lose the 1.
      {"%z = OpFSub %f32 f32(0x1p30) f32(0x1p30);%x = OpFAdd %f32 %z f32(1)", "1~"},
      {"%z = OpFSub %f32 f32(0x1p30) f32(0x1p30);%n = OpConvertFToS %u32 %z;%y = OpConvertSToF %f32 %n;%x = OpFAdd "
       "%f32 %y f32(1)",
       "1~"},
      {"%x = OpFMul %f32 f32(0x1p-130) f32(0x1p100)", "9.313226e-10~"},
      {"%x = OpFDiv %f32 f32(6) f32(3)", "2~"},
      {"%x = OpFRem %f32 f32(-7) f32(3)", "-1~"},
      {"%x = OpFMod %f32 f32(-7) f32(3)", "2~"},
      {"%x = OpQuantizeToF16 %f32 f32(2049)", "2048~"},
      {"%c = OpFUnordLessThan %bool f32(0x1.8p128) f32(1);%r = OpSelect %u32 %c u32(1) u32(0)", "0x1~"},
      {"%c = OpFOrdNotEqual %bool f32(0x1.8p128) f32(1);%r = OpSelect %u32 %c u32(1) u32(0)", "0x0~"},
      {"%c = OpFOrdGreaterThanEqual %bool f32(-0.0) f32(0);%r = OpSelect %u32 %c u32(1) u32(0)", "0x1"},
      {"%z = OpFMul %f32 f32(-1) f32(0);%r = OpConvertFToS %u32 %z", "0x0"},
      {"%z = OpFMul %f32 f32(-1) f32(0);%w = OpBitcast %u32 %z;%r = OpShiftRightLogical %u32 %w u32(31)", "0x1~"},
      // The error of a quotient changes a comparison or a conversion only if the quotient is close to a boundary.
      {"%q = OpFDiv %f32 f32(7) f32(3);%r = OpConvertFToU %u32 %q", "0x2"},
      {"%q = OpFDiv %f32 f32(6) f32(3);%r = OpConvertFToU %u32 %q", "0x2~"},
      {"%q = OpFDiv %f32 f32(7) f32(3);%c = OpFOrdLessThan %bool %q f32(3);%r = OpSelect %u32 %c u32(1) u32(0)", "0x1"},
      {"%q = OpFDiv %f32 f32(6) f32(3);%w = OpConvertFToU %u32 %q;%r = OpBitwiseAnd %u32 %w u32(0)", "0x0"},
  });
}

TEST(EvaluatorFloats, RelaxedPrecisionPromisesOnlyAHalf) {
  const auto marks_of_sum = [](std::string_view decorations) {
    const Module module = shader("%x = OpFAdd %f32 f32(2048) f32(1);%r = OpConvertFToU %u32 %x", decorations);
    return evaluate(module, {.other_buffers = contents(), .step_budget = 99}).buffers.at({0, 0})[0].marks;
  };
  EXPECT_EQ(marks_of_sum(""), Marks::None);
  EXPECT_EQ(marks_of_sum("OpDecorate %x RelaxedPrecision\n"), Marks::Inexact);
}

TEST(EvaluatorFloats, Convert) {
  expect_results({
      {"%r = OpConvertFToS %u32 f32(-2.75)", "0xfffffffe"},
      {"%r = OpConvertFToS %u32 f32(-0x1p31)", "0x80000000"},
      {"%r = OpConvertFToS %u32 f32(0x1p31)", "undefined"},
      {"%r = OpConvertFToU %u32 f32(-1)", "undefined"},
      {"%u = OpUndef %f32;%x = OpFAdd %f32 %u f32(0.1)", "undefined"},
      {"%x = OpConvertSToF %f32 u8(0x80)", "-128"},
      {"%x = OpConvertUToF %f32 u8(0x80)", "128"},
      {"%x = OpConvertUToF %f32 u64(0x1000000000000001)", "1.1529215e+18~"},
      {"%r = OpExtInst %u32 %glsl PackHalf2x16 %a", "0x40003c00"},
      {"%v = OpExtInst %vec2 %glsl UnpackHalf2x16 u32(0xc1003c00);%x = OpCompositeExtract %f32 %v 1", "-2.5"},
      {"%v = OpCompositeConstruct %vec2 f32(-3) f32(0.25);%r = OpExtInst %u32 %glsl PackSnorm2x16 %v", "0x20008001"},
      {"%v = OpExtInst %vec2 %glsl UnpackSnorm2x16 u32(0x80000000);%x = OpCompositeExtract %f32 %v 1", "-1"},
  });
}

TEST(EvaluatorFloats, RunExtendedInstructions) {
  const std::pair<const char*, const char*> rows[] = {
      {"Round f32(2.75)", "3"},
      {"Round f32(2.5)", "2~"},
      {"RoundEven f32(3.5)", "4"},
      {"Floor f32(-1.25)", "-2"},
      {"Fract f32(-1.25)", "0.75"},
      {"FSign f32(-7)", "-1"},
      {"NMin f32(0x1.8p128) f32(3)", "3~"},
      {"FClamp f32(9) f32(1) f32(2)", "2"},
      {"FClamp f32(9) f32(2) f32(1)", "undefined"},
      {"FMix f32(2) f32(10) f32(0.25)", "4"},
      {"Step f32(2) f32(1)", "0"},
      {"SmoothStep f32(0) f32(4) f32(1)", "0.15625~"},
      {"Fma f32(2) f32(3) f32(4)", "10"},
      {"Ldexp f32(3) u32(0xfffffffe)", "0.75"},
      {"Frexp f32(12) %local;%e = OpLoad %u32 %local;%r = OpCopyObject %u32 %e", "0x4"},
      {"Pow f32(2) f32(5)", "32~"},
      {"Length %b", "5~"},
      {"Determinant %m", "-2"},
  };
  for (const auto& [call, expected] : rows)
    EXPECT_EQ(result_of(fmt::format("%x = OpExtInst %f32 %glsl {}", call)), expected) << call;
  expect_results({
      {"%s = OpExtInst %two_f32 %glsl ModfStruct f32(-2.25);%x = OpCompositeExtract %f32 %s 0", "-0.25"},
      {"%v = OpExtInst %vec2 %glsl Reflect %b %a;%x = OpCompositeExtract %f32 %v 1", "-40"},
      {"%v = OpExtInst %mat2 %glsl MatrixInverse %m;%x = OpCompositeExtract %f32 %v 1 0", "1.5~"},
  });
}

TEST(EvaluatorComposites, MultiplyRegroupAndCarry) {
  expect_results({
      {"%x = OpDot %f32 %a %b", "11"},
      {"%v = OpMatrixTimesVector %vec2 %m %a;%x = OpCompositeExtract %f32 %v 0", "7"},
      {"%v = OpVectorTimesMatrix %vec2 %a %m;%x = OpCompositeExtract %f32 %v 0", "5"},
      {"%v = OpMatrixTimesScalar %mat2 %m f32(3);%x = OpCompositeExtract %f32 %v 1 1", "12"},
      {"%v = OpOuterProduct %mat2 %a %b;%x = OpCompositeExtract %f32 %v 1 0", "4"},
      {"%w = OpCompositeConstruct %mat3x2 %a %b %b;%t = OpTranspose %mat2x3 %w;%v = OpMatrixTimesMatrix %mat2 %w %t;"
       "%x = OpCompositeExtract %f32 %v 0 1",
       "26"},
      {"%v = OpBitcast %u16x4 u64(0x1122334455667788);%h = OpCompositeExtract %u16 %v 2;%r = OpUConvert %u32 %h",
       "0x3344"},
      {"%v = OpCompositeConstruct %u8x4 u8(1) u8(2) u8(3) u8(4);%r = OpBitcast %u32 %v", "0x4030201"},
      {"%s = OpIAddCarry %two_u32 u32(0xffffffff) u32(1);%r = OpCompositeExtract %u32 %s 1", "0x1"},
      {"%s = OpISubBorrow %two_u32 u32(1) u32(1);%r = OpCompositeExtract %u32 %s 1", "0x0"},
      {"%s = OpSMulExtended %two_u32 u32(0xffffffff) u32(5);%r = OpCompositeExtract %u32 %s 1", "0xffffffff"},
      {"%s = OpUMulExtended %two_u64 u64(0xffffffffffffffff) u64(5);%h = OpCompositeExtract %u64 %s 1;"
       "%r = OpUConvert %u32 %h",
       "0x4"},
      {"%v = OpBitcast %u32x2 u64(0xabc00000000);%f = OpBitFieldUExtract %u32x2 %v u32(4) u8(4);"
       "%r = OpCompositeExtract %u32 %f 1",
       "0xb"},
      {"%t = OpTranspose %mat2 %m;%c = OpIsNan %bool f32(1);%s = OpSelect %mat2 %c %m %t;"
       "%x = OpCompositeExtract %f32 %s 0 1",
       "3"},
      {"%r = OpCopyObject %u32 %four", "0x4"},
  });
}

TEST(EvaluatorBuffers, FollowTheDeclaredLayout) {
  expect_results({
      {"%p = OpAccessChain %to_f32 %buffer u32(3) u32(0) u32(1);%x = OpLoad %f32 %p", "8"},
      {"%p = OpAccessChain %to_vec2 %buffer u32(3) u32(1);%v = OpLoad %vec2 %p;%x = OpCompositeExtract %f32 %v 1", "9"},
      {"%p = OpAccessChain %to_mat2 %buffer u32(4);%v = OpLoad %mat2 %p;%x = OpCompositeExtract %f32 %v 1 0", "16"},
      {"%p = OpAccessChain %to_u8 %buffer u32(2) u32(3);%v = OpLoad %u8 %p;%r = OpUConvert %u32 %v", "0x4"},
      {"%p = OpAccessChain %to_u8 %buffer u32(2) u32(4);%v = OpLoad %u8 %p;%r = OpUConvert %u32 %v",
       "an access is out of bounds"},
      {"%p = OpAccessChain %to_padded %buffer u32(5);%v = OpLoad %padded %p;%c = OpCopyLogical %plain %v;"
       "%h = OpCompositeExtract %u16 %c 0;%r = OpUConvert %u32 %h",
       "0x403"},
      {"%r = OpArrayLength %u32 %buffer 6", "0x3"},
  });

  Words expected = contents();
  expected[4] = expected[12], expected[8] = expected[13], expected[5] = expected[16], expected[9] = expected[17];
  expected[20] = 0xabcd0201, expected[22] = 7;
  EXPECT_EQ(words_in(run("%p = OpAccessChain %to_mat2 %buffer u32(3);%q = OpAccessChain %to_mat2 %buffer u32(4);"
                         "OpCopyMemory %p %q;%s = OpCompositeConstruct %padded u16(0xabcd) u32(7);"
                         "%t = OpAccessChain %to_padded %buffer u32(5);OpStore %t %s;%r = OpCopyObject %u32 u32(0)"),
                     {0, 0}),
            expected);
}

TEST(EvaluatorBuffers, LanesMayWriteDifferentBytesOfAWord) {
  const auto store_at = [](std::string_view index, std::string_view value = "u8(9)") {
    return run(fmt::format("%ids = OpLoad %u32x3 %lane;%i = OpCompositeExtract %u32 %ids 0;"
                           "%p = OpAccessChain %to_u8 %buffer u32(2) {};%own = OpUConvert %u8 %i;OpStore %p "
                           "{};OpReturn;%dead = OpLabel;"
                           "%r = OpUndef %u32",
                           index, value),
               3);
  };
  const Evaluation apart = store_at("%i");
  EXPECT_FALSE(apart.stop);
  EXPECT_EQ(words_in(apart, {0, 0})[2], 0x04090909U);
  EXPECT_FALSE(store_at("u32(1)").stop) << "they store the same value";
  EXPECT_EQ(store_at("u32(1)", "%own").stop.value().reason, Incident::Reason::Race);
}

/// Stores the float `%x` in word 1, and `word` in word 0.
std::string storing(std::string_view x, uint32_t word = 0) {
  return fmt::format("%p = OpAccessChain %to_f32 %buffer u32(1);%in = OpLoad %f32 %p;%x = {};OpStore %p %x;"
                     "%r = OpCopyObject %u32 u32({})",
                     x, word);
}

TEST(EvaluatorVerdicts, OnlyADifferenceThatFloatsCannotExplainFails) {
  const std::string third = storing("OpFDiv %f32 f32(1) f32(3)");
  const std::string zero = storing("OpFMul %f32 f32(-1) f32(0)");
  const auto branching = [](std::string_view divisor) {
    return fmt::format("%q = OpFDiv %f32 f32(3) {};%c = OpFOrdEqual %bool %q f32(1);OpSelectionMerge %end None;"
                       "OpBranchConditional %c %then %end;%then = OpLabel;OpBranch %end;%end = OpLabel;"
                       "%r = OpPhi %u32 u32(1) %entry u32(2) %then",
                       divisor);
  };
  const std::tuple<std::string, std::string, Verdict> rows[] = {
      {third, third, Verdict::Pass},
      {third, storing("OpCopyObject %f32 f32(0.3333334)"), Verdict::Pass},
      {third, storing("OpCopyObject %f32 f32(0.33334)"), Verdict::Fail},
      {storing("OpExtInst %f32 %glsl Sin f32(1)"), storing("OpCopyObject %f32 f32(0.8418)"), Verdict::Pass},
      {storing("OpExtInst %f32 %glsl Sin f32(1)"), storing("OpCopyObject %f32 f32(0.843)"), Verdict::Fail},
      {storing("OpExtInst %f32 %glsl Sin f32(1e9)"), storing("OpCopyObject %f32 f32(0.1)"), Verdict::Undecided},
      // The other order of this sum gives 0.
      {"%z = OpFSub %f32 f32(0x1p30) f32(0x1p30);" + storing("OpFAdd %f32 %z f32(0.01)"), zero, Verdict::Pass},
      {third, storing("OpFDiv %f32 f32(1) f32(3.001)", 1), Verdict::Fail},
      {zero, storing("OpCopyObject %f32 f32(0)"), Verdict::Pass},
      {storing("OpConvertSToF %f32 u32(0)"), storing("OpCopyObject %f32 f32(-0.0)"), Verdict::Pass},
      {zero, storing("OpCopyObject %f32 f32(1)"), Verdict::Fail},
      {storing("OpFAdd %f32 %in f32(3)"), storing("OpFSub %f32 %in f32(3)"), Verdict::Fail},
      {branching("f32(3)"), "%r = OpCopyObject %u32 u32(2)", Verdict::Pass},
      {branching("f32(3)"), "%r = OpCopyObject %u32 u32(1)", Verdict::Undecided},
  };
  const ShaderRun given{.buffers = {contents()}};
  for (const auto& [first, second, verdict] : rows) {
    const Module one = shader(first);
    const Module other = shader(second);
    EXPECT_EQ(judge_against(one, other, given).verdict, verdict) << second;
    EXPECT_EQ(judge_against(other, one, given).verdict, verdict) << second;
    const Words words = words_in(must(reference_run(other, given)), {0, 0});
    EXPECT_EQ(compare_buffers(must(reference_run(one, given)), given, {&words, 1}).verdict, verdict) << second;
    EXPECT_EQ(judge_buffers(one, given, {&words, 1}).verdict, verdict) << second;
  }
  EXPECT_EQ(expected_run(shader(branching("f32(3)")), given).error().message,
            "the result depends on how floats are implemented");
}

TEST(Amber, ExpectsAnInexactWordWithinItsError) {
  const ExpectedRun expected =
      must(expected_run(shader(storing("OpFDiv %f32 f32(1) f32(3)", 7)), {.buffers = {{0, 0, 5, 6}}}));
  EXPECT_THAT(amber_script("", 5, {}, {&expected, 1}),
              ::testing::EndsWith("EXPECT buffer0_ IDX 0 EQ 7\nEXPECT buffer0_ IDX 4 TOLERANCE 16 EQ "
                                  "1051372203\nEXPECT buffer0_ IDX 8 EQ 5 6\n"));
}

TEST(Amber, RulesOutTheWrongBitsOfAZero) {
  ExpectedRun expected = must(expected_run(shader(storing("OpFMul %f32 f32(1) f32(0)")), {.buffers = {{0, 9}}}));
  expected.failure = compare_buffers(*expected.reference, expected.run, std::array{Words{0, 77}}).message;
  EXPECT_THAT(amber_script("", 5, {}, {&expected, 1}),
              ::testing::EndsWith("IDX 0 EQ 0\nEXPECT buffer0_ IDX 4 NE 77\n"));
}

TEST(Amber, AsksForEachFeatureAndExtensionOnce) {
  using enum spv::Capability;
  EXPECT_THAT(amber_script("", 3, std::array{Float16, Int8, Float64}, {}),
              ::testing::StartsWith("#!amber\n\nDEVICE_EXTENSION VK_KHR_shader_float16_int8\n"
                                    "DEVICE_FEATURE Float16Int8Features.shaderInt8\nDEVICE_FEATURE shaderFloat64\n"
                                    "DEVICE_FEATURE Float16Int8Features.shaderFloat16\nSHADER"));
}

} // namespace
} // namespace ravel::spirv

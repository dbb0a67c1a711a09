#include "oracles/spirv/tools/spirv_testing.h"
#include "pipeline/spirv/validator/sketch_testing.h"
#include "pipeline/structurizer/structurize.h"

#include <gmock/gmock.h>

namespace ravel::spirv {
namespace {

using oracles::Input;
using oracles::Verdict;
using testing::assemble;
using ::testing::HasSubstr;
using testing::judge_against;
using testing::must;
using ::testing::StartsWith;

/// A shader that stores `%r`, which `body` computes, in word 0 of a buffer.
std::string shader(std::string_view body) {
  return assemble(fmt::format(R"(; env: spv1.3
OpCapability Shader
OpCapability Int64
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %words ArrayStride 8
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %block 1 Offset 12
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%float = OpTypeFloat 32
%pair = OpTypeVector %u32 2
%bools = OpTypeVector %bool 2
%words = OpTypeRuntimeArray %u32
%block = OpTypeStruct %u32 %words
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %u32
%to_local = OpTypePointer Function %u32
%buffer = OpVariable %to_block StorageBuffer
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%two = OpConstant %u32 2
%three = OpConstant %u32 3
%forty = OpConstant %u32 40
%minus7 = OpConstant %u32 0xfffffff9
%wide = OpConstant %u64 0x500000006
%half = OpConstant %float 0.5
%true = OpConstantTrue %bool
%false = OpConstantFalse %bool
%two_three = OpConstantComposite %pair %two %three
%main = OpFunction %void None %signature
%entry = OpLabel
{}
%out = OpAccessChain %to_word %buffer %zero
OpStore %out %r
OpReturn
OpFunctionEnd)",
                              body));
}

/// Word 0 afterwards, or what went wrong. Word n of the buffer starts as 100 + n.
std::string result_of(std::string_view body) {
  const std::string bytes = shader(body);
  if (const auto complaint = must(Toolchain().validate(bytes, "spv1.3")))
    return complaint->detail;
  const Evaluation evaluation = evaluate(
      must(Module::read(bytes)), {.other_buffers = {100, 101, 102, 103, 104, 105, 106, 107}, .step_budget = 99});
  if (const auto& incident = evaluation.stop ? evaluation.stop : evaluation.undefined_use)
    return incident->message;
  return std::to_string(static_cast<int32_t>(evaluation.buffers.at({0, 0})[0].bits));
}

TEST(Evaluator, RunsWhatTheEmitterNeverWrites) {
  const std::pair<const char*, const char*> rows[] = {
      {"%r = OpSDiv %u32 %minus7 %two", "-3"},
      {"%r = OpUDiv %u32 %minus7 %two", "2147483644"},
      {"%r = OpSRem %u32 %forty %three", "1"},
      {"%r = OpSMod %u32 %forty %three", "1"},
      {"%r = OpSRem %u32 %minus7 %three", "an undefined value is stored in a buffer"},
      {"%r = OpSMod %u32 %three %minus7", "an undefined value is stored in a buffer"},
      {"%r = OpSNegate %u32 %minus7", "7"},
      {"%a = OpCompositeConstruct %pair %two %two\n%b = OpCompositeConstruct %pair %two %one\n%c = OpIEqual %bools %a "
       "%b\n%all = OpAll %bool %c\n%any = OpAny %bool %c\n%s = OpSelect %u32 %all %one %two\n%r = OpSelect %u32 %any "
       "%s %three",
       "2"},
      {"%r = OpBitReverse %u32 %two", "1073741824"},
      {"%r = OpBitFieldUExtract %u32 %minus7 %two %three", "6"},
      {"%r = OpBitFieldSExtract %u32 %minus7 %two %three", "-2"},
      {"%r = OpBitFieldInsert %u32 %forty %minus7 %one %three", "34"},
      {"%r = OpExtInst %u32 %glsl SAbs %minus7", "7"},
      {"%r = OpExtInst %u32 %glsl SSign %minus7", "-1"},
      {"%r = OpExtInst %u32 %glsl SClamp %minus7 %one %three", "1"},
      {"%r = OpExtInst %u32 %glsl UClamp %minus7 %one %three", "3"},
      {"%r = OpExtInst %u32 %glsl FindILsb %forty", "3"},
      {"%r = OpExtInst %u32 %glsl FindUMsb %zero", "-1"},
      {"%r = OpExtInst %u32 %glsl FindSMsb %minus7", "2"},
      {"%c = OpSGreaterThan %bool %one %minus7\n%r = OpSelect %u32 %c %two %three", "2"},
      {"%c = OpUGreaterThanEqual %bool %one %minus7\n%r = OpSelect %u32 %c %two %three", "3"},
      {"%v = OpBitcast %pair %wide\n%r = OpCompositeExtract %u32 %v 1", "5"},
      {"%v = OpIMul %pair %two_three %two_three\n%s = OpVectorShuffle %pair %two_three %v 3 0\n"
       "%r = OpCompositeExtract %u32 %s 0",
       "9"},
      {"%r = OpVectorExtractDynamic %u32 %two_three %one", "3"},
      {"%v = OpVectorInsertDynamic %pair %two_three %minus7 %zero\n%r = OpVectorExtractDynamic %u32 %v %zero", "-7"},
      {"%v = OpVectorInsertDynamic %pair %two_three %minus7 %zero\n%r = OpCompositeExtract %u32 %v 1", "3"},
      {"%p = OpAccessChain %to_word %buffer %one %two\n%r = OpLoad %u32 %p", "107"},
      {"%p = OpAccessChain %to_word %buffer %one %three\n%r = OpLoad %u32 %p", "an access is out of bounds"},
      {"%p = OpAccessChain %to_word %buffer %one %minus7\n%r = OpLoad %u32 %p", "an access is out of bounds"},
      {"%v = OpVariable %to_local Function %three\n%r = OpLoad %u32 %v", "3"},
      {"%v = OpVariable %to_local Function\n%r = OpLoad %u32 %v", "an undefined value is stored in a buffer"},
      {"%r = OpShiftLeftLogical %u32 %one %forty", "an undefined value is stored in a buffer"},
      {"%r = OpUDiv %u32 %one %zero", "an undefined value is stored in a buffer"},
      {"%r = OpConvertFToU %u32 %half", "0"},
      {"%p = OpAccessChain %to_word %buffer %one %two\n%r = OpAtomicIIncrement %u32 %p %one %zero", "107"},
      // The phis swap, so they must read before either writes.
      {"OpBranch %h\n%h = OpLabel\n%a = OpPhi %u32 %one %entry %r %h\n%r = OpPhi %u32 %two %entry %a %h\n"
       "%c = OpPhi %bool %true %entry %false %h\nOpLoopMerge %m %h None\nOpBranchConditional %c %h %m\n%m = OpLabel",
       "1"},
      {"OpSelectionMerge %m None\nOpSwitch %wide %m 6 %m 0x500000006 %b\n%b = OpLabel\nOpBranch %m\n%m = OpLabel\n"
       "%r = OpPhi %u32 %one %entry %two %b",
       "2"},
  };
  for (const auto& [body, expected] : rows)
    EXPECT_EQ(result_of(body), expected) << body;
}

TEST(Evaluator, ComparesAModuleWithItsOriginal) {
  const auto compare = [](std::string_view changed, std::string_view original) {
    return judge_against(must(Module::read(shader(changed))), must(Module::read(shader(original))));
  };
  EXPECT_EQ(compare("%r = OpIAdd %u32 %one %two", "%r = OpCopyObject %u32 %three"), oracles::pass());
  EXPECT_EQ(compare("%r = OpIMul %u32 %one %two", "%r = OpCopyObject %u32 %three").message,
            "set 0, binding 0, word 0: expected 3, got 2");
  EXPECT_EQ(compare("%r = OpCopyObject %u32 %three", "%r = OpUndef %u32").verdict, Verdict::Undecided);
}

TEST(Stages, EveryEmittedModuleIsValidForVulkan) {
  const Toolchain toolchain;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Choices choices(seed);
    oracles::Settings settings;
    for (const oracles::SettingSpec& spec : emit_settings())
      settings[spec.name] = choices.pick(spec.values);
    EmitOptions options = emit_options(settings);
    options.barriers = seed % 3 == 0;
    const ir::Case subject = fuzzers::generate_case(choices, {.limits = emit_limits, .lanes = 1});
    const Input input =
        must(Input::from_case({must(structurizer::structurize(subject.program)), subject.launch, subject.inputs}));
    const auto stages = stages_to_module(input, options, toolchain);
    EXPECT_EQ(oracles::run_plan({stages, {"evaluator", oracles::Owner::Ravel, stages.back().evaluate}}, input),
              oracles::pass())
        << "seed " << seed;
  }
}

TEST(Stages, ValidDeclarationsAreEmittedAsTheyStand) {
  const Toolchain toolchain;
  Input input = must(Input::from_case(ir::testing::parse(testing::counting_loop)));
  EXPECT_EQ(stages_to_module(input, {}, toolchain).size(), 1U);
  input.subject.program.functions.front().blocks[ir::BlockId{1}].merge = ir::BlockId{2};
  EXPECT_EQ(stages_to_module(input, {}, toolchain).front().name, "resume");
  EXPECT_EQ(stages_to_module(input, {.barriers = true}, toolchain).front().name, "structured");
}

TEST(Stages, DeclarationsThatSpirvValDisputesAreReplaced) {
  const Toolchain toolchain;
  const Input input = must(Input::from_case(testing::sketch("ret | 1")));
  const auto stages = stages_to_module(input, {}, toolchain);
  EXPECT_EQ(oracles::run_plan({stages, {"evaluator", oracles::Owner::Ravel, stages.back().evaluate}}, input),
            oracles::pass());
}

TEST(Stages, ACuresEditOutlivesDisputedDeclarations) {
  const Toolchain toolchain;
  const auto returning = [](int result) {
    return ir::testing::parse(fmt::format(
        "func @main -> i32 {{\n^entry:\n  %r: i32 = const {}\n  return %r\n^dead:\n  br ^dead\n}}\n", result));
  };
  const Input input = must(Input::from_case(returning(1)));
  const Input edited = must(Input::from_case(returning(2)));
  const auto module = must(stages_to_module(input, {}, toolchain).back().transform(edited.artifact()));
  EXPECT_EQ(evaluate_module(*module, edited), oracles::pass());
}

TEST(Stages, NoCompilerIsBlamedForAValidGraphThatSpirvValRejects) {
  const auto verdict = [](std::string_view graph) {
    return validate_output(*make_module_artifact(must(emit(testing::sketch(graph)))), Toolchain(), "spv1.3").verdict;
  };
  EXPECT_NE(verdict("ret | 1"), Verdict::Fail);
  EXPECT_EQ(verdict("1 | 1"), Verdict::Fail);
}

TEST(Files, TakeEitherByteOrderAndTextAsPeopleSaveIt) {
  const auto read = [](oracles::Format format, std::string bytes) {
    return module_of_file(Input::from_bytes(format, std::move(bytes), "x"), Toolchain());
  };
  const std::string module = assemble("; Version: 1.2\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n");
  EXPECT_EQ(universal_environment(module), "spv1.2");
  EXPECT_EQ(vulkan_environment(module), "vulkan1.1");
  EXPECT_EQ(must(read(oracles::Format::SpirvText,
                      "\xef\xbb\xbf; env: spv1.2\r\n\tOpCapability Linkage\r\nOpMemoryModel Logical GLSL450\r\n")),
            module);
  std::string swapped = module;
  for (auto word = swapped.begin(); word != swapped.end(); word += 4)
    std::reverse(word, word + 4);
  EXPECT_EQ(must(read(oracles::Format::Spirv, swapped)), module);
  EXPECT_THAT(read(oracles::Format::SpirvText, "OpCapability Shader\nOpNonsense\n").error().message,
              StartsWith("x:2:"));
  EXPECT_THAT(read(oracles::Format::Spirv, module.substr(0, 24)).error().message, StartsWith("x: "));
}

TEST(Toolchain, KeepsMaximalReconvergenceOnItsEntryPoints) {
  const std::string modes = "OpExecutionMode %1 MaximallyReconvergesKHR\nOpExecutionMode %2 MaximallyReconvergesKHR\n";
  EXPECT_THAT(must(disassemble(assemble(modes))),
              ::testing::ContainsRegex("%1 MaximallyReconvergesKHR.*%2 MaximallyReconvergesKHR"));
}

TEST(Toolchain, ProgramsAgreeWithTheLinkedLibrary) {
  EXPECT_THAT(Toolchain::open("no/such/folder").error().message, HasSubstr("no/such/folder"));
  const Toolchain linked;
  const auto programs = Toolchain::open("/usr/bin");
  if (!programs || programs->version() != linked.version())
    GTEST_SKIP() << "/usr/bin does not have the programs of " << linked.version();

  const std::string valid = shader("%r = OpIAdd %u32 %one %two");
  const std::string invalid = shader("%r = OpIAdd %u32 %one %true");
  EXPECT_FALSE(must(programs->validate(valid, "spv1.3")));
  EXPECT_EQ(must(programs->validate(invalid, "spv1.3")).value().message,
            must(linked.validate(invalid, "spv1.3")).value().message);
  EXPECT_TRUE(programs->optimize(valid, std::vector<std::string>{"--loop-fission"}, "spv1.3").error().bad_input);
  const std::vector<std::string> flags{"-O"};
  EXPECT_EQ(must(programs->optimize(valid, flags, "spv1.3")), must(linked.optimize(valid, flags, "spv1.3")));
  EXPECT_EQ(must(programs->assemble("OpCapability Shader", "spv1.6")), assemble("OpCapability Shader"));
  for (const char* preset : {"-O", "-Os"}) {
    const auto passes = must(linked.passes_of(preset));
    EXPECT_THAT(passes, ::testing::Contains("--merge-return"));
    EXPECT_EQ(must(programs->passes_of(preset)), passes);
    EXPECT_EQ(must(linked.optimize(valid, passes, "spv1.3")),
              must(linked.optimize(valid, std::vector<std::string>{preset}, "spv1.3")));
  }
}

} // namespace
} // namespace ravel::spirv

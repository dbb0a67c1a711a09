#pragma once

#include "oracles/spirv/tools/spirv_testing.h"
#include "support/replace.h"

#include <gtest/gtest.h>

#include <regex>

namespace ravel::spirv::testing {

/// A compute shader in which each lane stores `%r`, which `body` computes, in its own word of binding 0.
///
/// In `body` and `functions`, a semicolon ends a line, `u32(2)` is a constant, and `Wave` stands for
/// `OpGroupNonUniform`. `if %c a {` opens a selection, whose blocks are `%a_then` and `%a_end`, and `} a` closes it.
/// `%id` is the lane's index in its group, `%odd` is true for every second lane, and `%sg` is the subgroup scope.
/// `%shared` and `%words` are arrays in workgroup memory and in binding 1.
struct GroupShader {
  std::string body;
  uint32_t lanes = 8;
  bool maximal = false;
  std::string functions;

  Module module() const;
};

constexpr std::string_view group_preamble = R"(; env: spv1.3
OpCapability Shader;OpCapability Int8;OpCapability Int64;OpCapability Int64Atomics
OpCapability GroupNonUniformVote;OpCapability GroupNonUniformArithmetic;OpCapability GroupNonUniformBallot
OpCapability GroupNonUniformShuffle;OpCapability GroupNonUniformShuffleRelative;OpCapability GroupNonUniformQuad
OpCapability GroupNonUniformClustered;OpCapability GroupNonUniformRotateKHR;OpCapability SubgroupVoteKHR
OpCapability ShaderClockKHR;OpExtension "SPV_KHR_shader_clock"
OpExtension "SPV_KHR_subgroup_rotate";OpExtension "SPV_KHR_subgroup_vote"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %size %count %subgroup %seat %above %below
OpExecutionMode %main LocalSize LANES 1 1
MODE
OpDecorate %index BuiltIn LocalInvocationIndex;OpDecorate %size BuiltIn SubgroupSize
OpDecorate %count BuiltIn NumSubgroups;OpDecorate %subgroup BuiltIn SubgroupId
OpDecorate %seat BuiltIn SubgroupLocalInvocationId
OpDecorate %above BuiltIn SubgroupGtMask;OpDecorate %below BuiltIn SubgroupLeMask
OpDecorate %out DescriptorSet 0;OpDecorate %out Binding 0
OpDecorate %words DescriptorSet 0;OpDecorate %words Binding 1;OpDecorate %words Coherent
OpDecorate %block Block;OpMemberDecorate %block 0 Offset 0;OpDecorate %tail ArrayStride 4
%void = OpTypeVoid;%signature = OpTypeFunction %void;%bool = OpTypeBool;%true = OpConstantTrue %bool
%u8 = OpTypeInt 8 0;%u32 = OpTypeInt 32 0;%u64 = OpTypeInt 64 0;%f32 = OpTypeFloat 32
%u32x2 = OpTypeVector %u32 2;%u32x4 = OpTypeVector %u32 4;%of_bool = OpTypeFunction %u32 %bool
%sg = OpConstant %u32 3;%length = OpConstant %u32 64
%tail = OpTypeRuntimeArray %u32;%block = OpTypeStruct %tail;%array = OpTypeArray %u32 %length
%to_input = OpTypePointer Input %u32;%to_mask = OpTypePointer Input %u32x4
%to_block = OpTypePointer StorageBuffer %block;%to_word = OpTypePointer StorageBuffer %u32
%to_array = OpTypePointer Workgroup %array;%to_shared = OpTypePointer Workgroup %u32
%to_wide = OpTypePointer Workgroup %u64
%index = OpVariable %to_input Input;%size = OpVariable %to_input Input;%count = OpVariable %to_input Input
%subgroup = OpVariable %to_input Input;%seat = OpVariable %to_input Input
%above = OpVariable %to_mask Input;%below = OpVariable %to_mask Input
%out = OpVariable %to_block StorageBuffer;%words = OpVariable %to_block StorageBuffer
%shared = OpVariable %to_array Workgroup;%wide = OpVariable %to_wide Workgroup
)";

inline Module GroupShader::module() const {
  std::string code =
      fmt::format("%main = OpFunction %void None %signature;%entry = OpLabel;%id = OpLoad %u32 %index;"
                  "%low_bit = OpBitwiseAnd %u32 %id u32(1);%odd = OpIEqual %bool %low_bit u32(1);{};"
                  "%own_word = OpAccessChain %to_word %out u32(0) %id;OpStore %own_word %r;OpReturn;OpFunctionEnd;{}",
                  body, functions);
  static const std::regex opening(R"(if (%\w+) (\w+) \{)");
  static const std::regex closing(R"(\} (\w+))");
  static const std::regex constant(R"(([uf]\d+)\((.*?)\))");
  code = std::regex_replace(code, opening,
                            "OpSelectionMerge %$2_end None;OpBranchConditional $1 %$2_then %$2_end;%$2_then = OpLabel");
  code = std::regex_replace(code, closing, "OpBranch %$1_end;%$1_end = OpLabel");
  std::string text = replace_all(std::string(group_preamble.substr(1)), "LANES", std::to_string(lanes));
  std::smatch match;
  for (int n = 0; std::regex_search(code, match, constant); ++n) {
    text += fmt::format("%constant{} = OpConstant %{} {}\n", n, match.str(1), match.str(2));
    code = replace_all(code, match.str(), fmt::format("%constant{}", n));
  }
  text = ';' + replace_all(text + replace_all(code, "Wave", "OpGroupNonUniform"), ";", "\n");
  // The linked SPIRV-Tools may be too old to know the execution mode, so it validates the module without that mode.
  if (const auto complaint = must(Toolchain().validate(assemble(replace_all(text, "MODE", "")), "vulkan1.1")))
    ADD_FAILURE() << complaint->detail;
  return must(Module::read(assemble(replace_all(text, "MODE", maximal ? "OpExecutionMode %main !6023" : ""))));
}

/// What each lane stores, as in `1 2 ? 4~`, where one value is undefined and one inexact; or why the lanes stopped.
inline std::string results_of(const GroupShader& shader, const Schedule& schedule = {.subgroup_size = 4}) {
  const Evaluation run = evaluate(shader.module(), {.other_buffers = std::vector<uint32_t>(shader.lanes),
                                                    .step_budget = 999,
                                                    .finds_races = true,
                                                    .schedule = schedule});
  if (run.stop)
    return run.stop->message;
  std::string text;
  for (const Cell& word : run.buffers.at({0, 0}))
    text += is_undefined(word.marks)
                ? " ?"
                : fmt::format(" {}{}", static_cast<int32_t>(word.bits), has_any(word.marks, Marks::Inexact) ? "~" : "");
  return text.substr(1);
}

/// One group, with zeros in both buffers.
inline ShaderRun zeroed_run(uint32_t lanes = 8) {
  return {.buffers = {std::vector<uint32_t>(lanes), std::vector<uint32_t>(lanes)}};
}

} // namespace ravel::spirv::testing

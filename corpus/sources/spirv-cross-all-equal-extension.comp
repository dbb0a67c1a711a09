// SPIRV-Cross writes this subgroupAllEqual without the extension that it needs for a 64-bit operand.
#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
layout(binding = 0) buffer Data { uint data[]; };

void main() { data[1] = uint(subgroupAllEqual(uint64_t(data[0]))); }

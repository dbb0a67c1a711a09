// check: --oracle spirv-opt --oracle spirv-val
// status: 0
// A sum by subgroups, whatever their size.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer I { float v[]; };
layout(binding = 1) buffer O { float o[]; };
layout(push_constant) uniform P { uint n; };
shared float part[32];
void main() {
  float s = gl_GlobalInvocationID.x < n ? v[gl_GlobalInvocationID.x] : 0;
  s = subgroupAdd(s);
  if (subgroupElect())
    part[gl_SubgroupID] = s;
  barrier();
  if (gl_LocalInvocationIndex == 0) {
    s = 0;
    for (uint i = 0; i < gl_NumSubgroups; i++)
      s += part[i];
    o[gl_WorkGroupID.x] = s;
  }
}

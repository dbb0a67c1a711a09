// check: --oracle spirv-opt --oracle vulkan
// status: 0
// Lanes append to a list in any order.
#version 450
layout(local_size_x = 64) in;
struct Draw {
  uint indexCount, instanceCount, firstIndex;
  int vertexOffset;
  uint firstInstance;
};
struct Obj {
  vec4 sphere;
  uint first, count;
};
layout(binding = 0) readonly buffer O { Obj objs[]; };
layout(binding = 1) writeonly buffer D { Draw draws[]; };
layout(binding = 2) buffer C { uint drawn; };
layout(push_constant) uniform P {
  vec4 planes[6];
  uint n;
};
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= n)
    return;
  vec4 s = objs[i].sphere;
  for (int k = 0; k < 6; k++)
    if (dot(planes[k].xyz, s.xyz) + planes[k].w < -s.w)
      return;
  uint at = atomicAdd(drawn, 1);
  draws[at] = Draw(objs[i].count, 1, objs[i].first, 0, i);
}

// check: --oracle spirv-opt --oracle vulkan
// status: 0
// One buffer indexes another, and both have the scalar layout.
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 64) in;
layout(scalar, binding = 0) readonly buffer P { vec3 p[]; };
layout(scalar, binding = 1) readonly buffer I { uvec3 tri[]; };
layout(scalar, binding = 2) writeonly buffer N { vec3 n[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= tri.length())
    return;
  uvec3 t = tri[i];
  n[i] = normalize(cross(p[t.y] - p[t.x], p[t.z] - p[t.x]));
}

// check: --oracle spirv-opt --oracle vulkan
// status: 0
// Three descriptor sets with gaps, a uniform buffer, and inexact floats.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 2) readonly buffer I { vec4 src[]; };
layout(set = 1, binding = 5) writeonly buffer O { vec4 dst[]; };
layout(set = 2, binding = 0) uniform U {
  ivec2 size;
  float sigma;
  int radius;
};
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(p, size)))
    return;
  vec4 s = vec4(0);
  float t = 0;
  for (int y = -radius; y <= radius; y++)
    for (int x = -radius; x <= radius; x++) {
      ivec2 q = clamp(p + ivec2(x, y), ivec2(0), size - 1);
      float w = exp(-float(x * x + y * y) / (2 * sigma * sigma));
      s += w * src[q.y * size.x + q.x];
      t += w;
    }
  dst[p.y * size.x + p.x] = s / t;
}

// The unrolled loop lacks the last `n++ < 2`, so n ends as 2 and not as 3.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  int n = 0;
  [[unroll]] while (n++ < 2) data[i] += 3u;
  data[i] += uint(n);
}
// ravel-replay 1 glsl

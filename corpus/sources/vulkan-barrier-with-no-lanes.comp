// No lane reaches the barriers. The second subgroup returns early, and the first then never makes its store.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint mode; uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  if (i >= 8u) {
    data[i] = 1u;
    return;
  }
  if (mode == 12345u) {
    barrier();
    barrier();
  }
  data[i] = 2u;
}
// ravel-replay 1 glsl:device=mesa-latest,passes=none

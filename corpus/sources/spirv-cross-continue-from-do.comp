// The switch becomes `do {} while(false)`, so the continue only leaves that, and the 10 is added all the same.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  for (uint n = 0u; n < 3u; n++) {
    switch (n) {
    default:
      if (data[i] == n) continue;
      data[i] += 1u;
    }
    data[i] += 10u;
  }
}
// ravel-replay 1 spirv-cross

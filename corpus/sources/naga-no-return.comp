// The loop is left only by its return. In the WGSL, `find` can end after the loop with no value, and naga rejects that.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

uint find(uint n) {
  for (;;) {
    if (n > 3u) return n;
    n++;
  }
}

void main() { data[gl_LocalInvocationIndex] = find(data[gl_LocalInvocationIndex]); }
// ravel-replay 1 naga:route=wgsl

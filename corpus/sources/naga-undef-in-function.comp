// glslang ends `find` with an OpUndef, in the block after the loop. naga refuses the module, and accepts it once that
// instruction is moved out of the function.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

uint find(uint n) {
  while (true) {
    if (n > 3u) return n;
    n++;
  }
}

void main() { data[gl_LocalInvocationIndex] = find(data[gl_LocalInvocationIndex]); }
// ravel-replay 1 naga

// Both arms of the `if` return, so its merge block is dead. Once `next` is inlined into the continue construct,
// eliminate-dead-branches cuts that construct there. Without the word `else`, the output is valid.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

uint next(uint n) {
  if (n > 4u) return n + 2u;
  else return n + 1u;
}

void main() {
  uint i = gl_LocalInvocationIndex;
  for (uint n = 0u; n < 9u; n = next(n)) data[i] += n;
}
// ravel-replay 1 glsl

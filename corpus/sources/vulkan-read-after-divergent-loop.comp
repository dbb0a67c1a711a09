// A lane that leaves the loop before its neighbours stores 0 in place of the word that it read.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) buffer Results { uint results[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  uint n = i, last;
  do {
    last = data[i];
  } while (n-- != 0u);
  results[i] = last;
}
// ravel-replay 1 glsl:device=swiftshader,passes=none

// roundEven(3.5) gives 3, and not 4.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  data[i] = uint(roundEven(double(data[i] & 255u) * 0.5));
}
// ravel-replay 1 glsl:device=mesa-latest,passes=none

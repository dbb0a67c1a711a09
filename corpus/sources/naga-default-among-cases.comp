// The label 0 shares its block with the default, but naga makes it fall through to the label 1.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  switch (data[i]) {
  case 0u:
  default: data[i] = 10u; break;
  case 1u: data[i] = 20u; break;
  }
}
// ravel-replay 1 naga

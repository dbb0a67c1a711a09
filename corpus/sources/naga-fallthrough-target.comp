// The labels 0 and 1 share a block, and the fallthrough from the label 2 then leads back to its own block.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  switch (data[i]) {
  case 0u:
  case 1u: data[i] = 10u; break;
  case 2u: data[i] = 20u;
  case 3u: data[i] += 30u; break;
  }
}
// ravel-replay 1 naga

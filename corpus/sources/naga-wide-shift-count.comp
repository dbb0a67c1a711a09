// The WGSL shifts by a u64, and naga then rejects it.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  uint64_t wide = data[i];
  data[i] = uint(wide >> 3ul);
}
// ravel-replay 1 naga:route=wgsl
